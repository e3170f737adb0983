"""The run store: one SQLite file that is the source of truth for everything else in a run folder."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
from sqlite_utils import Database

from verimill.errors import UsageError
from verimill.memory.ladder import GATES, OWN, rung_of
from verimill.memory.replies import StoredReplies

FORMAT = 1
FILE = "run.db"

Row = dict[str, Any]

SCHEMA = f"""
begin;
create table meta (key text primary key, value text not null);
create table inputs (
    id text primary key,
    position integer not null,
    digest text not null,
    error text,                           -- set while the input is failed
    present integer not null default 1    -- 0 once a whole pass over the input no longer holds it
);
create index inputs_in_order on inputs (position);
create table rows (
    input_id text not null,
    ordinal integer not null,
    id text not null,
    reason text,                          -- why the graph rejected the row
    withheld text,                        -- why the run as a whole rejects a row that the graph accepted
    fingerprint text,                     -- accepted rows that share one are duplicates
    data text not null,
    primary key (input_id, ordinal)
);
create index rows_by_id on rows (id);
create table calls (
    key text primary key,
    role text not null,
    model text not null,
    prompt_tokens integer not null,
    completion_tokens integer not null,
    cost real not null,
    request text not null,
    reply text not null
);
create view verdicts as
    select rows.rowid as number, rows.id, input_id, position, ordinal, fingerprint, data,
           coalesce(reason, withheld) as reason, withheld
    from inputs join rows on input_id = inputs.id where present;
