"""The first step: a clip is decoded once, for all roles and dimensions."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from verimill.errors import Rejection, UsageError
from verimill.nodes.bench import Bench
from verimill.nodes.caption import camera
from verimill.nodes.caption.lessons import opening
from verimill.nodes.caption.state import Footage, State, Task, View
from verimill.nodes.experience import recall
from verimill.nodes.step import Update, rejected
from verimill.settings.principles import load_principles
from verimill.tools.computing import in_thread

if TYPE_CHECKING:
    from verimill.tools.video.sampling import Clip, Frame


async def sample(state: State, bench: Bench) -> Update:
    if not isinstance(state.get("video"), str | Path) or not state["video"]:
        raise UsageError('`caption` needs the path of a clip: {"video": "clip.mp4"}.')
    settings, video, asked = bench.settings.caption, str(state["video"]), state.get("dimensions")
    rubric = await asyncio.to_thread(load_principles, settings.principles)
    dimensions = rubric.choose((asked.split(",") if isinstance(asked, str) else asked) or settings.dimensions)
    name = Path(video).name if state.get("id") is None else str(state["id"])
    try:
        footage = await film(bench, video)
    except Rejection as fault:
        row: dict[str, object] = {"id": name, "video": video, "dimension": None, "frames": []}
        return {
            "tasks": [],
            "rows": None,
            "rejected": [row | rejected(fault)],
        }
    library, rules = await recall("caption"), rubric.model_dump(mode="json")
    tasks = [
        Task(
            id=name,
            video=video,
            footage=footage,
            dimension=dimension,
            rubric=rules,
            opening=opening(library, dimension, rubric.dimensions[dimension].prompt),
        )
        for dimension in dimensions
    ]
    return {"tasks": tasks, "rows": None, "rejected": []}


async def film(bench: Bench, video: str) -> Footage:
    """The frames that `caption` works on. Raises `Rejection` for a file that cannot be decoded."""
    clip, moves = await in_thread(_watch, bench.eyes.path(video), bench.settings.caption.frames)

    async def keep(frames: Sequence[Frame]) -> View:
        names = [await bench.eyes.keep(frame.picture) for frame in frames]
        return View(frames=names, times=[frame.time for frame in frames])

    return Footage(**await keep(clip.frames), spare=await keep(clip.spare), moves=moves, cuts=len(clip.cuts))


def _watch(path: Path, count: int) -> tuple[Clip, list[str]]:
    from verimill.tools.video import sampling

    clip = sampling.sample(path, count, spare=count)
    return clip, camera.movements((*clip.frames, *clip.spare))
