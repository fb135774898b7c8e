"""From a value to a sample to a measurement."""
