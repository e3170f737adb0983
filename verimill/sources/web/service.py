"""What the search services share: one call at a time, within their rates, and guarded downloads."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import aiohttp
import orjson
from yarl import URL

from verimill.errors import Rejection, UsageError
from verimill.models.served.address import proxy_for
from verimill.models.served.failures import Outage
from verimill.settings.sources import SourceSettings
from verimill.sources.source import MAX_QUERY, Hit, Page
from verimill.sources.web import addresses
from verimill.sources.web.downloads import PER_HOST, Downloader
from verimill.sources.web.manners import Retrying, body_of, check_load, new_session, user_agent
from verimill.sources.web.quota import Quota
from verimill.tools.digests import digest

MAX_REPLY_BYTES = 16 * 2**20
MAX_TEXT = 2000
_OPERATORS = re.compile(r"""[\x00-\x1f\ud800-\udfff!"#$()*+/:<=>?@\[\\\]^`{|}~]|(?<!\w)[-&]+""")


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        if self.status != 200:
            raise UsageError(f"It answered with status {self.status}. Check its address.")
        return orjson.loads(self.body)


class Service(ABC):
    name: str
    remote = True
    downloads = PER_HOST

    def __init__(
        self, url: URL, settings: SourceSettings, quota: Quota | None = None, token: str = ""
    ) -> None:
        self._url = url
        self._proxy = proxy_for(url)
        self._agent = user_agent(settings)
        self._headers = {"Accept": "application/json"} | (
            {"Authorization": f"Bearer {token}"} if token else {}
        )
        self._seconds = settings.timeout
        self._quota = quota
        self._turn = asyncio.Lock()
        self._retrying = Retrying(settings.retries)
        self._downloader = Downloader(settings, self.downloads)
        self._session: aiohttp.ClientSession | None = None

    @abstractmethod
    def parameters(self, query: str, cursor: Any) -> dict[str, Any]: ...

    @abstractmethod
    def page(self, answer: Answer, cursor: Any) -> Page:
        """May raise `Outage`, to try again, or `UsageError`. Anything of the wrong shape is an outage."""

    async def search(self, query: str, cursor: Any = None) -> Page:
        # In lower case and without these marks, no service reads a query as anything but words.
        if not (words := " ".join(_OPERATORS.sub(" ", query.lower()[:MAX_QUERY]).split())):
            return last_page()
        async with self._turn:
            return await self._retrying(str(self._url.host), lambda: self._attempt(words, cursor))

    async def fetch(self, hit: Hit) -> bytes:
        return await self._downloader.fetch(hit)

    async def close(self) -> None:
        await self._downloader.close()
        if self._session:
            await self._session.close()
            self._session = None

    async def _attempt(self, query: str, cursor: Any) -> Page:
        if self._quota:
            await self._quota.take()
        answer = await self._get(self._url.with_query(self.parameters(query, cursor)))
        try:
            return self.page(answer, cursor)
        except UsageError as error:
            raise UsageError(f"{self.name} at {self._url.origin()} cannot be searched. {error}") from None
        except ValueError, LookupError, TypeError, AttributeError:
            raise Outage("It sent something other than search results.") from None

    async def _get(self, url: URL) -> Answer:
        """No redirect is followed, and no message quotes the server or the library: either may hold a secret."""
        self._session = self._session or new_session(self._agent)
        try:
            async with (
                asyncio.timeout(self._seconds),
                self._session.get(
                    url, headers=self._headers, proxy=self._proxy, allow_redirects=False
                ) as response,
            ):
                check_load(response)
                if (body := await body_of(response, MAX_REPLY_BYTES)) is None:
                    raise Outage(f"Its reply is over {MAX_REPLY_BYTES >> 20} MB.")
                return Answer(response.status, response.headers, body)
        except aiohttp.ClientSSLError:
            remedy = "Use http:// if it has no TLS, or name its authority in SSL_CERT_FILE."
            raise UsageError(f"No secure connection to {url.host} could be made. {remedy}") from None
        except aiohttp.ClientError as error:
            raise Outage(f"The connection failed ({type(error).__name__}).") from None
        except TimeoutError:
            raise Outage(f"No answer came within {self._seconds:g} s (see `sources.timeout`).") from None


def endpoint(base: str, path: str, setting: str) -> URL:
    """`path` under a base URL, which may already end in it."""
    try:
        url = addresses.parse(base.strip())
    except Rejection as problem:
        raise UsageError(f"{setting} cannot be used. {problem}") from None
    return url.with_path(url.path.rstrip("/").removesuffix(path.rstrip("/")) + path)


def last_page() -> Page:
    return {"hits": [], "cursor": None}


def line(value: Any) -> str:
    """A result's text on one line. Empty for anything else."""
    return " ".join(value.split())[:MAX_TEXT] if isinstance(value, str) else ""


def web_hit(
    name: str, url: str, *, title: str, source: str, licence: str, attribution: str, version: Any = None
) -> Hit:
    return {
        "id": name,
        "version": digest(url, version),
        "title": title,
        "source": source or url,
        "licence": licence or None,
        "attribution": attribution or None,
        "url": url,
    }
