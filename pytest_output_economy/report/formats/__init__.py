"""The formats of a review. Each module's `render` returns a whole report, in which users' text stays text."""
