"""What a run shows of itself: its JSONL files, its summary and its report."""
