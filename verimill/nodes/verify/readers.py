"""How a solver reads a figure's numbers: a small model one at a time, a capable one all at once."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from rapidfuzz import fuzz

from verimill.errors import Rejection
from verimill.models.model import Model
from verimill.nodes.bench import Bench
from verimill.nodes.records import Record
from verimill.nodes.verify import prompts
from verimill.tools.answers import as_number, same_answer
from verimill.tools.figures.figure import KINDS, Figure, Reading, Series
from verimill.tools.pictures import Box, Picture
from verimill.tools.views import excerpt, isolated

View = tuple[str, str, Callable[..., Picture] | None, tuple[Any, ...]]
"""A name, a prompt, and the function and boxes that draw it."""

EXCERPT_ROWS = 7
MAX_ISOLATED = 16  # Each isolated bar is one more image to encode.
SAME_NAME = 75  # Out of 100. A reply that is less like the name is about something else.


def _read(reading: Reading, said: str, **more: Any) -> Record:
    return {"said": said, "agrees": as_number(said) == reading.value, **more}


async def read_one(
    bench: Bench, solver: Model, picture: Picture, figure: Figure, series: Series, reading: Reading
) -> list[Record]:
    """One view after another, until the small model reads the same number."""
    reads: list[Record] = []
    for name, prompt, draw, boxes in _views(figure, series, reading):
        view = await bench.eyes.view(draw, picture, boxes) if draw else picture
        try:
            reply = await solver.text(prompt, [view], max_tokens=len(str(reading.value)) + 12)
            reads.append(_read(reading, reply.value, view=name, call=reply.call))
        except Rejection as rejection:
            reads.append(_read(reading, "", view=name, **rejection.trace))
        if reads[-1]["agrees"]:
            break
    return reads


def _views(figure: Figure, series: Series, reading: Reading) -> Iterator[View]:
    """A small model reads digits well, but in a crowded figure it picks the wrong ones. So it is shown less."""
    asking = prompts.READ_VALUE.format(row=reading.label)
    if "ocr" in reading.channels:
        if reading.label.isascii():
            yield "excerpt", asking, excerpt, _neighbours(series, reading)
        yield "one row", prompts.READ_ONLY_NUMBER, excerpt, ((reading.label_box, reading.box),)
        return
    yield (
        "whole",
        prompts.READ_BAR.format(series=series.name, row=reading.label) if series.name else asking,
        None,
        (),
    )
    others = tuple(bar.box for each in figure.series for bar in each.readings if bar is not reading)
    if len(others) < MAX_ISOLATED:
        yield "one bar", prompts.READ_ONLY_BAR, isolated, others


def _neighbours(series: Series, reading: Reading) -> tuple[tuple[Box, Box], ...]:
    """The names and numbers that share an excerpt with this one."""
    printed = [other for other in series.readings if "ocr" in other.channels]
    start = printed.index(reading) // EXCERPT_ROWS * EXCERPT_ROWS
    return tuple((other.label_box, other.box) for other in printed[start : start + EXCERPT_ROWS])


async def other_spelling(
    bench: Bench, solver: Model, picture: Picture, figure: Figure, label: str
) -> Record | None:
    """A small model's reading of a row's name, where it is almost OCR's but not quite. Questions quote names."""
    series, reading = next((s, r) for s in figure.series for r in s.readings if r.label == label)
    if "ocr" not in reading.channels or not any(map(str.isalpha, label)):
        return None
    view = await bench.eyes.view(excerpt, picture, _neighbours(series, reading))
    try:
        reply = await solver.text(prompts.READ_NAME.format(value=f"{reading.value:,}"), [view], max_tokens=24)
    except Rejection:
        return None
    said = _plain(reply.value)
    names = {_plain(other.label) for other in series.readings}
    # OCR can lose a thin letter, which is a large part of a name as short as `IT`.
    lost_letter = _plain(label) in (said[1:], said[:-1])
    if said in names or not (lost_letter or fuzz.ratio(said, _plain(label)) >= SAME_NAME):
        return None
    if said.startswith(_plain(label)) and same_answer(said, label):  # It says `June` where `Jun` is printed.
        return None
    return {"said": reply.value, "call": reply.call}


def _plain(name: str) -> str:
    return " ".join(re.findall(r"\w+", name.casefold()))


async def read_all(
    bench: Bench,
    solver: Model,
    picture: Picture,
    figure: Figure,
    cells: list[tuple[Series, Reading]],
    branch: int,
) -> list[Record]:
    """All values in one call; the second branch takes them in the opposite order."""
    asked = cells[::-1] if branch else cells
    names = (f"{reading.label}, {series.name}" if series.name else reading.label for series, reading in asked)
    items = "\n".join(f"{place}. {name}" for place, name in enumerate(names, 1))
    prompt = prompts.READ_VALUES[branch].format(kind=KINDS[figure.kind], items=items)
    result = await solver.structured(
        prompts.Values, prompt, [picture], max_tokens=bench.settings.verify.max_tokens
    )
    said = {value.number: value.value for value in result.value.values}
    reads = [_read(cell[1], said.get(place, ""), call=result.call) for place, cell in enumerate(asked, 1)]
    return reads[::-1] if branch else reads
