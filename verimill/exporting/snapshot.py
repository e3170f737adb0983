"""A run as it stood at one moment, even while it goes on."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import orjson
from PIL import Image

from verimill.memory.marks import mark_reader
from verimill.memory.store import WITHHELD, Row, Store
from verimill.tools.pictures import Picture
from verimill.tools.shelf import FOLDER

_MEDIA = re.compile(rf"{FOLDER}/([0-9a-f]+)\.(?:png|jpg)")


class Snapshot:
    def __init__(self, store: Store) -> None:
        self.store = store
        # A run withholds rows only when a pass ends, so one that is going on or was killed has not yet.
        self._withheld = {number: reason for number, _, reason in store.withholdings()}
        self.mark_of = mark_reader(store)
        self.image_size = lru_cache(4096)(self._image_size)

    def accepted(self, greatest: str | None = None) -> Iterator[Row]:
        """In input order, or from the greatest value of a field to the least.

        One that the run will withhold when its pass ends already has its `reason`.
        """
        first = "json_extract(data, '$.' || :field) desc," if greatest else ""
        query = f"select number, data from verdicts where reason is null order by {first} position, ordinal"
        for number, data in self.store.db.execute(query, {"field": greatest}):
            row, reason = orjson.loads(data), self._withheld.get(number)
            yield row | {"reason": reason, "detail": WITHHELD[reason]} if reason else row

    def _image_size(self, name: str) -> tuple[int, int] | None:
        """None unless the run folder still holds the very bytes that were verified."""
        named, path = _MEDIA.fullmatch(name), self.store.folder / name
        if not named or not path.is_file():
            return None
        data = path.read_bytes()
        return Image.open(io.BytesIO(data)).size if Picture(data, (0, 0)).digest == named[1] else None


@contextmanager
def snapshot(run: str | Path) -> Iterator[Snapshot]:
    with Store(run) as store, store.db.atomic():
        yield Snapshot(store)
