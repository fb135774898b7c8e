"""Read an output in whatever form it takes: JSON, a table, `name: value` lines or help text."""
