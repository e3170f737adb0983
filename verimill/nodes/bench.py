"""What every step works with: the settings, the models and the instruments."""

import asyncio
import atexit
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from verimill.models.hub import Hub
from verimill.settings import Settings
from verimill.tools.eyes import Eyes
from verimill.tools.pictures import Picture

Channel = Callable[[Any], Any]


@dataclass(frozen=True)
class Bench:
    settings: Settings
    hub: Hub
    eyes: Eyes
    channels: tuple[Channel, ...]
    loop: asyncio.AbstractEventLoop
    """Connections and limits belong to one event loop, so all steps run on this one."""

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
