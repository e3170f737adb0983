"""One model's calls: started once, keyed by content, metered, and stored as they arrive."""

import asyncio
import sqlite3
from dataclasses import replace
from typing import Protocol
from weakref import WeakKeyDictionary

from verimill.errors import ModelDown, Unavailable
from verimill.models.backend import Backend, Reply, Request
from verimill.models.meter import Meter, Usage
from verimill.settings.model import PACING, ModelSettings
from verimill.tools.digests import digest
from verimill.tools.pictures import Picture

TOKENS_AN_IMAGE = 1000  # A guess, used only to hold calls back when the budget is nearly spent.


class ReplyCache(Protocol):
    def get(self, key: str) -> Reply | None: ...

    def put(self, key: str, role: str, model: str, request: Request, reply: Reply, cost: float) -> None: ...

    def discard(self, key: str) -> None:
        """This reply was of no use."""


class Caller:
    def __init__(self, backend: Backend, settings: ModelSettings, cache: ReplyCache, meter: Meter) -> None:
        self.backend, self.settings, self.cache, self.meter = backend, settings, cache, meter
        self._identity = digest(settings.model_dump(exclude={*PACING, "name", "small"}))
        self._starting: asyncio.Task[None] | None = None
        self._in_flight: dict[str, asyncio.Task[Reply]] = {}
        self._shrunk: WeakKeyDictionary[Picture, asyncio.Task[Picture]] = WeakKeyDictionary()

    async def name(self) -> str:
        if not self.backend.name:
            await self._start()
        return self.backend.name

    async def call(self, request: Request, role: str, draw: object) -> tuple[str, Reply]:
        """The reply and its key. Requests that differ only in `draw` get replies of their own."""
        key = digest(
            await self.name(),
            self._identity,
            [picture.digest for picture in request.images],
            request.prompt,
            request.schema,
            request.options,
            request.scored,
            request.temperature,
            request.max_tokens,
            draw,
        )
        if reply := self.cache.get(key):
            return key, reply
        if key not in self._in_flight:
            self._in_flight[key] = asyncio.create_task(self._fetch(key, role, request))
            self._in_flight[key].add_done_callback(lambda task: self._forget(key, task))
        # A reply is paid for even if its caller is cancelled, so the call goes on and is stored.
        return key, await asyncio.shield(self._in_flight[key])

    async def close(self, *, finish: bool) -> None:
        """With `finish`, first wait for the calls in flight."""
        tasks = [*self._in_flight.values(), *([self._starting] if self._starting else [])]
        for task in () if finish else tasks:
            task.cancel()
        try:
            await asyncio.gather(*tasks, return_exceptions=True)
        finally:
            await self.backend.close()

    def _forget(self, key: str, task: asyncio.Task[Reply]) -> None:
        del self._in_flight[key]
        if not task.cancelled():
            task.exception()  # Marks it as seen, for when every caller has gone.

    async def _start(self) -> None:
        if self._starting is None:
            self._starting = asyncio.create_task(self.backend.start())
        starting = self._starting
        try:
            await asyncio.shield(starting)
        except Exception as error:
            if self._starting is starting:
                self._starting = None
            if isinstance(error, Unavailable):
                raise ModelDown(str(error)) from error
            raise

    async def _fetch(self, key: str, role: str, request: Request) -> Reply:
        await self._start()
        images = tuple([await self._fit(picture) for picture in request.images])
        guess = len(request.prompt) // 3 + TOKENS_AN_IMAGE * len(images)
        async with self.meter.call(self._usage(guess, request.max_tokens)):
            reply = await self.backend.complete(replace(request, images=images, seed=int(key[:7], 16)))
            used = self._usage(reply.prompt_tokens, reply.completion_tokens)
            try:
                self.cache.put(key, role, self.backend.name, request, reply, used.cost)
            except sqlite3.OperationalError as error:
                self.meter.halt(error)  # The disk is full, so further replies would be paid for and lost.
                raise
            self.meter.used.add(used)
        return reply

    async def _fit(self, picture: Picture) -> Picture:
        """Shrunk once, for all the calls about it."""
        if max(picture.size) <= self.settings.max_side:
            return picture
        if picture not in self._shrunk:
            self._shrunk[picture] = asyncio.create_task(
                asyncio.to_thread(picture.fit, self.settings.max_side)
            )
        return await asyncio.shield(self._shrunk[picture])

    def _usage(self, prompt: int, completion: int) -> Usage:
        cost = (prompt * self.settings.prompt_price + completion * self.settings.completion_price) / 1e6
        return Usage(1, prompt, completion, cost)
