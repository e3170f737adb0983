"""Caches of model replies, keyed by content."""

from collections import OrderedDict
from typing import Any

import orjson
from sqlite_utils import Database

from verimill.models.backend import Reply, Request
from verimill.models.meter import Usage


class StoredReplies:
    """The `calls` table of a run: the cache, the bill and the trace in one."""

    def __init__(self, db: Database) -> None:
        self.db = db

    def get(self, key: str) -> Reply | None:
        found = self.db.execute("select reply from calls where key = ?", [key]).fetchone()
        return Reply(**orjson.loads(found[0])) if found else None

    def put(self, key: str, role: str, model: str, request: Request, reply: Reply, cost: float) -> None:
        asked = {
            "prompt": request.prompt,
            "images": [picture.digest for picture in request.images],
            "options": request.options,
            "temperature": request.temperature,
            "max_tokens": request.max_tokens,
        }
        texts = [orjson.dumps(part).decode() for part in (asked, reply)]
        self.db.execute(
            "insert or replace into calls values (?, ?, ?, ?, ?, ?, ?, ?)",
            [key, role, model, reply.prompt_tokens, reply.completion_tokens, cost, *texts],
        )

    def discard(self, key: str) -> None:
        """It stays, as part of the bill and of a rejected row's trace."""

    def call(self, key: str) -> dict[str, Any] | None:
        """A call that a row's evidence names: its role, model, request and reply."""
        for call in self.db.query("select key, role, model, request, reply from calls where key = ?", [key]):
            return call | {part: orjson.loads(call[part]) for part in ("request", "reply")}
        return None

    def usage(self) -> Usage:
        calls, prompt, completion, cost = self.db.execute(
            "select count(*), total(prompt_tokens), total(completion_tokens), total(cost) from calls"
        ).fetchone()
        return Usage(calls, int(prompt), int(completion), cost)


class RecentReplies:
    """The latest replies, for a graph that is invoked without a run folder."""

    def __init__(self, size: int = 4096) -> None:
        self._size = size
        self._replies: OrderedDict[str, Reply] = OrderedDict()

    def get(self, key: str) -> Reply | None:
        return self._replies.get(key)

    def put(self, key: str, role: str, model: str, request: Request, reply: Reply, cost: float) -> None:
        self._replies[key] = reply
        if len(self._replies) > self._size:
            self._replies.popitem(last=False)

    def discard(self, key: str) -> None:
        """So that invoking the graph again asks again."""
        self._replies.pop(key, None)
