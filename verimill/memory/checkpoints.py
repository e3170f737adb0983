"""LangGraph checkpoints of the inputs that stopped half way."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

FILE = "checkpoints.db"


@asynccontextmanager
async def checkpoints(run: Path) -> AsyncIterator[tuple[AsyncSqliteSaver, set[str]]]:
    """The saver, and the threads that it holds. The file is only a short cut, and goes once it is empty."""
    path = run / FILE
    if not await asyncio.to_thread(_is_sound, path):
        for part in run.glob(f"{FILE}*"):  # noqa: ASYNC240
            part.unlink()
    async with AsyncSqliteSaver.from_conn_string(str(path)) as saver:
        await saver.setup()
        await saver.conn.execute("pragma synchronous = normal")
        # A kill can leave a subgraph's checkpoint without its parent's; only the parent's can be resumed.
        threads = "select distinct thread_id from checkpoints where checkpoint_ns = ''"
        yield saver, {thread for (thread,) in await saver.conn.execute_fetchall(threads)}
        empty = not await saver.conn.execute_fetchall(f"{threads} limit 1")
    if empty:
        path.unlink()


def _is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as db:
            return db.execute("pragma quick_check").fetchone() == ("ok",)
    except sqlite3.DatabaseError:
        return False
