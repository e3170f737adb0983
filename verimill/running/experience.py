"""A run's experience library. It changes at fixed places in the input, so results do not depend on timing."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from langgraph.store.base import BaseStore

from verimill.errors import Rejection, Unavailable, UsageError
from verimill.memory.experience import Entries, Lesson, Library
from verimill.memory.store import Row, Store
from verimill.models.hub import Hub
from verimill.settings import Role
from verimill.tools.files import replacing

FILE = "experience.db"
FIRST_BOUNDARY, GROWTH, LONGEST_BATCH = 2, 4, 2048
HELPING_ROLES: tuple[Role, ...] = ("judge", "writer")


class Experience:
    def __init__(self, store: Store, shared: Path | None) -> None:
        """The library `shared` is read when a run first starts. Later passes start from the same entries."""
        self._store, self._graph = store, store.get("graph")
        self._file = shared / FILE if shared and shared.is_dir() else shared or store.folder / FILE
        with self._opened() as library:
            first = Library.load(library, self._graph).entries if shared else {}
        if (kept := store.get("experience")) is None:
            store.set("experience", kept := {"inputs": 0, "entries": first})
        self.entries: Entries = kept["entries"]
        self._inputs: int = kept["inputs"]
        """The entries hold the lessons of this many inputs."""

    @property
    def boundary(self) -> int:
        """The position of the last input that starts from the present entries."""
        return min(max(FIRST_BOUNDARY, GROWTH * self._inputs), self._inputs + LONGEST_BATCH)

    def commit(self, lessons: Callable[[Row], list[Lesson]]) -> None:
        """Learn from the inputs up to the boundary, which must all have ended."""
        self.entries, self._inputs = self.with_latest(lessons).entries, self.boundary
        self._store.set("experience", {"inputs": self._inputs, "entries": self.entries})

    def with_latest(self, lessons: Callable[[Row], list[Lesson]]) -> Library:
        library = Library(self.entries)
        for row in self._store.rows_seen(self._inputs + 1, self.boundary):
            library.learn(lessons(row))
        return library

    def share(self, library: Library) -> None:
        with self._opened() as shared:
            library.save(shared, self._graph)

    @contextmanager
    def _opened(self) -> Iterator[BaseStore]:
        from langgraph.store.sqlite import SqliteStore

        try:
            # `setup` adds columns step by step, and cannot go on after a kill between two steps.
            if not self._file.exists():
                with SqliteStore.from_conn_string(":memory:") as empty, replacing(self._file) as file:
                    empty.setup()
                    file.write(empty.conn.serialize())
            with SqliteStore.from_conn_string(str(self._file)) as library:
                tables = {name for (name,) in library.conn.execute("select name from sqlite_master")}
                if tables and "store_migrations" not in tables:
                    raise sqlite3.DatabaseError("it is another kind of database")
                library.setup()
                yield library
        except (sqlite3.DatabaseError, OSError) as error:
            if error.__class__ is not sqlite3.DatabaseError and self._file.parent == self._store.folder:
                raise
            cause = getattr(error, "strerror", error)
            raise UsageError(f"{self._file} cannot be used as an experience library: {cause}.") from error


async def outage_of(hub: Hub, role: Role) -> Unavailable | None:
    """Whether inputs failed because a model is down. If so the library must wait for their lessons."""
    for asked in (role, *filter(hub.has_own, HELPING_ROLES)):
        try:
            with suppress(Rejection):  # A refusal is an answer too.
                # The count of calls is a draw that no stored reply has.
                await (await hub.model(asked)).once("Say yes.", max_tokens=16, draw=hub.meter.used.calls)
        except Unavailable as error:
            return error
    return None
