"""The embedded back end: a SmolVLM or Idefics3 model in this process, on the CPU or CUDA."""

import asyncio
import queue
import threading
from concurrent.futures import Future
from typing import TYPE_CHECKING

from verimill.errors import Rejection, Unavailable
from verimill.models.backend import Reply, Request
from verimill.settings.model import ModelSettings
from verimill.settings.tuned import true_name
from verimill.tools.extras import require

if TYPE_CHECKING:
    from verimill.models.embedded.engine import Engine

Job = tuple[Request, Future[Reply]]

GATHER_SECONDS = 0.01  # An idle engine waits this long for requests that were issued together.
PACKAGES = ("torch", "torchvision", "transformers", "llguidance", "num2words")


class EmbeddedBackend:
    """Feeds one engine thread, which takes in new requests between its steps."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.name = true_name(settings.name)
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._thread: threading.Thread | None = None

    async def start(self) -> None:
        loaded: Future[None] = Future()
        loaded.set_running_or_notify_cancel()
        self._thread = threading.Thread(
            target=self._serve, args=(loaded,), name="verimill-model", daemon=True
        )
        self._thread.start()
        await asyncio.wrap_future(loaded)

    async def complete(self, request: Request) -> Reply:
        reply: Future[Reply] = Future()
        self._jobs.put((request, reply))
        return await asyncio.wrap_future(reply)

    async def close(self) -> None:
        if self._thread and self._thread.is_alive():
            self._jobs.put(None)
            while self._thread.is_alive():  # noqa: ASYNC110 - at exit, no thread can be started to join it
                await asyncio.sleep(0.02)

    def _serve(self, loaded: Future[None]) -> None:
        try:
            engine = self._load()
        except Exception as error:
            loaded.set_exception(error)
            return
        loaded.set_result(None)
        while self._admit(engine):
            try:
                for future, reply in engine.step():
                    future.set_result(reply)
            except Exception as error:  # Out of memory, say. The callers must hear of it.
                for future in engine.abandon():
                    future.set_exception(Unavailable(f"{self.name} failed: {error!r}"))

    def _load(self) -> Engine[Future[Reply]]:
        require("embedded", *PACKAGES, remedy="Or name a server with --base-url.")
        from verimill.models.embedded.engine import Engine
        from verimill.models.embedded.network import Network

        return Engine(Network(self.settings))

    def _admit(self, engine: Engine[Future[Reply]]) -> bool:
        """Move waiting requests into the engine, blocking while it is idle. False once closed."""
        patience = 0.0 if engine.busy else None
        while engine.has_room:
            try:
                job = self._jobs.get(timeout=patience)
            except queue.Empty:
                break
            if job is None:
                return False
            patience = GATHER_SECONDS if patience is None else patience
            request, future = job
            if future.set_running_or_notify_cancel():
                try:
                    engine.add(request, future)
                except Rejection as error:
                    future.set_exception(error)
                except Exception as error:
                    future.set_exception(Unavailable(f"{self.name} failed: {error!r}"))
        return True
