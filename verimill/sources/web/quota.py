"""A service's limits on calls a minute and a day. The count is kept in a file, so a resumed run goes on with it."""

import math
import time
from asyncio import sleep, to_thread
from dataclasses import dataclass
from pathlib import Path

import orjson

from verimill.errors import Unavailable
from verimill.tools.files import replacing

MINUTE, DAY = 60, 86_400


@dataclass(frozen=True)
class Quota:
    service: str
    file: Path
    a_minute: int
    a_day: int | None = None

    async def take(self) -> None:
        """Wait until a call is allowed, and count it. Raises `Unavailable` once the day's are used up."""
        now = time.time()
        window = DAY if self.a_day else MINUTE
        calls = [min(call, now) for call in await to_thread(self._load) if call > now - window]
        if self.a_day and len(calls) >= self.a_day:
            hours = math.ceil((calls[-self.a_day] + DAY - now) / 3600)
            raise Unavailable(
                f"{self.service} allows {self.a_day:,} searches a day, and they are used up. "
                f"Run again in {hours} h to go on."
            )
        if len(calls) >= self.a_minute:
            await sleep(max(0, calls[-self.a_minute] + MINUTE + 1 - now))
        await to_thread(self._save, [*calls, time.time()])

    def _load(self) -> list[float]:
        try:
            return orjson.loads(self.file.read_bytes())
        except FileNotFoundError, ValueError:
            return []

    def _save(self, calls: list[float]) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.file) as file:
            file.write(orjson.dumps(calls))
