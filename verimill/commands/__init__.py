"""The command line: a thin layer on the library. Heavy imports stay inside the commands."""
