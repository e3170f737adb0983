"""A corpus as a source. It shows the corpus as it was when first read; open it again to see changes."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from verimill.errors import Rejection, UsageError
from verimill.reading.cells import printable
from verimill.reading.columns import chosen_columns
from verimill.reading.images import images_in
from verimill.settings import Settings
from verimill.sources.local.catalogue import Catalogue
from verimill.sources.local.embedded import Cells
from verimill.sources.local.entries import path_of
from verimill.sources.local.index import FORMAT, Index
from verimill.sources.local.layouts import entries_of, root_of
from verimill.sources.source import MAX_QUERY, PAGE, Hit, Page
from verimill.sources.web.downloads import Downloader
from verimill.tools.digests import digest
from verimill.tools.pictures import MAX_FILE_BYTES


class LocalCorpus:
    remote = False

    def __init__(self, path: Path, settings: Settings, cache: Path) -> None:
        self.name = printable(path.resolve().name)
        self._root = root_of(path)
        self._model = settings.sources.clip_for(settings.preset)
        self._index_file = cache / f"index-{digest(FORMAT, printable(str(path.resolve())), self._model)}.db"
        self._index: Index | None = None
        self._ranking = lru_cache(64)(self._rank)
        self._cells = Cells()
        self._downloader = Downloader(settings.sources)
        self._lock = threading.RLock()
        self._catalogue = Catalogue(entries_of(path, chosen_columns(settings.columns)))
        if not self._catalogue.count(1):
            raise UsageError(
                f"{path} holds no images. To download a list of URLs, give that file as the source."
            )

    async def size(self) -> int:
        return await self._alone(self._catalogue.count)

    async def listing(self, cursor: Any = None) -> Page:
        """Every entry, in a stable order."""
        start = cursor or 0
        return await self._alone(lambda: self._page(range(self._catalogue.count(start + PAGE + 1)), start))

    async def search(self, query: str, cursor: Any = None) -> Page:
        asked = printable(query[:MAX_QUERY]).strip()
        return await self._alone(lambda: self._page(self._ranking(asked), cursor or 0))

    async def fetch(self, hit: Hit) -> bytes:
        return await (self._downloader.fetch(hit) if "url" in hit else asyncio.to_thread(self._read, hit))

    async def close(self) -> None:
        self._catalogue.interrupt()
        await self._downloader.close()
        await self._alone(self._close)

    async def _alone[T](self, work: Callable[[], T]) -> T:
        def locked() -> T:
            with self._lock:
                return work()

        return await asyncio.to_thread(locked)

    def _page(self, positions: Sequence[int], start: int) -> Page:
        end = start + PAGE
        hits = [self._catalogue.hit(position) for position in positions[start:end]]
        return {"hits": hits, "cursor": end if end < len(positions) else None}

    def _rank(self, query: str) -> list[int]:
        try:
            if not self._index:
                self._index = Index(self._index_file, self._model, self._catalogue, self._read)
            return self._index.rank(query)
        except (sqlite3.Error, OSError) as error:
            remedy = "Check the disk's space, or delete the file: it is built again."
            raise UsageError(
                f"The search index {self._index_file} cannot be used: {error}. {remedy}"
            ) from error

    def _read(self, hit: Hit) -> bytes:
        if problem := hit.get("problem"):
            raise Rejection(*problem)
        if "file" not in hit:
            with self._lock:
                data = self._catalogue.stored(hit)
        elif not (path := path_of(hit, self._root)).is_file():
            data = None
        else:
            try:
                data = self._cell(path, *hit["cell"]) if "cell" in hit else _span(path, hit)
            except (OSError, ValueError, LookupError) as error:
                cause = getattr(error, "strerror", None) or "its file is damaged or has changed"
                raise Rejection("image_corrupt", f"{hit['id']} cannot be read: {cause}.") from error
        if data is None:
            raise Rejection("image_missing", f"The file of {hit['id']} is not in {self.name}.")
        return data

    def _cell(self, path: Path, column: str, row: int, item: int) -> bytes | None:
        image = images_in(self._cells.read(path, column, row))[item]
        return image if isinstance(image, bytes) else None

    def _close(self) -> None:
        self._catalogue.close()
        self._cells.close()
        if self._index:
            self._index.close()


def _span(path: Path, hit: Hit) -> bytes:
    """A whole file, or a member of a shard."""
    length = hit.get("length", path.stat().st_size)
    if length > MAX_FILE_BYTES:
        raise Rejection("image_too_large", f"{hit['id']} is over {MAX_FILE_BYTES >> 20} MB.")
    with path.open("rb") as file:
        file.seek(hit.get("offset", 0))
        if len(data := file.read(length)) < length:
            raise Rejection("image_corrupt", f"{hit['id']} is cut off.")
    return data
