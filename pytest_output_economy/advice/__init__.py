"""Advice: where an output's bytes are, and how to say the same in fewer."""
