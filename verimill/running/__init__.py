"""Running a graph over an input, into a run folder."""
