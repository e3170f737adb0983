"""How many threads do CPU work."""

import os

VARIABLE = "VERIMILL_THREADS"


def threads(most: int) -> int:
    """One for each core that the process may use, unless it is told that fewer are its own."""
    allowed = os.environ.get(VARIABLE, "")
    return min(most, (int(allowed) if allowed.isdecimal() else 0) or os.process_cpu_count() or 1)
