"""JSON over HTTP, with deadlines, back-off and adaptive concurrency."""

import asyncio
import itertools
import random
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any

import aiohttp
import orjson
from yarl import URL

from verimill.errors import Unavailable, UsageError
from verimill.models.served.address import echo_of, proxy_for, redact
from verimill.models.served.body import Body
from verimill.models.served.failures import Outage, Overdue, ServerFault, classify
from verimill.models.served.limiter import Limiter
from verimill.models.served.silence import Silence

FIRST_PAUSE = 1.0
MAX_PAUSE = 60.0
CONNECT_SECONDS = 10.0
MAX_BODY_BYTES = 64 * 2**20
MAX_MESSAGE = 600


class Client:
    """The connections to one server. Create it on the event loop that uses it."""

    def __init__(self, url: URL, key: str, concurrency: int) -> None:
        self._key, self._echo = key, echo_of(key)
        self._silence = Silence(str(url.origin()))
        self._reached = False
        self._proxy = proxy_for(url)
        self._limiter = Limiter(concurrency)
        headers = {"User-Agent": "verimill"}
        self._session = aiohttp.ClientSession(
            headers=headers | ({"Authorization": f"Bearer {key}"} if key else {}),
            # Idle connections are dropped before uvicorn and llama.cpp drop them, at 5 seconds.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def call[T](
        self, url: URL, body: dict[str, Any] | None, read: Callable[[Any], T], *, seconds: float, retries: int
    ) -> T:
        """POST `body`, or GET if there is none, and `read` the JSON that comes back."""
        data = None if body is None else Body(body)
        attempts = itertools.count(1)
        while True:
            async with self._limiter.place() as ticket:
                waited = self._silence.ticket()
                try:
                    result = await self._attempt(url, data, read, seconds)
                except Outage as outage:
                    if isinstance(outage, Overdue):
                        self._silence.timed_out(waited, retries)
                    if outage.overloaded:
                        self._limiter.shrink(ticket)
                    # A server that has never answered is more likely absent than busy.
                    if (tries := next(attempts)) > (retries if self._reached else min(retries, 1)):
                        raise (ServerFault if outage.status in (500, 501) else Unavailable)(
                            f"{url.origin()} failed {'once' if tries == 1 else f'{tries} times'}. "
                            f"Check the server, then run again. {outage}"
                        ) from None
                    wait = pause(tries, outage.wait)
                else:
                    self._limiter.grow()
                    return result
            await asyncio.sleep(wait)

    async def close(self) -> None:
        await self._session.close()

    async def _attempt[T](self, url: URL, data: Body | None, read: Callable[[Any], T], seconds: float) -> T:
        response, content = await self._exchange(url, data, seconds)
        self._silence.broken()
        if 300 <= response.status < 400:
            target = self._quote(response.headers.get("Location", "another address").partition("?")[0])
            raise UsageError(f"The server redirects to {target}. If you trust it, make that the base URL.")
        if response.status >= 400:
            raise classify(response.status, self._explain(content), wait=retry_after(response.headers))
        try:
            return read(orjson.loads(self._echo.sub(b"[key]", content) if self._echo else content))
        except ValueError, LookupError, TypeError, AttributeError:
            raise Outage(f"The server sent something other than a reply: {self._explain(content)}") from None

    async def _exchange(
        self, url: URL, data: Body | None, seconds: float
    ) -> tuple[aiohttp.ClientResponse, bytearray]:
        if self._session.closed:
            raise Unavailable("The connection to the server was closed.")
        method = "GET" if data is None else "POST"
        try:
            async with (
                asyncio.timeout(seconds),
                self._session.request(
                    method, url, data=data, proxy=self._proxy, allow_redirects=False
                ) as response,
            ):
                self._reached = True
                content = bytearray()
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > MAX_BODY_BYTES:
                        raise Outage(f"The reply is over {MAX_BODY_BYTES >> 20} MB.")
                return response, content
        except aiohttp.ClientSSLError as error:
            remedy = "Use http:// if the server has no TLS, or name its authority in SSL_CERT_FILE."
            raise UsageError(f"No secure connection could be made. {remedy} {error}") from None
        except aiohttp.ClientHttpProxyError as error:  # Its own text holds the proxy's password.
            raise Outage(f"The proxy refused the connection ({error.status}).") from None
        except aiohttp.ClientError as error:
            raise Outage(f"The connection failed: {self._quote(str(error) or repr(error))}") from None
        except TimeoutError:
            raise Overdue(f"No answer came within {seconds:g} s (see `timeout`).", overloaded=True) from None

    def _explain(self, content: bytearray) -> str:
        """An error's message and code, from any of the shapes that servers use."""
        try:
            body = orjson.loads(content)
            error = body.get("error") or body
            if isinstance(error, str):
                return self._quote(error)
            code = next((c for c in (error.get("code"), error.get("type")) if isinstance(c, str)), "")
            return self._quote(f"{error.get('message') or error['detail']} {code and f'[{code}]'}")
        except ValueError, LookupError, AttributeError:
            return self._quote(content.decode(errors="replace").replace("\\/", "/"))

    def _quote(self, text: str) -> str:
        """The server's words, fit to print: short, on one line, without the key or control characters."""
        text = redact(text[: MAX_MESSAGE * 20], self._key)[:MAX_MESSAGE]
        return " ".join("".join(c if c.isprintable() else " " for c in text).split()) or "(nothing)"


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that `Retry-After` asks for, as a number or a date; 0 if it is absent or unreadable."""
    value = headers.get("Retry-After", "")
    try:
        return max(0.0, float(value))
    except ValueError:
        try:
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
        except ValueError, OverflowError:
            return 0.0


def pause(tries: int, asked: float) -> float:
    """Seconds before the next try: doubling, never less than the server asked for, and bounded."""
    step = min(FIRST_PAUSE * 2 ** min(tries - 1, 16), MAX_PAUSE)
    return min(MAX_PAUSE, max(asked, step / 2) + random.uniform(0, step / 2))
