"""Who does a run's work: this process, or a cluster."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version
from typing import Any, Protocol

from verimill.memory.checkpoints import Checkpoints
from verimill.memory.experience import Entries
from verimill.memory.results import Results
from verimill.memory.store import Store
from verimill.nodes.bench import Bench, Work
from verimill.nodes.context import Context
from verimill.nodes.experience import RUN_EXPERIENCE
from verimill.running.cluster.connection import connected
from verimill.running.outcomes import caught, unwrapped
from verimill.tools.digests import digest


class Crew(Protocol):
    context: Context
    """Its bench has the run's media and stored replies, and hands `work` to this crew."""
    machines: int

    async def invoke(self, home: str, given: dict[str, Any], experience: Entries | None) -> dict[str, Any]:
        """The output of the graph that the module `home` builds."""

    async def work(self, bench: Bench, work: Work, arguments: tuple[Any, ...]) -> Any: ...


class LocalCrew:
    context: Context
    machines = 1

    def __init__(self, store: Store, checkpoints: Checkpoints) -> None:
        self._checkpoints, self._setup = checkpoints, digest(version("verimill"), store.get("settings"))
        self._graphs: dict[str, tuple[Any, str]] = {}

    async def invoke(self, home: str, given: dict[str, Any], experience: Entries | None) -> dict[str, Any]:
        """From its checkpoint, if an earlier pass stopped inside this input."""
        if home not in self._graphs:
            self._graphs[home] = self._compile(home)
        graph, kind = self._graphs[home]
        thread = f"{kind}/{digest(given, experience)}"
        with self._checkpoints.thread(thread) as unfinished:
            output = await graph.ainvoke(
                None if unfinished else given,
                {"configurable": {"thread_id": thread, RUN_EXPERIENCE: experience}},
                context=self.context,
                durability="exit",
                version="v2",  # The first version also builds a stream of updates, which nobody reads.
            )
        return output.value

    def _compile(self, home: str) -> tuple[Any, str]:
        """The graph, and what its checkpoints' names begin with. Those of another shape of graph are of no use."""
        graph = import_module(home).builder.compile(checkpointer=self._checkpoints)
        parts = [graph, *(part for _, part in graph.get_subgraphs(recurse=True))]
        kind = digest(self._setup, [[sorted(part.nodes), sorted(part.channels)] for part in parts])
        self._checkpoints.keep_only(kind)
        return graph, kind

    async def work(self, bench: Bench, work: Work, arguments: tuple[Any, ...]) -> Any:
        return unwrapped(await caught(work(bench, *arguments)))


@asynccontextmanager
async def crew_for(context: Context, store: Store, ray: str | None) -> AsyncIterator[Crew]:
    results, release, settings = Results(store.db), version("verimill"), digest(store.get("settings"))

    async def once(bench: Bench, work: Work, arguments: tuple[Any, ...]) -> Any:
        key = digest(release, settings, work.__module__, work.__qualname__, arguments)
        return await results.once(key, lambda: crew.work(bench, work, arguments))

    crew: Crew
    if ray:
        async with connected(ray):
            from verimill.running.cluster.crew import cluster_crew

            async with cluster_crew(context, store, once) as crew:
                yield crew
    else:
        with Checkpoints(store.folder) as checkpoints:
            crew = LocalCrew(store, checkpoints)
            crew.context = context.for_run(store, once)
            yield crew
