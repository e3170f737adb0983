"""What the runner needs to know about each graph."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from verimill.memory.store import Row
from verimill.reading.items import Item
from verimill.reading.seeds import read_seeds


@dataclass(frozen=True)
class Job:
    name: str
    sections: tuple[str, ...]
    """The sections of the settings that shape its data."""
    read: Callable[[Path], Iterator[Item]]
    rows: Callable[[dict[str, Any]], list[Row]]
    """From the graph's output to rows. A rejected row has a `reason`."""
    unread: Callable[[str, dict[str, Any]], Row]
    """The row of an input that never reached the graph, from its id and fields."""

    @property
    def builder(self) -> Any:
        return import_module(f"verimill.graphs.{self.name}").builder


def _verified(output: dict[str, Any]) -> list[Row]:
    dropped = ("accepted", "reason", "detail") if output["accepted"] else ("accepted",)
    return [{key: value for key, value in output.items() if key not in dropped}]


def _unverified(name: str, fields: dict[str, Any]) -> Row:
    given = {"question": fields.get("question"), "given_answer": fields.get("answer")}
    return {"id": name, "images": [], **given, "label": None}


def _unevolved(name: str, fields: dict[str, Any]) -> Row:
    return {"id": name, "seed_id": name, "images": []}


def _evolved(output: dict[str, Any]) -> list[Row]:
    return [*output["accepted"], *output["rejected"]]


JOBS = {
    job.name: job
    for job in (
        Job("verify", ("verify",), partial(read_seeds, need_questions=True), _verified, _unverified),
        Job("evolve", ("verify", "evolve"), partial(read_seeds, need_questions=False), _evolved, _unevolved),
    )
}
