"""What every step works with: the settings, the models and the instruments."""

import asyncio
import atexit
import threading
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from verimill.models.hub import Hub
from verimill.settings import Settings
from verimill.tools.eyes import Eyes
from verimill.tools.pictures import Picture

Channel = Callable[[Any], Any]
Work = Callable[..., Awaitable[Any]]
"""A module-level `async def work(bench, *arguments)`. Arguments and result are JSON, and it shares no state."""
Worker = Callable[["Bench", Work, tuple[Any, ...]], Awaitable[Any]]


def work_here(bench: Bench, work: Work, arguments: tuple[Any, ...]) -> Awaitable[Any]:
    return work(bench, *arguments)


@dataclass(frozen=True)
class Bench:
    settings: Settings
    hub: Hub
    eyes: Eyes
    channels: tuple[Channel, ...]
    loop: asyncio.AbstractEventLoop
    """Connections and limits belong to one event loop, so all steps run on this one."""
    worker: Worker = work_here

    async def work(self, work: Work, *arguments: Any) -> Any:
        """Do a costly, self-contained piece of work. A run remembers its result, and may do it elsewhere."""
        return await self.worker(self, work, arguments)

    async def pictures(self, names: Sequence[str]) -> tuple[Picture, ...]:
        return tuple([await self.eyes.open(name) for name in names])


_starting = threading.Lock()


def background_loop() -> asyncio.AbstractEventLoop:
    """The loop of graphs that are invoked without the runner, from any thread or any other loop."""
    with _starting:
        return _background_loop()


@cache
def _background_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="verimill-loop", daemon=True).start()
    return loop


def close_at_exit(bench: Bench) -> None:
    atexit.register(lambda: asyncio.run_coroutine_threadsafe(bench.hub.close(), bench.loop).result(30))
