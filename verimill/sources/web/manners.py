"""What every request keeps to: saying who asks, reading no more than a limit, and waiting when told to."""

import math
import time
from asyncio import sleep
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

import aiohttp

from verimill.errors import Unavailable
from verimill.models.served.client import CONNECT_SECONDS, MAX_PAUSE, pause, retry_after
from verimill.models.served.failures import Outage
from verimill.settings.sources import SourceSettings

AGENT = "verimill"
MAX_HOLD = 86_400


class HostDown(Unavailable):
    """Every try failed, and not because the host asked for patience."""


def user_agent(settings: SourceSettings) -> str:
    """Blocks."""
    contact = f" ({settings.contact.strip()})" if settings.contact.strip() else ""
    return f"{AGENT}/{version('verimill')}{contact} aiohttp/{aiohttp.__version__}"


def new_session(agent: str, **connecting: Any) -> aiohttp.ClientSession:
    """It sends no cookies, and takes nothing from .netrc."""
    return aiohttp.ClientSession(
        headers={"User-Agent": agent},
        connector=aiohttp.TCPConnector(limit=0, **connecting),
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
    )


async def body_of(response: aiohttp.ClientResponse, limit: int) -> bytes | None:
    """None as soon as it is over `limit` bytes, counted after decompression."""
    if (response.content_length or 0) > limit:
        return None
    body = bytearray()
    async for chunk in response.content.iter_chunked(2**16):
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)


def check_load(response: aiohttp.ClientResponse) -> None:
    """Raise `Outage` for a status that may pass."""
    if response.status in (408, 425, 429) or response.status >= 500:
        wait = retry_after(response.headers)
        raise Outage(f"It answered with status {response.status}.", response.status, wait=wait)


class Retrying:
    """Tries again after an `Outage`. A host's `Retry-After` holds back every request to that host."""

    def __init__(self, retries: int) -> None:
        self._retries = retries
        self._held: dict[str, float] = {}

    async def __call__[T](self, host: str, attempt: Callable[[], Awaitable[T]]) -> T:
        tries = 0
        while True:
            await self._wait_for(host)
            try:
                return await attempt()
            except Outage as outage:
                if outage.wait:
                    until = time.monotonic() + min(outage.wait, MAX_HOLD)
                    self._held[host] = max(until, self._held.get(host, until))
                if (tries := tries + 1) > self._retries:
                    kind = Unavailable if outage.wait or outage.status == 429 else HostDown
                    raise kind(f"{host} is not available. {outage} Run again later.") from None
                if not outage.wait:
                    await sleep(pause(tries, 0))

    async def _wait_for(self, host: str) -> None:
        while host in self._held and (left := self._held[host] - time.monotonic()) > 0:
            if left > MAX_PAUSE:
                raise Unavailable(
                    f"{host} asks for a pause of {math.ceil(left / 60)} minutes. Run again then."
                )
            await sleep(left)
