"""Workflows: the calls of one task, measured together."""
