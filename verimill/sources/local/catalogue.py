"""A corpus's entries, numbered and with unique ids. It is read once, no further than needed."""

from collections.abc import Generator, Iterator

import orjson

from verimill.errors import Unavailable
from verimill.sources.local.entries import Entry
from verimill.sources.source import Hit
from verimill.tools.scratch import scratch


class Catalogue:
    def __init__(self, entries: Generator[Entry]) -> None:
        self._entries = entries
        self._count = 0
        self._failure: Exception | None = None
        self._database = scratch(
            "CREATE TABLE entries (position INTEGER PRIMARY KEY, hit BLOB, words TEXT);"
            "CREATE TABLE stored (version TEXT PRIMARY KEY, data BLOB);"
            "CREATE TABLE ids (id TEXT PRIMARY KEY, uses INTEGER) WITHOUT ROWID"
        )

    def count(self, up_to: int | None = None) -> int:
        """How many entries are known, after reading on until there are `up_to` or no more."""
        self._check()
        try:
            while (up_to is None or self._count < up_to) and (entry := next(self._entries, None)):
                self._check()
                hit = entry.hit()
                row = self._count, orjson.dumps(hit | {"id": self._unique(hit["id"])}), entry.words()
                self._database.execute("INSERT INTO entries VALUES (?, ?, ?)", row)
                if entry.data is not None:
                    self._database.execute("REPLACE INTO stored VALUES (?, ?)", (hit["version"], entry.data))
                self._count += 1
        except Exception as error:
            self._failure = error  # A generator that has raised looks finished.
            raise
        return self._count

    def hit(self, position: int) -> Hit:
        self._check()
        (hit,) = self._database.execute("SELECT hit FROM entries WHERE position = ?", (position,)).fetchone()
        return orjson.loads(hit)

    def stored(self, hit: Hit) -> bytes | None:
        """The `data` of this hit's entry."""
        find = "SELECT data FROM stored WHERE version = ?"
        while not (found := self._database.execute(find, (hit["version"],)).fetchone()):
            if (known := self._count) == self.count(known + 1):
                return None
        return found[0]

    def __iter__(self) -> Iterator[tuple[int, Hit, str]]:
        """Every entry's position, hit and words."""
        self.count()
        for position, hit, words in self._database.execute("SELECT * FROM entries ORDER BY position"):
            self._check()
            yield position, orjson.loads(hit), words

    def interrupt(self) -> None:
        """From any thread: end the work that is reading this, which may otherwise take hours."""
        self._failure = Unavailable("The corpus was closed.")

    def close(self) -> None:
        self._entries.close()
        self._database.close()

    def _check(self) -> None:
        if self._failure:
            raise self._failure

    def _unique(self, name: str) -> str:
        claim = "INSERT INTO ids VALUES (?, 1) ON CONFLICT DO UPDATE SET uses = uses + 1 RETURNING uses"
        while (uses := self._database.execute(claim, (name,)).fetchone()[0]) > 1:
            name = f"{name}#{uses}"
        return name
