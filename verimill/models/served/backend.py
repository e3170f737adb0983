"""A model behind an OpenAI-compatible server."""

import asyncio
import re
from contextlib import suppress
from functools import partial
from typing import Any

from yarl import URL

from verimill.errors import Rejection, Unavailable, UsageError, VerimillError
from verimill.models.backend import Reply, Request
from verimill.models.served.address import api_roots, read_key
from verimill.models.served.client import Client
from verimill.models.served.failures import UnknownModel, WrongPath
from verimill.models.served.probe import checked_reply, probe
from verimill.models.served.replies import read_completion
from verimill.models.served.requests import Capabilities, request_body
from verimill.settings.model import ModelSettings

LIST_SECONDS = 20.0
PROBE_SECONDS = 60.0
"""Long enough to load a model. It is one long wait, since Ollama stops loading when the client hangs up."""
LOADING_POLL_SECONDS = 1.0
RESERVED_FIELDS = frozenset({"model", "messages", "n", "stream"})
LOADING = re.compile(r"loading model|model is (still |currently )?loading", re.I)
OUT_OF_TOKENS = "model output limit was reached"  # OpenAI's 400 when reasoning uses up the token cap.


class ServedBackend:
    """After `start`, `name` is the model in use and `capabilities` is what its server honours."""

    def __init__(self, settings: ModelSettings, concurrency: int, *, key: str | None = None) -> None:
        """`key` takes the place of the environment's."""
        if reserved := RESERVED_FIELDS & settings.extra_body.keys():
            raise UsageError(f"`extra_body` cannot set {', '.join(sorted(reserved))}. Take that out.")
        self.name = settings.name
        self.capabilities = Capabilities()
        self._settings = settings
        self._roots = api_roots(settings.base_url)
        self._chat = _below(self._roots[0], "chat/completions")
        self._connect = lambda: Client(
            self._chat, read_key(settings.api_key_env) if key is None else key, concurrency
        )
        self._client: Client | None = None

    async def start(self) -> None:
        await self.close()
        self._client = self._connect()
        try:
            for root in self._roots[:-1]:
                with suppress(WrongPath):
                    return await self._start_at(root)
            return await self._start_at(self._roots[-1])
        except BaseException:
            await self.close()
            raise

    async def check(self) -> None:
        """`start` if it has not started; otherwise see that the server answers, and leave other requests be."""
        if self._client is None:
            await self.start()
        else:
            await self._start_at(self._root)

    async def complete(self, request: Request) -> Reply:
        seconds, retries = self._settings.timeout, self._settings.retries
        return await checked_reply(
            lambda asked: self._ask(asked, self.capabilities, seconds, retries), request
        )

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    @property
    def _connected(self) -> Client:
        if self._client is None:
            raise Unavailable("The back end is not started.")
        return self._client

    async def _start_at(self, root: URL) -> None:
        self._root, self._chat = root, _below(root, "chat/completions")
        self.name = self._settings.name or await self._only_model(root)
        try:
            self.capabilities = await probe(self._ask_briefly)
        except UnknownModel as error:
            with suppress(VerimillError):
                error.args = (f"{error} It lists: {_listing(await self._models(root))}.",)
            raise

    async def _ask(self, request: Request, server: Capabilities, seconds: float, retries: int) -> Reply:
        body = request_body(request, self.name, server) | self._settings.extra_body
        read = partial(read_completion, request)
        try:
            return await self._connected.call(self._chat, body, read, seconds=seconds, retries=retries)
        except Rejection as rejection:
            if OUT_OF_TOKENS in rejection.detail:
                return Reply("", truncated=True, completion_tokens=request.max_tokens)
            raise

    async def _ask_briefly(self, request: Request, server: Capabilities) -> Reply:
        """One of the probe's requests: its retries, and any wait for the model to load, share a deadline."""
        timeout, retries = self._settings.timeout, self._settings.retries
        seconds = min(timeout, max(PROBE_SECONDS, timeout / 5))
        last = ""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    try:
                        return await self._ask(request, server, seconds, retries)
                    except Unavailable as error:
                        if not LOADING.search(last := str(error)):
                            raise
                    await asyncio.sleep(LOADING_POLL_SECONDS)
        raise Unavailable(
            f"{self._chat.origin()} gave no answer to a tiny request within {seconds:g} s. If it is loading "
            f"its model, run again when it is ready, or raise `timeout`. {last}".strip()
        )

    async def _models(self, root: URL) -> list[str]:
        seconds = min(self._settings.timeout, LIST_SECONDS)
        url, retries = _below(root, "models"), self._settings.retries
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                return await self._connected.call(url, None, _read_models, seconds=seconds, retries=retries)
        raise Unavailable(f"{root.origin()} did not list its models in time. Check it, then run again.")

    async def _only_model(self, root: URL) -> str:
        try:
            models = await self._models(root)
        except WrongPath, Rejection:
            remedy = "Check the base URL, or name the model with --model."
            raise WrongPath(f"{root.origin()} does not list its models. {remedy}") from None
        if len(models) != 1:
            raise UsageError(f"Name the model with --model. The server lists: {_listing(models)}.")
        return models[0]


def _below(root: URL, path: str) -> URL:
    return (root / path).with_query(root.query)


def _read_models(body: Any) -> list[str]:
    entries = body if isinstance(body, list) else body["data"] or []
    return sorted({str(entry["id"]) for entry in entries})


def _listing(models: list[str], most: int = 20) -> str:
    more = f" and {len(models) - most} more" if len(models) > most else ""
    return (", ".join(map(repr, models[:most])) or "none") + more
