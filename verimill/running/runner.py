"""One pass of a graph that takes its inputs one by one. Rows are stored as soon as an input has a verdict."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import count, islice
from pathlib import Path
from typing import Any

from verimill.errors import ModelDown, Rejection, Unavailable
from verimill.memory.results import PASSING
from verimill.memory.store import Row, Sighting, Store
from verimill.reading.items import Item
from verimill.reporting.reasons import INPUT_FAULTS
from verimill.running.bookmark import Bookmark
from verimill.running.crew import Crew
from verimill.running.exclusion import Exclusion, exclusion_of
from verimill.running.experience import Experience, outage_of
from verimill.running.intake import Intake
from verimill.running.jobs import Job
from verimill.running.outage import OUTAGE_INPUTS, Streak
from verimill.running.outcomes import stops
from verimill.running.passes import Pass

# Free to look at again in every pass: a line may have moved, or a server have been put right.
REVISITED = {*INPUT_FAULTS, *PASSING}


@dataclass
class Runner(Pass):
    job: Job

    @property
    def graph(self) -> str:
        return self.job.name

    def prepare(self) -> dict[str, Any]:
        next(self._items(), None)
        import_module(self.job.home)  # Here it does not hold up the event loop.
        self._exclusion: Exclusion | None = exclusion_of(self.context.resolved)
        self.progress.total = 1  # Until they are counted.
        return self.context.defining(self.job.sections) | {
            "exclude": self._exclusion and self._exclusion.digest
        }

    def _items(self, skip: int = 0) -> Iterator[Item]:
        if skip and self.job.read_after:
            return self.job.read_after(Path(self.source), self.context.resolved, skip)
        return islice(self.job.read(Path(self.source), self.context.resolved), skip, None)

    async def run(self, store: Store, crew: Crew) -> None:
        self._store, self._crew, self._intake = store, crew, Intake(store.folder, self._exclusion)
        self._without_reply, self._calls_at_failure = Streak(), 0
        # One role's server may be down while another's replies. Inputs in flight can fail before any has ended.
        self._without_row = Streak(OUTAGE_INPUTS + self.context.resolved.concurrency)
        self._experience = Experience(store, self.context.resolved.library) if self.job.lessons else None
        self._failed: list[tuple[Item, Sighting]] = []
        marked = Path(self.source) if self.job.bookmarked else None
        self._bookmark = Bookmark(store, marked, self.context.resolved)
        available = await self._count()
        self.progress.total = min(available, self.limit or available)
        self.watch(self.progress)
        async with asyncio.TaskGroup() as tasks:
            try:
                await self._feed(tasks)
            except Exception as error:
                if not stops(error):
                    raise
                self.stop(crew, error)
        self.whole = not self.stopped and self.progress.total == available
        if self._experience and self.job.lessons:
            self._experience.share(self._experience.with_latest(self.job.lessons))

    def conclude(self) -> None:
        if self.whole:
            self._bookmark.read_whole()

    async def _count(self) -> int:
        """The inputs, or one more than the limit."""
        if self._bookmark.inputs is not None:
            return self._bookmark.inputs
        most = self.limit and self.limit + 1
        counted = await asyncio.to_thread(lambda: sum(1 for _ in islice(self._items(), most)))
        if counted != most:
            self._bookmark.counted(counted)
        return counted

    async def _sightings(self) -> AsyncIterator[tuple[Item, Sighting]]:
        ahead = 0 if self._experience else self._bookmark.head_start(self.progress.total)
        self._store.put_off(ahead)
        self.progress.skipped = ahead
        if ahead < self.progress.total:
            async for item, content in self._contents(ahead, self.limit):
                yield item, self._store.see(item.id, content)
        positions = count(1)
        async for item, content in self._contents(0, ahead):
            self.progress.skipped -= 1
            yield item, self._store.see_again(next(positions), content)

    async def _contents(self, start: int, stop: int | None) -> AsyncIterator[tuple[Item, str]]:
        if stop == start:
            return
        items = islice(await asyncio.to_thread(self._items, start), stop and stop - start)
        while not self.stopped and (batch := await asyncio.to_thread(self._intake.read, items)):
            for read in batch:
                yield read
            self.watch(self.progress)

    async def _feed(self, tasks: asyncio.TaskGroup) -> None:
        hub = self._crew.context.bench.hub
        inputs = hub.settings.concurrency
        if hub.is_embedded(self.job.role):
            inputs = min(inputs, self.job.embedded_inputs * self._crew.machines)
        room, running = asyncio.Semaphore(inputs), set[asyncio.Task[None]]()
        async for item, seen in self._sightings():
            if self._experience and self.job.lessons and seen.position > self._experience.boundary:
                await asyncio.gather(*running)
                await self._try_again(room)
                if self.stopped:
                    return
                self._experience.commit(self.job.lessons)
            if seen.done:
                self.progress.skipped += 1
                continue
            await room.acquire()
            if self.stopped:
                return
            running.add(task := tasks.create_task(self._process(item, seen, room)))
            task.add_done_callback(running.discard)

    async def _try_again(self, room: asyncio.Semaphore) -> None:
        """Before the library moves on without their lessons, the inputs that failed get a second try."""
        if self._failed and not self.stopped:
            if outage := await outage_of(self._crew.context.bench.hub, self.job.role):
                self.stop(self._crew, outage)
            await asyncio.gather(*(self._repeat(item, seen, room) for item, seen in self._failed))
        self._failed = []

    async def _repeat(self, item: Item, seen: Sighting, room: asyncio.Semaphore) -> None:
        await room.acquire()
        if self.stopped:
            room.release()
            return
        self.progress.failed -= 1
        self.progress.finished -= 1
        await self._process(item, replace(seen, retried=True), room)

    async def _process(self, item: Item, seen: Sighting, room: asyncio.Semaphore) -> None:
        try:
            await self._settle(item, seen)
            self.progress.finished += 1
            self.watch(self.progress)
        except Exception as error:
            if not self._ends_pass(error):
                raise
            self.stop(self._crew, error)
        finally:
            room.release()

    def _ends_pass(self, error: Exception) -> bool:
        return stops(error) or error is self.stopped

    async def _settle(self, item: Item, seen: Sighting) -> None:
        try:
            rows = await self._rows(item, seen)
            revisited = any(row.get("reason") in REVISITED for row in rows)
            self._store.save(replace(seen, digest="") if revisited else seen, rows)
        except Exception as error:  # An outage, or a fault in a user's channel or in this program.
            if self._ends_pass(error):
                raise
            self._fail(seen, error)
            self._failed += [(item, seen)] if self._experience else []
            return
        if refused := [row["detail"] for row in rows if row.get("reason") == "request_refused"]:
            self.refusal = refused[0]
            self._count_failure(seen, self.refusal)
        rejected = sum(1 for row in rows if row.get("reason"))
        self.progress.rejected += rejected
        self.progress.accepted += len(rows) - rejected
        if rejected < len(rows) or not rows:
            self._without_row.length = 0

    def _fail(self, seen: Sighting, error: Exception) -> None:
        message = str(error) if isinstance(error, Unavailable) else f"{type(error).__name__}: {error}"
        self._store.save(seen, [], message)
        self.progress.failed += 1
        if isinstance(error, ModelDown):
            self.stop(self._crew, error)
        self._count_failure(seen, message)

    def _count_failure(self, seen: Sighting, message: str) -> None:
        if self.progress.usage.calls != self._calls_at_failure:
            self._without_reply.length, self._calls_at_failure = 0, self.progress.usage.calls
        if outage := self._without_reply.add(seen, message) or self._without_row.add(seen, message):
            self.stop(self._crew, outage)

    async def _rows(self, item: Item, seen: Sighting) -> list[Row]:
        try:
            given = await self._intake.admit(item)
        except Rejection as rejection:
            verdict = {"reason": rejection.reason, "detail": rejection.detail}
            rows = [self.job.unread(seen.id, item.fields) | verdict]
        else:
            experience = self._experience.entries if self._experience else None
            rows = self.job.rows(await self._crew.invoke(self.job.home, given | {"id": seen.id}, experience))
            for row in rows:
                if item.video and row.get("reason") in INPUT_FAULTS:  # The graph knows only the run's copy.
                    row["detail"] = row["detail"].replace(Path(given["video"]).name, item.video.name)
            if self._exclusion:
                rows = await asyncio.to_thread(self._intake.screen, rows)
        names = {"source_video": "".join(item.names)} if item.video else {"source_images": list(item.names)}
        for row in rows:
            row |= names | item.credit
            if item.line and row.get("reason") in INPUT_FAULTS:
                row |= {"line": item.line, "detail": f"Line {item.line}: {row['detail']}"}
        return rows
