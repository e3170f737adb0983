"""Decodes, reads and measures each image once, however many questions are asked about it."""

import asyncio
import tempfile
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from verimill.tools.cores import threads
from verimill.tools.figures.figure import Figure
from verimill.tools.files import version
from verimill.tools.pictures import Picture
from verimill.tools.shelf import shelve_picture


@dataclass(frozen=True)
class Sight:
    """What the instruments make of one image."""

    text: tuple[str, ...]
    numbers: frozenset[Decimal]
    figure: Figure | None
    regions: str
    """Sizes and places of its main colours, in words."""


class _Once:
    """Runs blocking work in threads and keeps the latest results. Callers of one key share one run."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: OrderedDict[Hashable, Future[Any]] = OrderedDict()
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(threads(8), "verimill-eyes")

    async def get[T](self, key: Hashable, work: Callable[[], T]) -> T:
        with self._lock:
            result = self._results.pop(key, None)
            if result is None or (result.done() and (result.cancelled() or result.exception())):
                result = self._threads.submit(work)
            self._results[key] = result
            if len(self._results) > self._size:
                self._results.popitem(last=False)
        return result.result() if result.done() else await asyncio.shield(asyncio.wrap_future(result))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


class Eyes:
    def __init__(self, root: Path | None = None) -> None:
        """Image paths are below `root`, a run folder whose media never change; or else as the caller gave."""
        self._root = root
        self._pictures = _Once(64)
        self._sights = _Once(4096)

    def path(self, name: str) -> Path:
        return self._root / name if self._root else Path(name)

    async def open(self, name: str) -> Picture:
        written = None if self._root else await asyncio.to_thread(version, Path(name))
        return await self._pictures.get((name, written), lambda: Picture.open(self.path(name)))

    async def keep(self, picture: Picture) -> str:
        """Store a new picture, and return its name for `open`. Outside a run it goes to a temporary folder."""
        root = self._root or await asyncio.to_thread(_spare_folder)
        name = await asyncio.to_thread(shelve_picture, root, picture)
        return name if self._root else str(root / name)

    async def view(self, draw: Callable[..., Picture], picture: Picture, *arguments: Hashable) -> Picture:
        return await self._pictures.get((draw, picture.digest, arguments), lambda: draw(picture, *arguments))

    async def look(self, picture: Picture) -> Sight:
        return await self._sights.get(picture.digest, lambda: _look(picture))

    def close(self) -> None:
        """Drop the work that has not started."""
        self._pictures.close()
        self._sights.close()


_making = threading.Lock()


def _spare_folder() -> Path:
    """Rows name the files in it, so it outlives this process."""
    with _making:
        return _new_folder()


@cache
def _new_folder() -> Path:
    return Path(tempfile.mkdtemp(prefix="verimill-"))


def _look(picture: Picture) -> Sight:
    from verimill.tools.figures.read import read_figure
    from verimill.tools.figures.text import printed_numbers
    from verimill.tools.ocr import read_text
    from verimill.tools.pixels import describe

    words = read_text(picture)
    text = tuple(word.text for word in words)
    return Sight(text, frozenset(printed_numbers(words)), read_figure(picture, words), describe(picture))
