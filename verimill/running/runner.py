"""One pass of a graph over its input. Each input's rows are stored as soon as it has a verdict."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import islice
from typing import Any

from verimill.errors import BudgetSpent, ModelDown, Rejection, Unavailable, UsageError
from verimill.memory.checkpoints import checkpoints
from verimill.memory.media import Media
from verimill.memory.store import Row, Sighting, Store
from verimill.models.meter import Usage
from verimill.nodes.context import Context
from verimill.reading.items import Item
from verimill.running.jobs import Job
from verimill.tools.digests import digest

READ_AHEAD = 64
EMBEDDED_INPUTS = 4  # Enough to fill the embedded model's batches; more would only delay the first rows.
OUTAGE_INPUTS = 32  # This many failures with no reply between them are an outage, not bad luck.


@dataclass
class Progress:
    total: int
    usage: Usage = field(default_factory=Usage)
    skipped: int = 0
    """Inputs that an earlier pass finished."""
    finished: int = 0
    accepted: int = 0
    rejected: int = 0
    failed: int = 0


class Runner:
    def __init__(
        self, job: Job, store: Store, context: Context, progress: Progress, watch: Callable[[Progress], None]
    ) -> None:
        self.job, self.store, self.context, self.progress, self.watch = job, store, context, progress, watch
        self.stopped: Exception | None = None
        """Why no further input was started."""
        self._media = Media(store.folder)
        self._setup = digest(version("verimill"), store.get("settings"))
        self._failures, self._calls_at_failure = 0, 0

    async def run(self, items: Iterator[Item]) -> None:
        hub = self.context.bench.hub
        inputs = hub.settings.concurrency
        room = asyncio.Semaphore(min(EMBEDDED_INPUTS, inputs) if hub.is_embedded("solver") else inputs)
        async with checkpoints(self.store.folder) as (saver, self._unfinished), asyncio.TaskGroup() as tasks:
            self._graph = self.job.builder.compile(checkpointer=saver)
            try:
                while not self.stopped and (batch := await asyncio.to_thread(self._read, items)):
                    for item, content in batch:
                        seen = self.store.see(item.id, content)
                        if seen.done:
                            self.progress.skipped += 1
                            continue
                        await room.acquire()
                        if self.stopped:
                            break
                        tasks.create_task(self._process(item, seen)).add_done_callback(
                            lambda _: room.release()
                        )
                    self.watch(self.progress)
            except (UsageError, sqlite3.OperationalError) as error:
                self.stopped = error

    def _read(self, items: Iterator[Item]) -> list[tuple[Item, str]]:
        """The next inputs, each with a digest of its content."""
        return [
            (
                item,
                digest(item.fields, item.names, [*map(self._media.digest, item.images)], str(item.problem)),
            )
            for item in islice(items, READ_AHEAD)
        ]

    async def _process(self, item: Item, seen: Sighting) -> None:
        try:
            try:
                rows = await self._rows(item, seen)
            except (BudgetSpent, UsageError, sqlite3.OperationalError):
                raise
            except Exception as error:  # An outage, or a fault in a user's channel or in this program.
                self._fail(seen, error)
            else:
                self.store.save(seen, rows)
                rejected = sum(1 for row in rows if row.get("reason"))
                self.progress.rejected += rejected
                self.progress.accepted += len(rows) - rejected
            self.progress.finished += 1
            self.watch(self.progress)
        except (BudgetSpent, UsageError, sqlite3.OperationalError) as error:
            self.stopped = self.stopped or error

    def _fail(self, seen: Sighting, error: Exception) -> None:
        message = str(error) if isinstance(error, Unavailable) else f"{type(error).__name__}: {error}"
        self.store.save(seen, [], message)
        self.progress.failed += 1
        calls = self.progress.usage.calls
        self._failures = self._failures + 1 if calls == self._calls_at_failure else 1
        self._calls_at_failure = calls
        if isinstance(error, ModelDown):
            self.stopped = self.stopped or error
        elif self._failures >= OUTAGE_INPUTS:
            self.stopped = self.stopped or Unavailable(f"{OUTAGE_INPUTS} inputs in a row failed: {message}")

    async def _rows(self, item: Item, seen: Sighting) -> list[Row]:
        origin = {"source_images": list(item.names)} | ({"line": item.line} if item.line else {})
        try:
            if item.problem:
                raise item.problem
            images = await asyncio.to_thread(lambda: [self._media.admit(path) for path in item.images])
        except Rejection as rejection:
            where = f"Line {item.line}: " if item.line and not item.problem else ""
            verdict = {"reason": rejection.reason, "detail": where + rejection.detail}
            return [self.job.unread(seen.id, item.fields) | origin | verdict]
        output = await self._invoke(item.fields | {"id": seen.id, "images": images}, seen)
        return [row | origin for row in self.job.rows(output)]

    async def _invoke(self, given: dict[str, Any], seen: Sighting) -> dict[str, Any]:
        """Run the graph, from its checkpoint if an earlier pass stopped inside this input."""
        thread = digest(seen.id, seen.digest, self._setup)
        output = await self._graph.ainvoke(
            None if thread in self._unfinished else given,
            {"configurable": {"thread_id": thread}},
            context=self.context,
            durability="exit",
        )
        await self._graph.checkpointer.adelete_thread(thread)
        return output
