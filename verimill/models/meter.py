"""The cap on calls in flight, the count of what they used, and the budget."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from verimill.errors import BudgetSpent


@dataclass
class Usage:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0.0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def add(self, other: Usage, sign: int = 1) -> None:
        self.calls += sign * other.calls
        self.prompt_tokens += sign * other.prompt_tokens
        self.completion_tokens += sign * other.completion_tokens
        self.cost += sign * other.cost


class Meter:
    """Near the budget, a call waits for those in flight, so that the budget is passed by about one call."""

    def __init__(self, concurrency: int, tokens: int | None = None, cost: float | None = None) -> None:
        self.used = Usage()
        self._tokens = math.inf if tokens is None else tokens
        self._cost = math.inf if cost is None else cost
        self._promised = Usage()
        self._slots = asyncio.Semaphore(concurrency)
        self._finished = asyncio.Event()
        self._halted: Exception | None = None

    def halt(self, error: Exception) -> None:
        """Let the calls in flight end, and give every other this error."""
        self._halted = error

    @asynccontextmanager
    async def call(self, at_most: Usage) -> AsyncIterator[None]:
        async with self._slots:
            while self._is_spent(self._promised):
                if not self._promised.calls:
                    raise BudgetSpent(
                        f"The budget is spent: {self.used.tokens:,} tokens, costing {self.used.cost:.2f}."
                    )
                self._finished.clear()
                await self._finished.wait()
            if self._halted:
                raise self._halted.with_traceback(None)
            self._promised.add(at_most)
            try:
                yield
            finally:
                self._promised.add(at_most, -1)
                self._finished.set()

    def _is_spent(self, promised: Usage) -> bool:
        return (
            self.used.tokens + promised.tokens >= self._tokens or self.used.cost + promised.cost >= self._cost
        )
