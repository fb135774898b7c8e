"""Context files: what each host loads from a repository, on every turn or on demand."""
