"""`*.economy.toml` files: each entry is one test."""
