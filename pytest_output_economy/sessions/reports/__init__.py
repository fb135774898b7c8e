"""What `money`, `usage` and `budget` print."""
