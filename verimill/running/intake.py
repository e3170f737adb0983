"""What happens to an input around the graph: its images are stored, and benchmark copies are kept out."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from verimill.errors import Rejection
from verimill.memory.media import Media
from verimill.memory.store import Row
from verimill.reading.items import Item
from verimill.running.exclusion import Exclusion
from verimill.tools.digests import digest

READ_AHEAD = 64


class Intake:
    """Its methods block."""

    def __init__(self, run: Path, exclusion: Exclusion | None) -> None:
        self._media, self.exclusion = Media(run), exclusion

    def read(self, items: Iterator[Item]) -> list[tuple[Item, str]]:
        """The next inputs, each with a digest of its content."""
        return [
            (
                item,
                digest(
                    item.fields,
                    item.credit,
                    item.names,
                    [*map(self._media.digest, item.images)],
                    not item.problem,
                ),
            )
            for item in islice(items, READ_AHEAD)
        ]

    def admit(self, item: Item) -> dict[str, Any]:
        """The graph's input, or `Rejection`."""
        if item.problem:
            raise item.problem
        if self.exclusion and (copied := self.exclusion.match(item.images, item.fields.get("question", ""))):
            raise Rejection("contaminated", copied)
        return item.fields | {"images": [self._media.admit(path) for path in item.images]}

    def screen(self, rows: list[Row]) -> list[Row]:
        """A model that knows a benchmark may write one of its questions."""
        for row in rows:
            if (
                self.exclusion
                and not row.get("reason")
                and (copied := self.exclusion.match([], row["question"]))
            ):
                row |= {"reason": "contaminated", "detail": copied}
        return rows
