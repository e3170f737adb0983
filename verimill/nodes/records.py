"""What the states of all graphs are made of."""

from typing import Any

Record = dict[str, Any]


def gather(old: list[Record], new: list[Record] | None) -> list[Record]:
    """Adds up the writes of parallel steps. None starts afresh."""
    return [] if new is None else old + new
