"""One pass of a graph over its input. Each input's rows are stored as soon as it has a verdict."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from typing import Any

from verimill.errors import BudgetSpent, ModelDown, Rejection, Unavailable, UsageError
from verimill.memory.checkpoints import checkpoints
from verimill.memory.store import Row, Sighting, Store
from verimill.models.meter import Usage
from verimill.nodes.context import Context
from verimill.reading.items import Item
from verimill.reporting.reasons import INPUT_FAULTS
from verimill.running.intake import Intake
from verimill.running.jobs import Job
from verimill.tools.digests import digest

STOPS = (BudgetSpent, UsageError, sqlite3.OperationalError)
# Free to look at again in every pass: a line may have moved, or a server have been put right.
REVISITED = {*INPUT_FAULTS, "request_refused", "prompt_too_long"}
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


@dataclass
class Runner:
    job: Job
    store: Store
    context: Context
    intake: Intake
    progress: Progress
    watch: Callable[[Progress], None]
    stopped: Exception | None = None
    """Why no further input was started."""
    refusal: str | None = None
    """What the server last said when it refused a request."""

    def __post_init__(self) -> None:
        self._setup = digest(version("verimill"), self.store.get("settings"))
        self._failures, self._calls_at_failure = 0, 0

    async def run(self, items: Iterator[Item]) -> None:
        hub = self.context.bench.hub
        inputs = hub.settings.concurrency
        room = asyncio.Semaphore(min(EMBEDDED_INPUTS, inputs) if hub.is_embedded("solver") else inputs)
        async with checkpoints(self.store.folder) as (saver, self._unfinished), asyncio.TaskGroup() as tasks:
            self._graph = self.job.builder.compile(checkpointer=saver)
            try:
                while not self.stopped and (batch := await asyncio.to_thread(self.intake.read, items)):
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
            except STOPS as error:
                self.stopped = error

    async def _process(self, item: Item, seen: Sighting) -> None:
        try:
            await self._settle(item, seen)
        except STOPS as error:
            self.stopped = self.stopped or error
        else:
            self.progress.finished += 1
            self.watch(self.progress)

    async def _settle(self, item: Item, seen: Sighting) -> None:
        try:
            rows = await self._rows(item, seen)
        except STOPS:
            raise
        except Exception as error:  # An outage, or a fault in a user's channel or in this program.
            self._fail(seen, error)
            return
        if any(row.get("reason") in REVISITED for row in rows):
            seen = replace(seen, digest="")
        if refused := [row["detail"] for row in rows if row.get("reason") == "request_refused"]:
            self.refusal = refused[0]
            self._count_failure(self.refusal)
        self.store.save(seen, rows)
        rejected = sum(1 for row in rows if row.get("reason"))
        self.progress.rejected += rejected
        self.progress.accepted += len(rows) - rejected

    def _fail(self, seen: Sighting, error: Exception) -> None:
        message = str(error) if isinstance(error, Unavailable) else f"{type(error).__name__}: {error}"
        self.store.save(seen, [], message)
        self.progress.failed += 1
        if isinstance(error, ModelDown):
            self.stopped = self.stopped or error
        self._count_failure(message)

    def _count_failure(self, message: str) -> None:
        calls = self.progress.usage.calls
        self._failures = self._failures + 1 if calls == self._calls_at_failure else 1
        self._calls_at_failure = calls
        if self._failures >= OUTAGE_INPUTS:
            self.stopped = self.stopped or Unavailable(f"{OUTAGE_INPUTS} inputs in a row failed: {message}")

    async def _rows(self, item: Item, seen: Sighting) -> list[Row]:
        try:
            given = await asyncio.to_thread(self.intake.admit, item)
        except Rejection as rejection:
            rows = [
                self.job.unread(seen.id, item.fields)
                | {"reason": rejection.reason, "detail": rejection.detail}
            ]
        else:
            rows = self.job.rows(await self._invoke(given | {"id": seen.id}, seen))
            if self.intake.exclusion:
                rows = await asyncio.to_thread(self.intake.screen, rows)
        for row in rows:
            row |= {"source_images": list(item.names), **item.credit}
            if item.line and row.get("reason") in INPUT_FAULTS:
                row |= {"line": item.line, "detail": f"Line {item.line}: {row['detail']}"}
        return rows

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
