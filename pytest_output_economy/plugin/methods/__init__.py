"""The methods of the `output_economy` fixture, one capability to a module."""
