"""Agent hosts: where each cuts an output, and which context files it loads."""
