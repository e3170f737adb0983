"""Every command and Python entry point, timed on a small and a large input."""
