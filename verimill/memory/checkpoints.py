"""LangGraph checkpoints of the inputs that stopped half way."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver

FILE = "checkpoints.db"


class Checkpoints(BaseCheckpointSaver[int]):
    """Holds a thread's checkpoints in memory, and writes them only if the thread does not finish.

    The file is only a short cut, since every reply is stored anyway. It goes once it is empty.
    """

    def __init__(self, run: Path) -> None:
        super().__init__()
        self._path = run / FILE
        if not _is_sound(self._path):
            for part in run.glob(f"{FILE}*"):
                part.unlink()
        self._disk = SqliteSaver(sqlite3.connect(self._path))
        self._disk.setup()
        self._disk.conn.execute("pragma synchronous = normal")
        # A kill can leave a subgraph's checkpoint without its parent's; only the parent's can be resumed.
        threads = "select distinct thread_id from checkpoints where checkpoint_ns = ''"
        self._unfinished = {thread for (thread,) in self._disk.conn.execute(threads)}
        self._held: dict[str, list[Callable[[], object]]] = {}

    def __enter__(self) -> Checkpoints:
        return self

    def __exit__(self, *_: object) -> None:
        self._disk.conn.close()
        if not self._unfinished:
            self._path.unlink()

    def keep_only(self, prefix: str) -> None:
        for name in [name for name in self._unfinished if not name.startswith(prefix)]:
            self._forget(name)

    def _forget(self, name: str) -> None:
        self._unfinished.remove(name)
        self._disk.delete_thread(name)

    @contextmanager
    def thread(self, name: str) -> Iterator[bool]:
        """Around one invocation. Yields whether there is a checkpoint to go on from."""
        held = self._held[name] = []
        try:
            yield name in self._unfinished
        except BaseException:
            with suppress(sqlite3.OperationalError), self._disk.conn:
                for write in held:
                    write()
                    self._unfinished.add(name)
            raise
        else:
            if name in self._unfinished:
                self._forget(name)
        finally:
            del self._held[name]

    async def aget_tuple(self, config: Any) -> CheckpointTuple | None:
        on_disk = config["configurable"]["thread_id"] in self._unfinished
        return self._disk.get_tuple(config) if on_disk else None

    async def aput(self, config: Any, checkpoint: Any, metadata: Any, new_versions: Any) -> Any:
        self._hold(config, partial(self._disk.put, config, checkpoint, metadata, new_versions))
        place = {key: config["configurable"][key] for key in ("thread_id", "checkpoint_ns")}
        return {"configurable": place | {"checkpoint_id": checkpoint["id"]}}

    async def aput_writes(self, config: Any, writes: Any, task_id: str, task_path: str = "") -> None:
        self._hold(config, partial(self._disk.put_writes, config, writes, task_id, task_path))

    def _hold(self, config: Any, write: Callable[[], object]) -> None:
        self._held.get(config["configurable"]["thread_id"], []).append(write)


def _is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as db:
            return db.execute("pragma quick_check").fetchone() == ("ok",)
    except sqlite3.DatabaseError:
        return False
