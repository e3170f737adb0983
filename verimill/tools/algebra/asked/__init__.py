"""Questions that users ask, read as terms of the algebra: frame, tag, parse, then fit to the options."""
