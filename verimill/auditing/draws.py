"""The one random order in which sheets and the viewer draw a run's rows."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Protocol

from verimill.memory.store import Store
from verimill.tools.digests import digest

FIRST_SAMPLE = 100


class Drawable(Protocol):
    @property
    def marks(self) -> bool | None: ...

    @property
    def drawn(self) -> bool:
        """The viewer showed it as part of the sample, and it was marked or skipped."""


def seed_of(store: Store) -> int:
    return store.get("settings", {}).get("seed", 0)


def lot(seed: int, key: str) -> str:
    """Rows are drawn from the lowest lot up. A row keeps its lot however the run grows."""
    return digest(seed, key)


def dealt_with(row: Drawable) -> bool:
    return row.drawn or row.marks is not None


def sample_of[T: Drawable](order: Iterable[T]) -> list[T]:
    """The rows before the first that nobody has seen: a uniform sample, since nothing in it was chosen.

    It ends with a drawn row, so that marks picked by hand cannot lengthen it.
    """
    rows = list(takewhile(dealt_with, order))
    while rows and not rows[-1].drawn:
        rows.pop()
    return rows
