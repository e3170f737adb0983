"""An embedded model on every node of a cluster, or on every GPU, as one back end."""

import asyncio
import os
import shutil
from pathlib import Path
from typing import Any

from ray import kill
from ray.exceptions import RayError

from verimill.errors import Unavailable
from verimill.models.backend import Reply, Request
from verimill.models.embedded import EmbeddedBackend
from verimill.running.cluster.connection import nodes, start_on
from verimill.running.cluster.parcels import Parcel, pack, unpack
from verimill.running.cluster.roster import Roster
from verimill.running.outcomes import Outcome, caught, unwrapped
from verimill.settings.model import ModelSettings
from verimill.settings.tuned import is_tuned

SLACK = 16  # Requests on the same images go to the same copy, unless it has this many more than another.
GPU_SHARE = 0.25  # So that several roles' models fit beside each other.
PLACING_SECONDS = 120


class Copy:
    """A Ray actor."""

    async def start(self, settings: ModelSettings, threads: int, weights: Parcel) -> Outcome:
        os.environ["OMP_NUM_THREADS"] = str(threads)
        folder = unpack(self, weights)
        if weights:
            settings = settings.model_copy(update={"name": str(folder)})
        self._backend = EmbeddedBackend(settings)
        _, error = await caught(self._backend.start())
        shutil.rmtree(folder, ignore_errors=True)  # Now, since the actor ends by being killed.
        return self._backend.name, error

    async def complete(self, request: Request) -> Outcome:
        return await caught(self._backend.complete(request))


class ClusterBackend:
    def __init__(self, settings: ModelSettings) -> None:
        self.settings, self.name = settings, EmbeddedBackend(settings).name
        self._copies = Roster()
        self._starting = asyncio.Lock()

    async def start(self) -> None:
        async with self._starting:
            if self._copies.load:
                return
            found, weights = await asyncio.gather(asyncio.to_thread(nodes), asyncio.to_thread(self._weights))
            gpus = [node for node in found for _ in range(int(node["Resources"].get("GPU", 0)))]
            await asyncio.gather(
                *(self._start_on(node, GPU_SHARE * bool(gpus), weights) for node in gpus or found)
            )
            if not self._copies.load:
                raise Unavailable(f"No Ray node had room for {self.settings.name}, or could load it.")

    async def _start_on(self, node: dict[str, Any], gpus: float, weights: Parcel) -> None:
        copy = start_on(node["NodeID"], Copy, num_cpus=0, num_gpus=gpus)
        try:
            await asyncio.wait_for(copy.__ray_ready__.remote(), PLACING_SECONDS)
            self.name = unwrapped(
                await copy.start.remote(self.settings, int(node["Resources"]["CPU"]), weights)
            )
            self._copies.add(copy)
        except RayError, TimeoutError:
            kill(copy)

    def _weights(self) -> Parcel:
        folder = Path(self.settings.name)
        return pack(folder, [path.name for path in folder.iterdir()]) if is_tuned(self.settings.name) else {}

    async def complete(self, request: Request) -> Reply:
        for _ in range(len(self._copies.load) + 2):
            await self.start()
            with self._copies.lend(request.images[0].digest if request.images else None, SLACK) as copy:
                try:
                    return unwrapped(await copy.complete.remote(request))
                except RayError:
                    self._drop(copy)
        raise Unavailable(f"Every copy of {self.name} that was given this request died.")

    async def close(self) -> None:
        for copy in list(self._copies.load):
            self._drop(copy)

    def _drop(self, copy: Any) -> None:
        self._copies.drop(copy)
        kill(copy)
