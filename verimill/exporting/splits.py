"""Which side of the split an image or a clip is on."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import orjson

from verimill.memory.store import Row, Store
from verimill.reporting.cards import pictures_of
from verimill.tools.digests import digest

TRAIN, VALIDATION = "train", "validation"


def media_of(row: Row) -> list[str]:
    """What must not be on both sides."""
    return ([row["video"]] if row.get("video") else []) + pictures_of(row)


def splitter(store: Store, share: float) -> Callable[[str], str]:
    """From the name of an image or a clip to its split.

    Images that appear together in any row form a group, which follows the hash of its earliest image. So the
    sides are the same in every format and under every filter, and later rows move one only by joining two groups.
    """
    leader = leaders(lambda: _image_lists(store))

    def split(image: str) -> str:
        return VALIDATION if int(digest(leader(image))[:12], 16) < share * 16**12 else TRAIN

    return split


def leaders(rows: Callable[[], Iterable[Sequence[str]]]) -> Callable[[str], str]:
    """From a name to the earliest one that rows join it with, even through other rows."""
    if all(len(row) == 1 for row in rows()):
        return lambda name: name
    from scipy.cluster.hierarchy import DisjointSet  # Takes longer to import than a small export to write.

    groups = DisjointSet()
    for first, *others in rows():
        for other in others:
            groups.add(first)
            groups.add(other)
            groups.merge(first, other)
    earliest: dict[str, str] = {}
    for first, *_ in rows():
        if first in groups:
            earliest.setdefault(groups[first], first)
    return lambda name: earliest[groups[name]] if name in groups else name


def _image_lists(store: Store) -> Iterator[list[str]]:
    query = """select json_extract(data, '$.images', '$.frames', '$.image', '$.video')
        from verdicts order by position, ordinal"""
    for (found,) in store.db.execute(query):
        row = dict(zip(("images", "frames", "image", "video"), orjson.loads(found), strict=True))
        if names := media_of(row):
            yield names