pragma user_version = {FORMAT};
commit;
"""

BELOW_PRECISION = "below_precision"
WITHHELD = {
    "duplicate": "An earlier row asks the same question about the same images.",
    BELOW_PRECISION: "Its evidence is too weak for the gate that `audit --target-precision` chose.",
}


@dataclass(frozen=True)
class Sighting:
    """An input met in this pass."""

    id: str
    position: int
    digest: str
    done: bool
    retried: bool = False
    """It failed in an earlier pass, or a server refused it."""


class Store:
    def __init__(self, folder: str | Path, *, create: bool = False) -> None:
        self.folder = Path(folder)
        path = self.folder / FILE
        if not create and not path.is_file():
            raise UsageError(f"{self.folder} is not a run folder: it has no {FILE}.")
        self.db = Database(sqlite3.connect(path, timeout=30, isolation_level=None), execute_plugins=False)
        try:
            self._check_format(create)
        except BaseException:
            self.db.close()
            raise
        self.db.execute("pragma synchronous = normal")
        self.replies = StoredReplies(self.db)

    def _check_format(self, create: bool) -> None:
        try:
            (version,) = self.db.execute("pragma user_version").fetchone()
            if create and not version and not self.db.table_names():
                self.db.enable_wal()
                self.db.executescript(SCHEMA)
                return
        except sqlite3.DatabaseError as error:
            raise UsageError(f"{self.folder / FILE} cannot be opened: {error}.") from error
        if version > FORMAT:
            raise UsageError(
                f"{self.folder} has format {version}, from a later Verimill. Upgrade to open it."
            )
        if version < 1:
            raise UsageError(f"{self.folder / FILE} is not a Verimill run store.")

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def get(self, key: str, default: Any = None) -> Any:
        found = self.db.execute("select value from meta where key = ?", [key]).fetchone()
        return orjson.loads(found[0]) if found else default

    def set(self, key: str, value: Any) -> None:
        self.db.execute("insert or replace into meta values (?, ?)", [key, orjson.dumps(value).decode()])

    def begin_pass(self) -> None:
        self.db.execute("create temp table seen (position integer primary key, id text unique, digest text)")
        self._position = self._put_off = 0
        self._repeats: dict[str, int] = {}

    def leading_inputs(self) -> int:
        """The number of inputs that are stored from the first position on, without a gap."""
        query = """select min(position) from inputs as this where present and not exists (
            select 1 from inputs where position = this.position + 1 and present)"""
        first = self.db.execute("select 1 from inputs where position = 1 and present").fetchone()
        return self.db.execute(query).fetchone()[0] if first else 0

    def put_off(self, inputs: int) -> None:
        """The pass begins after this many inputs, which are known to be the stored ones. See `see_again`."""
        self._position = self._put_off = inputs

    def see(self, asked: str, digest: str) -> Sighting:
        """Note an input. A repeated id gets `#2`, `#3` and so on, so that no row is lost."""
        self._position += 1
        unique = asked
        while not self._claim(unique, digest):
            self._repeats[asked] = self._repeats.get(asked, 1) + 1
            unique = f"{asked}#{self._repeats[asked]}"
        return self._sighting(unique, self._position, digest)

    def see_again(self, position: int, digest: str) -> Sighting:
        """Note an input that was put off."""
        (name,) = self.db.execute(
            "select id from inputs where position = ? and present", [position]
        ).fetchone()
        self.db.execute("insert into seen values (?, ?, ?)", [position, name, digest])
        return self._sighting(name, position, digest)

    def _claim(self, name: str, digest: str) -> bool:
        earlier = "select 1 from inputs where id = ? and position <= ? and present"
        if self._put_off and self.db.execute(earlier, [name, self._put_off]).fetchone():
            return False
        insert = "insert or ignore into seen values (?, ?, ?)"
        return bool(self.db.execute(insert, [self._position, name, digest]).rowcount)

    def _sighting(self, name: str, position: int, digest: str) -> Sighting:
        found = self.db.execute("select digest, error from inputs where id = ?", [name]).fetchone()
        if not found or found == (digest, None):
            return Sighting(name, position, digest, done=bool(found))
        refused = "select 1 from rows where input_id = ? and reason = 'request_refused'"
        retried = bool(found[1] or self.db.execute(refused, [name]).fetchone())
        if found[0] != digest:  # Its rows are about other content, even if this pass stops early.
            with self.db.atomic():
                self.db.execute("delete from inputs where id = ?", [name])
                self.db.execute("delete from rows where input_id = ?", [name])
        return Sighting(name, position, digest, done=False, retried=retried)

    def save(self, seen: Sighting, rows: list[Row], error: str | None = None) -> None:
        """Replace an input's rows, all or nothing. A row's `fingerprint` is kept apart from its data."""
        with self.db.atomic():
            self.db.execute(
                "insert or replace into inputs values (?, ?, ?, ?, 1)",
                [seen.id, seen.position, seen.digest, error],
            )
            self.db.execute("delete from rows where input_id = ?", [seen.id])
            for ordinal, row in enumerate(rows):
                data = orjson.dumps({k: v for k, v in row.items() if k != "fingerprint"}).decode()
                self.db.execute(
                    "insert into rows values (?, ?, ?, ?, null, ?, ?)",
                    [seen.id, ordinal, row["id"], row.get("reason"), row.get("fingerprint"), data],
                )

    def revise(self, input_id: str, row: Row) -> None:
        """Replace the one row of an input."""
        update = "update rows set reason = ?, data = ? where input_id = ?"
        self.db.execute(update, [row.get("reason"), orjson.dumps(row).decode(), input_id])

    def set_aside_unseen(self) -> None:
        """Each input comes back when this pass, having met it, ends."""
        self.db.execute("update inputs set present = id in (select id from seen)")

    def end_pass(self, *, whole: bool) -> None:
        """Put the inputs in this pass's order. After a `whole` pass, set aside those that it did not meet."""
        with self.db.atomic():
            self.db.execute(
                "update inputs set position = seen.position, present = 1 from seen "
                "where seen.id = inputs.id and (inputs.position != seen.position or not present)"
            )
            # After part of a pass, only a line that was met under another number is known to be gone.
            moved = "id like 'line-%' and digest in (select digest from seen)"
            self.db.execute(
                f"update inputs set present = 0 where id not in (select id from seen) and (? or {moved})",
                [whole],
            )
            self.db.execute("drop table seen")
            self.settle()

    def settle(self) -> None:
        """Store what `withholdings` decides."""
        with self.db.atomic():
            decided = [(reason, number) for number, _, reason in self.withholdings()]
            self.db.execute("update rows set withheld = null where withheld is not null")
            self.db.conn.executemany("update rows set withheld = ? where rowid = ?", decided)

    def withholdings(self) -> Iterator[tuple[int, str, str]]:
        """Decide what no single input can: of equal rows the first stays, if an audit's gate keeps it.

        Yields each other row's number, id and reason. Duplicates come first, so every gate sees the same rows.
        """
        gate = GATES.index((self.get("gate") or {"name": OWN})["name"])
        query = """select number, id, fingerprint is not null and 1 < row_number() over (
                partition by fingerprint order by position, ordinal)
            from verdicts where reason is null or withheld is not null"""
        evidence = "select json_extract(data, '$.evidence') from rows where rowid = ?"
        for number, name, repeats in self.db.execute(query):
            if repeats:
                yield number, name, "duplicate"
            elif GATES[gate] != OWN:
                (found,) = self.db.execute(evidence, [number]).fetchone()
                if rung_of(orjson.loads(found or "{}")) > gate:
                    yield number, name, BELOW_PRECISION

    def set_gate(self, gate: dict[str, Any] | None) -> None:
        """Hold this and later passes to the gate whose `name` is given; with None, to the run's own."""
        with self.db.atomic():
            self.set("gate", gate)
            self.settle()

    def rows(self, *, accepted: bool) -> Iterator[Row]:
        """In input order, as `accepted.jsonl` or `rejected.jsonl` holds them."""
        query = "select data, withheld from verdicts where (reason is null) = ? order by position, ordinal"
        for data, withheld in self.db.execute(query, [accepted]):
            row = orjson.loads(data)
            yield row | {"reason": withheld, "detail": WITHHELD[withheld]} if withheld else row

    def lines(self, *, accepted: bool) -> Iterator[bytes]:
        """`rows`, as JSON. Accepted rows are stored so, and need no parsing."""
        if not accepted:
            return map(orjson.dumps, self.rows(accepted=False))
        query = "select cast(data as blob) from verdicts where reason is null order by position, ordinal"
        return (data for (data,) in self.db.execute(query))

    def rows_seen(self, first: int, last: int) -> Iterator[Row]:
        """The rows of the inputs at these positions of this pass."""
        query = """select data from seen join rows on input_id = seen.id
            where position between ? and ? order by position, ordinal"""
        return (orjson.loads(data) for (data,) in self.db.execute(query, [first, last]))

    def rows_of(self, input_id: str) -> list[Row]:
        query = "select data from rows where input_id = ? order by ordinal"
        return [orjson.loads(data) for (data,) in self.db.execute(query, [input_id])]

    def candidates(self) -> Iterator[Row]:
        """The rows that the run's own gate accepts, whether or not an audit's gate now withholds them."""
        query = "select data from verdicts where reason is null or withheld = ? order by position, ordinal"
        return (orjson.loads(data) for (data,) in self.db.execute(query, [BELOW_PRECISION]))

    def verdict_counts(self) -> dict[str | None, int]:
        """Rows by reason, the commonest first; accepted rows are under None."""
        return dict(self.db.execute("select reason, count(*) from verdicts group by 1 order by 2 desc, 1"))

    def label_counts(self) -> dict[str, int]:
        label = "json_extract(data, '$.label')"
        query = (
            f"select {label}, count(*) from verdicts where reason is null and {label} is not null group by 1"
        )
        return dict(self.db.execute(query))

    def input_counts(self) -> tuple[int, int, int]:
        """Inputs that are present, those of them that failed, and those set aside."""
        query = "select total(present), total(present and error is not null), total(not present) from inputs"
        present, failed, absent = self.db.execute(query).fetchone()
        return int(present), int(failed), int(absent)

    def failures(self, limit: int) -> list[Row]:
        query = "select id, error from inputs where present and error is not null order by position limit ?"
        return list(self.db.query(query, [limit]))
