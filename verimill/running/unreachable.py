"""Telling a host that is down for good from an outage, so that a list of links can come to an end."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable

from yarl import URL

from verimill.errors import Rejection, Unavailable
from verimill.memory.store import Store
from verimill.sources import Hit, Source
from verimill.sources.web.manners import HostDown

PASSES = 3
WITNESSES = 4


class Hosts:
    """Lives for one pass. What it knows of earlier ones is in the store."""

    def __init__(self, store: Store, source: Source) -> None:
        self._store, self._source, self._pass = store, source, uuid.uuid4().hex
        self._witnesses: dict[str, Hit] = store.get("witnesses", {})
        """For the first few hosts, a link that has been downloaded."""
        self._online: bool | None = None
        self._asking = asyncio.Lock()

    async def download(self, hit: Hit, fetch: Callable[[], Awaitable[str]]) -> str:
        try:
            name = await fetch()
        except HostDown as outage:
            host = _host(hit)
            if self._passes_down(host) >= PASSES and await self._others_answer():
                detail = f"{host} has failed in {PASSES} passes or more, while other links work."
                raise Rejection("unreachable", detail) from outage
            raise
        if self._store.get(down := f"down:{_host(hit)}"):
            self._store.set(down, [])
        return name

    def witness(self, hit: Hit) -> None:
        """This link has been downloaded, in this pass or an earlier one."""
        host = _host(hit)
        if host not in self._witnesses and len(self._witnesses) < WITNESSES:
            self._witnesses[host] = hit
            self._store.set("witnesses", self._witnesses)

    def _passes_down(self, host: str) -> int:
        passes = self._store.get(f"down:{host}", [])
        if self._pass not in passes and len(passes) < PASSES:
            self._store.set(f"down:{host}", passes := [*passes, self._pass])
        return len(passes)

    async def _others_answer(self) -> bool:
        """Whether the fault is not this machine's network."""
        async with self._asking:
            if self._online is None:
                self._online = any(await asyncio.gather(*map(self._answers, self._witnesses.values())))
            return self._online

    async def _answers(self, hit: Hit) -> bool:
        try:
            await self._source.fetch(hit)
        except Rejection, Unavailable:
            return False
        return True


def _host(hit: Hit) -> str:
    return str(URL(hit["url"]).host_port_subcomponent)
