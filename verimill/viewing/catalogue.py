"""`view.db`: an index of a run's rows, so that no page reads them all. It can always be built again."""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from verimill.viewing.terms import Search

FILE = "view.db"
FORMAT = 1
ROW_BITS = 16  # A row's place is its input's position, then its rank among that input's rows.
END = 2**62

SCHEMA = f"""
pragma journal_mode = wal;
begin immediate;
create table if not exists notes (key text primary key, value text not null);
create table if not exists entries (
    place integer primary key,
    number integer not null,    -- in the run's store
    stamp integer not null,     -- changes with the row
    id text, content text, lot text    -- null unless the row can be drawn and marked
);
create virtual table if not exists terms using fts5 (
    text, tokenize = "unicode61 remove_diacritics 2 tokenchars '_'", columnsize = 0);
create virtual table if not exists vocabulary using fts5vocab (terms, row);
pragma user_version = {FORMAT};
commit;
"""


def prepare(run: Path) -> None:
    """A file that is damaged, or from another release, is thrown away."""
    try:
        with Catalogue(run) as catalogue:
            usable = catalogue.db.execute("pragma user_version").fetchone()[0] in (0, FORMAT)
    except sqlite3.DatabaseError:
        usable = False
    for suffix in () if usable else ("", "-wal", "-shm"):
        (run / f"{FILE}{suffix}").unlink(missing_ok=True)
    with Catalogue(run) as catalogue:
        catalogue.db.executescript(SCHEMA)


class Catalogue:
    def __init__(self, run: Path) -> None:
        self.db = sqlite3.connect(run / FILE, timeout=30, isolation_level=None)

    def __enter__(self) -> Catalogue:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def get(self, key: str, default: Any = None) -> Any:
        found = self.db.execute("select value from notes where key = ?", [key]).fetchone()
        return orjson.loads(found[0]) if found else default

    def set(self, key: str, value: Any) -> None:
        self.db.execute("insert or replace into notes values (?, ?)", [key, orjson.dumps(value)])

    def find(self, search: Search, beyond: int, limit: int, *, back: bool = False) -> list[int]:
        """The places of the matches after a place, or before it, the nearest first."""
        expression = search.expression
        source = "terms where terms match :expression and" if expression else "entries where"
        order = "rowid < :beyond order by rowid desc" if back else "rowid > :beyond order by rowid"
        values = {"expression": expression, "beyond": beyond, "limit": limit}
        return [
            place for (place,) in self.db.execute(f"select rowid from {source} {order} limit :limit", values)
        ]

    def numbers(self, places: Iterable[int]) -> list[int]:
        query = "select number from entries where place = ?"
        return [number for place in places for (number,) in self.db.execute(query, [place]).fetchall()]

    def place(self, position: int, number: int) -> int | None:
        query = "select place from entries where place >= ? and place < ? and number = ?"
        found = self.db.execute(query, [position << ROW_BITS, (position + 1) << ROW_BITS, number]).fetchone()
        return found[0] if found else None

    def with_contents(self, contents: Iterable[str]) -> Iterator[tuple[int, str, str]]:
        """Place, content and id."""
        query = """select place, content, id from entries
            where lot is not null and content in (select value from json_each(?)) order by +place"""
        return self.db.execute(query, [orjson.dumps(list(contents)).decode()])

    def by_lot(self) -> Iterator[tuple[int, str, str]]:
        """Number, content and id of the rows that can be drawn, in the order of the draw."""
        return self.db.execute("select number, content, id from entries where lot is not null order by lot")
