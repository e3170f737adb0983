"""What the runner needs to know about each graph."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from verimill.memory.experience import Lesson
from verimill.memory.store import Row
from verimill.reading.items import Item
from verimill.reading.seeds import read_seeds
from verimill.settings import Role, Settings


@dataclass(frozen=True)
class Job:
    """A graph that is invoked once for each input."""

    name: str
    sections: tuple[str, ...]
    """The sections of the settings that shape its data."""
    read: Callable[[Path, Settings], Iterator[Item]]
    rows: Callable[[dict[str, Any]], list[Row]]
    """From the graph's output to rows. A rejected row has a `reason`."""
    unread: Callable[[str, dict[str, Any]], Row]
    """The row of an input that never reached the graph, from its id and fields."""
    module: str = ""
    """Where its `builder` is, if not in `verimill.graphs`."""
    role: Role = "solver"
    """The role that does most of its work."""
    embedded_inputs: int = 4
    """Enough inputs at once to fill the embedded model's batches; more would only delay the first rows."""
    bookmarked: bool = True
    """`read` gives the same inputs for as long as the file is the same."""
    lessons: Callable[[Row], list[Lesson]] | None = None
    """What a row adds to the experience library."""
    read_after: Callable[[Path, Settings, int], Iterator[Item]] | None = None
    """`read` without so many of its first inputs, where that is quicker than dropping them."""

    @property
    def home(self) -> str:
        return self.module or f"verimill.graphs.{self.name}"


def _verified(output: dict[str, Any]) -> list[Row]:
    dropped = ("accepted", "reason", "detail") if output["accepted"] else ("accepted",)
    return [{key: value for key, value in output.items() if key not in dropped}]


def _unverified(name: str, fields: dict[str, Any]) -> Row:
    given = {"question": fields.get("question"), "given_answer": fields.get("answer")}
    return {"id": name, "images": [], **given, "label": None}


def _unevolved(name: str, fields: dict[str, Any]) -> Row:
    return {"id": name, "seed_id": name, "images": []}


def _uncaptioned(name: str, fields: dict[str, Any]) -> Row:
    return {"id": name, "video": None, "dimension": None, "frames": []}


def _both(output: dict[str, Any]) -> list[Row]:
    return [*output["accepted"], *output["rejected"]]


def _lazily(module: str, name: str) -> Callable[..., Any]:
    """A run of one graph loads nothing of the others."""
    return lambda *arguments: getattr(import_module(module), name)(*arguments)


_questions, _seeds = (partial(read_seeds, need_questions=needed) for needed in (True, False))

JOBS = {
    job.name: job
    for job in (
        Job("verify", ("verify",), _questions, _verified, _unverified, read_after=_questions),
        Job("evolve", ("verify", "evolve"), _seeds, _both, _unevolved, read_after=_seeds),
        Job(
            "caption",
            ("caption",),
            _lazily("verimill.reading.videos", "read_videos"),
            _both,
            _uncaptioned,
            role="captioner",
            lessons=_lazily("verimill.nodes.caption.lessons", "lessons_of"),
        ),
    )
}
