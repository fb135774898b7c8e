"""Setting a project up: `init` writes its first gate, and `doctor` says what is missing."""
