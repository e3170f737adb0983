"""How many requests a server is given at once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

MIN_GROWTH = 0.05
"""Places gained a success. One place a round trip alone would take too long to regain hundreds."""


class Limiter:
    """A semaphore that halves when the server is overloaded, and grows back as requests succeed."""

    def __init__(self, ceiling: int) -> None:
        self.limit = float(ceiling)
        self._ceiling = ceiling
        self._places = asyncio.Semaphore(ceiling)
        self._issued = ceiling  # Places free or in use. Those above the limit are retired as they come up.
        self._cuts = 0

    @asynccontextmanager
    async def place(self) -> AsyncIterator[int]:
        """Wait for a turn. Yields a ticket for `shrink`."""
        await self._places.acquire()
        while self._issued > self.limit:
            self._issued -= 1
            await self._places.acquire()
        try:
            yield self._cuts
        finally:
            self._places.release()

    def shrink(self, ticket: int) -> None:
        """Halve the limit, once for all the requests that were sent under the same limit."""
        if ticket == self._cuts:
            self._cuts += 1
            self.limit = max(1.0, self.limit / 2)

    def grow(self) -> None:
        self.limit = min(self._ceiling, self.limit + max(1 / self.limit, MIN_GROWTH))
        if self._issued + 1 <= self.limit:
            self._issued += 1
            self._places.release()
