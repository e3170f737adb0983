"""One pass of `curate`. It replays the rounds from the start, and finds the work of earlier passes stored."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from verimill.errors import Rejection, Unavailable
from verimill.graphs.curate import graph
from verimill.memory.experience import Library
from verimill.memory.results import Results
from verimill.memory.store import Row, Sighting, Store
from verimill.nodes.curate.collection import RUN_COLLECTION, Collection, Ledger
from verimill.nodes.curate.planning import check_source
from verimill.nodes.experience import RUN_EXPERIENCE
from verimill.reading.topics import read_topics
from verimill.running.crew import Crew
from verimill.running.exclusion import Exclusion, exclusion_of
from verimill.running.experience import Experience
from verimill.running.outage import Streak
from verimill.running.outcomes import stops
from verimill.running.passes import Pass
from verimill.running.unreachable import Hosts
from verimill.sources import LocalCorpus, Source, open_source
from verimill.tools.digests import digest

SEARCH_INDEX = "search"
# A setting may cure these, or the host may come back.
CURABLE = (
    "unsafe_url",
    "image_too_large",
    "bad_certificate",
    "download_timeout",
    "unlicensed",
    "unreachable",
)


@dataclass
class Rounds(Pass):
    graph = "curate"
    _ended = False

    def prepare(self) -> dict[str, Any]:
        settings = self.context.resolved
        self._topics, self._exclusion = read_topics(settings.curate.topics), exclusion_of(settings)
        with tempfile.TemporaryDirectory() as cache:
            source = open_source(str(self.source), settings, Path(cache))
            try:
                check_source(source, settings.curate.target, settings)
            finally:
                asyncio.run(source.close())
        return self.context.defining(("curate", "checks", "sources", "generator")) | {
            "preset": settings.preset,
            "curate.topics": digest([asdict(topic) for topic in self._topics]),
            "exclude": self._exclusion and self._exclusion.digest,
        }

    @property
    def pending(self) -> int:
        """With a target, how many candidates are left is unknown."""
        return 0 if self._ended else 1 if self.progress.target else max(1, super().pending)

    async def run(self, store: Store, crew: Crew) -> None:
        settings = self.context.resolved
        experience, self.progress.target = Experience(store, settings.library), settings.curate.target
        source = await asyncio.to_thread(open_source, str(self.source), settings, store.folder / SEARCH_INDEX)
        ledger = StoredLedger(store, self, self._exclusion, source)
        try:
            if not self.progress.target and isinstance(source, LocalCorpus):
                size = await source.size()
                self.progress.total = min(size, self.limit or size)
            collection = await asyncio.to_thread(Collection, crew.context.bench, source, self._topics, ledger)
            output = await graph.ainvoke(
                {"source": str(self.source), "limit": self.limit},
                {"configurable": {RUN_COLLECTION: collection, RUN_EXPERIENCE: experience.entries}},
                context=crew.context,
                output_keys=["ended", "experience"],
            )
        except Exception as error:
            if not (stops(error) or isinstance(error, Unavailable)):
                raise
            self.stop(crew, error)
            return
        finally:
            await source.close()
        self._ended, self.whole = True, output["ended"] != "limit"
        if self.whole:
            ledger.take_over()
        experience.share(Library(output["experience"]))


class StoredLedger(Ledger):
    def __init__(self, store: Store, work: Pass, exclusion: Exclusion | None, source: Source) -> None:
        self._store, self._work, self._exclusion = store, work, exclusion
        self._searched, self._hosts = source.name if source.remote else "", Hosts(store, source)
        self._results, self._failures = Results(store.db), Streak()
        self._undecided: dict[str, tuple[Sighting, Row]] = {}
        """Accepted now, but stored as duplicates: their better copies may still be met in this pass."""
        self._notes: dict[str, Any] = {}
        self._replaying = bool(store.verdict_counts().get(None))
        """So far this pass has only found what an earlier one accepted, so that one's selection stands."""

    def record(self, row: Row) -> None:
        seen, progress = self._store.see(row["id"], digest(row["image"])), self._work.progress
        stored = self._store.rows_of(seen.id) if seen.done else []
        row = row | {"id": seen.id}
        progress.skipped += seen.done
        progress.finished += not seen.done
        if "error" in row:
            self._store.save(seen, [], row["error"])
            progress.failed += 1
        elif self._replaying and not row.get("reason") and stored and stored[0].get("reason") == "duplicate":
            self._undecided[seen.id] = seen, row
        elif stored != [row]:
            if self._replaying and not row.get("reason") and (not stored or stored[0].get("reason")):
                self.take_over()
            self._store.save(seen, [row])
        progress.accepted += not (row.get("reason") or "error" in row)
        progress.rejected += bool(row.get("reason"))
        self._work.watch(progress)
        self._watch_for_outage(seen, row)

    def _watch_for_outage(self, seen: Sighting, row: Row) -> None:
        """Candidates that fail a cheap check say nothing about the model, so only an accepted one is relief."""
        if row.get("reason") == "request_refused":
            self._work.refusal = row["detail"]
        if "error" in row or row.get("reason") == "request_refused":
            if outage := self._failures.add(seen, row.get("error") or row["detail"]):
                raise outage
        elif not row.get("reason"):
            self._failures.length = 0

    def displace(self, name: str, verdict: Row) -> Row:
        row = self._undecided.pop(name)[1] if name in self._undecided else self._store.rows_of(name)[0]
        self._store.revise(name, row | verdict)
        self._work.progress.accepted -= 1
        self._work.progress.rejected += 1
        return row

    def take_over(self) -> None:
        """From here on the rows are this pass's. Those that it has not met were never compared with its new ones."""
        with self._store.db.atomic():
            self._store.set_aside_unseen()
            for seen, row in self._undecided.values():
                self._store.save(seen, [row])
            for key, value in self._notes.items():
                self._store.set(key, value)
        self._undecided, self._notes, self._replaying = {}, {}, False

    def output(self) -> Row:
        return {}

    async def once(self, key: Any, work: Callable[[], Awaitable[Any]]) -> Any:
        return await self._results.once(digest(self._searched, key), work)

    async def admit(self, hit: Row, fetch: Callable[[], Awaitable[str]]) -> str:
        """A local file that could not be read is tried again in every pass. A dead link is not."""
        key = digest(self._searched or str(self._work.source), hit["id"], hit["version"], hit.get("url"))
        if hit.get("url"):
            fetch = partial(self._hosts.download, hit, fetch)
        try:
            name = await self._results.once(key, fetch)
        except Rejection as rejection:
            if not hit.get("url") or rejection.reason in CURABLE:
                self._results.forget(key)
            raise
        if not (self._store.folder / name).exists():
            self._results.forget(key)
            name = await self._results.once(key, fetch)
        if hit.get("url"):
            self._hosts.witness(hit)
        if self._exclusion and (
            copied := await asyncio.to_thread(self._exclusion.match, [self._store.folder / name], "")
        ):
            raise Rejection("contaminated", copied)
        return name

    def note(self, key: str, value: Any) -> None:
        if self._replaying:
            self._notes[key] = value
        else:
            self._store.set(key, value)
