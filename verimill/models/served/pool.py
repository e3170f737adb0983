"""Several servers with one model, as one back end."""

import asyncio
from collections import Counter
from contextlib import suppress
from itertools import count

from verimill.errors import Unavailable, UsageError
from verimill.models.backend import Reply, Request
from verimill.models.served.backend import ServedBackend
from verimill.models.served.client import pause
from verimill.settings.model import ModelSettings
from verimill.tools.placing import place

SLACK = 8  # Requests on one image go to the server that has its prefix cached, unless it is this far behind.
GRACE_SECONDS = 2  # At the start, how long the others may take once one server has answered.
MAX_PAUSES = 4  # A server that is down is looked at with a pause that doubles this many times.


class Pool:
    """A server that fails is left out until it answers a probe again. Its requests go to the others."""

    def __init__(self, settings: ModelSettings, concurrency: int) -> None:
        self.name, self._retries = settings.name, settings.retries
        each = ({"base_url": url, "retries": min(1, settings.retries)} for url in settings.base_url.split())
        self._servers = [ServedBackend(settings.model_copy(update=own), concurrency) for own in each]
        self._load: Counter[ServedBackend] = Counter()
        """The servers that are up, and how many requests each has."""
        self._watching: dict[ServedBackend, asyncio.Task[None]] = {}
        self._faults: dict[ServedBackend, Exception] = {}
        self._changed = asyncio.Event()

    async def start(self) -> None:
        await self.close()
        self._watching = {server: asyncio.create_task(self._await_return(server)) for server in self._servers}
        while not self._load and len(self._faults) < len(self._servers):
            await self._change()
        with suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                while len(self._load) + len(self._faults) < len(self._servers):
                    await self._change()
        wrong = [fault for fault in self._faults.values() if isinstance(fault, UsageError)]
        if wrong or not self._load:
            error = wrong[0] if wrong else self._outage()
            await self.close()
            raise error

    async def complete(self, request: Request) -> Reply:
        last: Unavailable | None = None
        for tries in range(1, self._retries + len(self._servers) + 1):
            if not self._load:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._change(until_up=True), pause(tries, 0))
            if not self._load:
                continue
            server = place(self._load, request.images[0].digest if request.images else None, SLACK)
            self._load[server] += 1
            try:
                return await server.complete(request)
            except Unavailable as error:
                last = error
                if self._load.pop(server, None) is not None:
                    self._watching[server] = asyncio.create_task(self._await_return(server))
            finally:
                if server in self._load:
                    self._load[server] = max(0, self._load[server] - 1)
        raise last or self._outage()

    async def close(self) -> None:
        for task in self._watching.values():
            task.cancel()
        await asyncio.gather(*self._watching.values(), return_exceptions=True)
        await asyncio.gather(*(server.close() for server in self._servers))
        self._watching, self._faults, self._load = {}, {}, Counter()

    async def _await_return(self, server: ServedBackend) -> None:
        for tries in count(1):
            try:
                await server.check()
                if server.name != (name := self.name or server.name):
                    raise UsageError(f"The servers have different models: {name!r} and {server.name!r}.")
            except (Unavailable, UsageError) as fault:
                self._faults[server] = fault
                self._changed.set()
                await asyncio.sleep(pause(min(tries, MAX_PAUSES), 0))
            else:
                self._faults.pop(server, None)
                self.name, self._load[server] = name, 0
                self._changed.set()
                return

    async def _change(self, *, until_up: bool = False) -> None:
        while True:
            self._changed.clear()
            await self._changed.wait()
            if self._load or not until_up:
                return

    def _outage(self) -> Unavailable:
        return Unavailable(
            f"None of the {len(self._servers)} servers answers. {next(iter(self._faults.values()), '')}"
        )
