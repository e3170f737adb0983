"""Which worker gets a task."""

import zlib
from collections.abc import Mapping


def place[T](load: Mapping[T, int], key: str | None, slack: int) -> T:
    """Tasks with one key go to one worker, whose caches are warm for it, unless that is `slack` tasks behind."""
    idlest = min(load, key=load.__getitem__)
    if key is None:
        return idlest
    usual = list(load)[zlib.crc32(key.encode()) % len(load)]
    return usual if load[usual] <= load[idlest] + slack else idlest
