"""`output-economy record`: draft a `[[workflow]]` from real calls.

`passthrough` and `listener` hear the calls live, and `transcript` reads them. `steps` makes a step of each, with the
help of `tracing` and `scrubs`, and `file` writes the steps down.
"""
