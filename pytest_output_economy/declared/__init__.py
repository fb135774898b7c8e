"""`*.economy.toml` files, in which each entry is one test."""
