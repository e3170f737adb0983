"""The living workers, and which of them gets a task."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from verimill.errors import ModelDown
from verimill.tools.placing import place

ABSENCE_SECONDS = 120  # With no worker for this long, the run stops.


class Roster:
    def __init__(self) -> None:
        self.load: dict[Any, int] = {}
        """How many tasks each worker has."""
        self._changed, self._line, self._in_line = asyncio.Event(), asyncio.Lock(), 0
        self._fault: Exception | None = None

    def add(self, worker: Any) -> None:
        self.load[worker] = 0
        self._changed.set()

    def drop(self, worker: Any) -> None:
        self.load.pop(worker, None)
        self._changed.set()

    def fail(self, fault: Exception) -> None:
        """Every wait ends in this error."""
        self._fault = fault
        self._changed.set()

    async def wait_for_any(self) -> None:
        try:
            async with asyncio.timeout(ABSENCE_SECONDS):
                while not (self.load or self._fault):
                    await self._change()
        except TimeoutError:
            raise ModelDown(f"The Ray cluster has had no free core for {ABSENCE_SECONDS} s.") from None
        if self._fault:
            raise self._fault

    async def wait_for_a_free_one(self) -> None:
        """In order of arrival. While the line is long a worker also holds its next task, and so never pauses."""
        self._in_line += 1
        try:
            await self.wait_for_any()  # Before the line, so that all who wait give up together.
            async with self._line:
                while not self._has_room():
                    await self._change()
        finally:
            self._in_line -= 1
        await self.wait_for_any()

    @contextmanager
    def lend(self, key: str | None, slack: int) -> Iterator[Any]:
        """A worker for one task. There must be one."""
        worker = place(self.load, key, slack)
        self.load[worker] += 1
        try:
            yield worker
        finally:
            if worker in self.load:
                self.load[worker] -= 1
                self._changed.set()

    def _has_room(self) -> bool:
        return min(self.load.values(), default=0) < (2 if self._in_line > 2 * len(self.load) else 1)

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()
