"""Scale: whether an output levels off as the data behind it grows."""
