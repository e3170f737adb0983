"""The driver's side: keeps a worker on every core of the cluster, and does again what a dead one had begun."""

import asyncio
import uuid
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from typing import Any, get_args

import ray
from ray.exceptions import RayError

from verimill.errors import Unavailable, UsageError
from verimill.memory.experience import Entries
from verimill.memory.store import Store
from verimill.models.backend import Request
from verimill.nodes.bench import Bench, Work, Worker
from verimill.nodes.context import Context
from verimill.nodes.placement import Place, place_of
from verimill.running.cluster.connection import nodes, start_on
from verimill.running.cluster.hand import Hand
from verimill.running.cluster.models import ClusterBackend
from verimill.running.cluster.parcels import CHUNK, Parcel, chunks, media_in, pack
from verimill.running.cluster.roster import Roster
from verimill.running.outcomes import caught, unwrapped
from verimill.settings import Role
from verimill.tools.shelf import shelve_bytes

LOOK_SECONDS = 2  # Between looks for nodes that have joined, and workers to replace.
TRIES = 4  # A task that this many workers died under is probably what killed them.
GRAPH_SLACK = 8


class ClusterCrew:
    def __init__(self, context: Context, store: Store, worker: Worker) -> None:
        self.context, self.machines = context.for_run(store, worker, ClusterBackend), 1
        self._root, self._bench = store.folder, self.context.bench
        self._roster = Roster()
        self._placed: Counter[str] = Counter()
        """Workers on each node, those that are starting too."""
        self._tasks: set[asyncio.Task[None]] = set()

    async def invoke(self, home: str, given: dict[str, Any], experience: Entries | None) -> dict[str, Any]:
        wait = self._roster.wait_for_any
        return await self._send("invoke", (home, given, experience), media_in(given), wait, GRAPH_SLACK)

    async def work(self, bench: Bench, work: Work, arguments: tuple[Any, ...]) -> Any:
        place = place_of(work, bench.settings)
        if place is Place.DRIVER:
            return unwrapped(await caught(work(bench, *arguments)))
        wait = self._roster.wait_for_a_free_one if place is Place.FREE_WORKER else self._roster.wait_for_any
        return await self._send("work", (work, arguments), media_in(arguments), wait, slack=0)

    async def _send(
        self,
        method: str,
        arguments: tuple[Any, ...],
        names: list[str],
        wait: Callable[[], Awaitable[None]],
        slack: int,
    ) -> Any:
        small, large = await asyncio.to_thread(self._gather, names)
        for _ in range(TRIES):
            await wait()
            with self._roster.lend(names[0] if names else None, slack) as hand:
                try:
                    uploads = {name: await self._upload(hand, name) for name in large}
                    result, files = unwrapped(await getattr(hand, method).remote(small, uploads, *arguments))
                except RayError as error:
                    self._drop(hand)
                    cause = str(error).splitlines()[0]
                    continue
            for name, content in files.items():
                await asyncio.to_thread(shelve_bytes, self._root, name, content)
            return result
        raise Unavailable(f"{TRIES} Ray workers died while they had this input. {cause}")

    def _gather(self, names: list[str]) -> tuple[Parcel, list[str]]:
        paths = {name: self._root / name for name in names}
        large = [name for name, path in paths.items() if path.is_file() and path.stat().st_size > CHUNK]
        return pack(self._root, [name for name in names if name not in large]), large

    async def _upload(self, hand: Any, name: str) -> str:
        upload, pieces = uuid.uuid4().hex, chunks(self._root / name)
        while chunk := await asyncio.to_thread(next, pieces, b""):
            await hand.receive.remote(upload, chunk)
        return upload

    async def recruit(self) -> None:
        found = await asyncio.to_thread(nodes)
        self.machines = max(1, len(found))
        for node in found:
            while self._placed[node["NodeID"]] < int(node["Resources"]["CPU"]):
                self._placed[node["NodeID"]] += 1
                self.start(self._employ(node["NodeID"]))

    async def keep_recruiting(self) -> None:
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            await self.recruit()

    async def _employ(self, node: str) -> None:
        """Start a worker, and answer its model requests for as long as it lives."""
        bench, hand = self._bench, start_on(node, Hand, num_cpus=1)
        own = [role for role in get_args(Role) if bench.hub.has_chat_model(role)]
        principles = bench.settings.caption.principles
        files = await asyncio.to_thread(pack, principles.parent, [principles.name]) if principles else {}
        try:
            unwrapped(
                await hand.begin.remote(version("verimill"), bench.settings, own, bench.channels, files)
            )
            self._roster.add(hand)
            while True:
                for number, question in await hand.collect.remote():
                    self.start(self._answer(hand, number, *question))
        except Exception as error:
            if not isinstance(error, RayError) or "ModuleNotFoundError" in str(error):
                remedy = "Install Verimill, and any channels of yours, on every node."
                cause = str(error).splitlines()[-1]
                self._roster.fail(UsageError(f"A Ray worker cannot start. {remedy} {cause}"))
            self._drop(hand)
            self._placed[node] -= 1

    def _drop(self, hand: Any) -> None:
        """One that is only unwell is ended too, so that its tasks start again and its core is used again."""
        self._roster.drop(hand)
        ray.kill(hand)

    async def _answer(
        self, hand: Any, number: int, role: Role, request: Request | None = None, draw: Any = 0
    ) -> None:
        async def ask() -> Any:
            name = (await self._bench.hub.model(role)).name
            return await self._bench.hub.caller(role).call(request, role, draw) if request else name

        hand.answer.remote(number, await caught(ask()))

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def dismiss(self) -> None:
        for task in self._tasks:
            task.cancel()
        with suppress(TimeoutError):
            ends = asyncio.gather(*(hand.end.remote() for hand in self._roster.load), return_exceptions=True)
            await asyncio.wait_for(ends, 1)
        for hand in self._roster.load:
            ray.kill(hand)


@asynccontextmanager
async def cluster_crew(context: Context, store: Store, worker: Worker) -> AsyncIterator[ClusterCrew]:
    crew = ClusterCrew(context, store, worker)
    try:
        await crew.recruit()
        crew.start(crew.keep_recruiting())
        yield crew
    finally:
        await crew.dismiss()
