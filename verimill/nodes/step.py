"""Adapts plain functions to LangGraph, so that each graph works with both `invoke` and `ainvoke`."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.runtime import get_runtime
from langgraph.types import Command

from verimill.errors import Rejection
from verimill.nodes.bench import Bench
from verimill.nodes.context import Context

Update = dict[str, Any]


def rejected(rejection: Rejection) -> dict[str, str]:
    return {"reason": rejection.reason, "detail": rejection.detail, **rejection.trace}


async def together(calls: Iterable[Any]) -> list[Any]:
    """Lets every call end before the first error is raised, so that none outlives the run."""
    results = await asyncio.gather(*calls, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results


class Step(Runnable[Any, Any]):
    """A node: `async def work(state, bench)`. A `Rejection` that it raises becomes the state's `rejection`."""

    def __init__(self, work: Callable[[Any, Bench], Awaitable[Update]]) -> None:
        self.work, self.name = work, work.__name__

    def invoke(self, input: Any, config: Any = None, **_: Any) -> Any:
        bench = _context().bench
        return asyncio.run_coroutine_threadsafe(self._run(input, bench), bench.loop).result()

    async def ainvoke(self, input: Any, config: Any = None, **_: Any) -> Any:
        context = _context()
        bench = vars(context).get("bench") or await asyncio.to_thread(lambda: context.bench)
        if asyncio.get_running_loop() is bench.loop:
            return await self._run(input, bench)
        return await asyncio.wrap_future(
            asyncio.run_coroutine_threadsafe(self._run(input, bench), bench.loop)
        )

    async def _run(self, state: Any, bench: Bench) -> Any:
        try:
            return await self.work(state, bench)
        except Rejection as rejection:
            return {"rejection": rejected(rejection)}


class Fork(Step):
    """A step whose update names the `next` node. This costs far less than a conditional edge after it."""

    def __init__(self, work: Callable[[Any, Bench], Awaitable[Update]], *, if_rejected: str) -> None:
        super().__init__(work)
        self.if_rejected = if_rejected

    async def _run(self, state: Any, bench: Bench) -> Command[str]:
        update = await super()._run(state, bench)
        goto = update.pop("next", None)
        return Command(update=update, goto=self.if_rejected if update.get("rejection") else goto)


class Edge(Runnable[Any, Any]):
    """A choice of the next node. LangGraph would send a bare function through a thread."""

    def __init__(self, choose: Callable[[Any], Any]) -> None:
        self.choose, self.name = choose, choose.__name__

    def invoke(self, input: Any, config: Any = None, **_: Any) -> Any:
        return self.choose(input)

    async def ainvoke(self, input: Any, config: Any = None, **_: Any) -> Any:
        return self.choose(input)


_DEFAULT = Context()


def _context() -> Context:
    """As a subgraph, the context is the host's: ours is then its `verimill` key or attribute, if any."""
    given = get_runtime().context
    if isinstance(given, Context):
        return given
    ours = given.get("verimill") if isinstance(given, dict) else getattr(given, "verimill", None)
    return Context.model_validate(ours) if ours else _DEFAULT
