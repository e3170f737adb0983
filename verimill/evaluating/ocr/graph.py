"""`eval ocr`: draw, or fetch the saved images → read their text."""

import asyncio
from pathlib import Path
from typing import Any

import numpy as np

from verimill.errors import Rejection
from verimill.evaluating import task
from verimill.evaluating.ocr import reading
from verimill.evaluating.ocr.metrics import METRICS, count
from verimill.evaluating.task import Output, Plan, Task
from verimill.nodes.bench import Bench
from verimill.nodes.context import Context
from verimill.nodes.step import Update
from verimill.tools.computing import in_thread
from verimill.tools.diffusion import paint
from verimill.tools.digests import digest
from verimill.tools.pictures import Picture
from verimill.tools.textimages.lines import text_of
from verimill.tools.textimages.reader import read_lines

MIN_CONFIDENCE = 0.5  # PaddleOCR, with which TextScenesHQ is read, drops lines below this.


class State(task.State, total=False):
    text: str
    prompt: str
    saved: dict[str, dict[str, Any]]


def plan(source: Path, context: Context) -> Plan:
    names = reading.makers(source, context.resolved)
    pipelines = [side for side, name in names.items() if source.exists() and reading.is_pipeline(name)]
    return Plan(names, tuple(pipelines[:-1]))


async def draw(state: State, bench: Bench) -> Update:
    async def images(side: str) -> Output:
        saved = state["saved"][side]
        if "pipeline" in saved:
            seed = int(digest(bench.settings.seed, state["id"])[:15], 16)  # The same for both sides.
            return {
                "images": [await bench.work(_paint, state["prompt"], seed, *saved["pipeline"])],
                "faults": [],
            }
        kept = [await _keep(bench, file) for file, _ in saved["files"]]
        return {"images": kept or [None], "faults": ["corrupt"] * kept.count(None) if kept else ["missing"]}

    return await task.each_side(state, images)


async def recognise(state: State, bench: Bench) -> Update:
    async def scored(side: str) -> Output:
        output = state["outputs"][side]
        texts = [await bench.work(_read, name) if name else "" for name in output["images"]]
        return output | {"read": texts} | await asyncio.to_thread(count, state["text"], texts)

    return await task.each_side(state, scored)


async def _keep(bench: Bench, file: str) -> str | None:
    try:
        return await bench.eyes.keep(await asyncio.to_thread(Picture.open, file))
    except Rejection:
        return None


async def _paint(bench: Bench, prompt: str, seed: int, pipeline: str, _version: str) -> str:
    how, weights = bench.settings.generator, Path(pipeline, reading.LORA)
    lora = str(weights) if await asyncio.to_thread(weights.is_file) else None
    size = (how.side, how.side) if "side" in how.model_fields_set else None
    picture = await asyncio.to_thread(
        paint,
        prompt,
        seed,
        how.model if lora else pipeline,
        size=size,
        steps=how.steps,
        offload=how.offload,
        lora=lora,
    )
    return await bench.eyes.keep(picture)


async def _read(bench: Bench, name: str) -> str:
    picture = await bench.eyes.open(name)
    lines = await in_thread(lambda: read_lines(np.asarray(picture.image)))
    return " ".join(text_of(line for line in lines if line["confidence"] >= MIN_CONFIDENCE).split())


builder = task.build(State, draw, recognise)

TASK = Task(
    plan,
    reading.read,
    sections=("eval", "generator"),
    role="solver",
    metrics=METRICS,
    unit="asked texts",
    units=lambda row: [row["text"]],
)
