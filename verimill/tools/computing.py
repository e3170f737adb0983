"""Threads for heavy work: one a core, so that it neither fills the memory nor holds up other blocking calls."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from verimill.tools.cores import threads


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads(16), "verimill-computing")


async def in_thread[T](compute: Callable[..., T], *arguments: Any) -> T:
    return await asyncio.get_running_loop().run_in_executor(_threads(), compute, *arguments)
