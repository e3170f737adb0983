"""What a run remembers: its rows, every model reply, and checkpoints."""
