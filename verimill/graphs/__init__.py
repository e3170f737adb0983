"""One file a graph: its state and its edges."""
