"""Facts: numbers that the instruments read from a figure, and that a solver then read too."""

import asyncio
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from verimill.errors import Rejection
from verimill.models.model import Model
from verimill.nodes.bench import Bench
from verimill.nodes.verify import prompts
from verimill.nodes.verify.state import Record
from verimill.tools.algebra import Composition
from verimill.tools.answers import as_number
from verimill.tools.figures.figure import Figure, Reading, Series
from verimill.tools.pictures import Picture
from verimill.tools.views import excerpt, isolated

Cell = tuple[str, str]
"""A series' name and a row's."""

View = tuple[str, str, Callable[..., Picture] | None, tuple[Any, ...]]
"""A name, a prompt, and the function and boxes that draw it."""

MAX_FACTS = 60
EXCERPT_ROWS = 7
MAX_ISOLATED = 16  # Each isolated bar is one more image to encode.
KINDS = {"table": "table", "heatmap": "heat map", "bar": "bar chart", "pie": "pie chart"}


def number(value: Decimal) -> int | float:
    return int(value) if value == value.to_integral_value() else float(value)


def program_of(composition: Composition) -> Record:
    facts = [
        {"label": fact.label, "value": number(fact.value), "series": fact.series, "row": fact.row}
        for fact in composition.facts
    ]
    parts = {"source": composition.program, "answer": composition.answer, "reasoning": composition.reasoning}
    return parts | {"facts": facts}


async def confirm(
    bench: Bench, picture: Picture, figure: Figure, wanted: Collection[Cell] | None = None
) -> dict[Cell, Record]:
    """Have the solver read each number without being told it. Its calls are the same whoever asks."""
    solver = await bench.hub.model("solver")
    cells = [(series, reading) for series in figure.series for reading in series.readings][:MAX_FACTS]
    if solver.small:
        cells = [cell for cell in cells if wanted is None or (cell[0].name, cell[1].label) in wanted]
        reads = await asyncio.gather(*(_read_one(bench, solver, picture, figure, *cell) for cell in cells))
    else:
        branches = await asyncio.gather(
            *(_read_all(bench, solver, picture, figure, cells, b) for b in (0, 1))
        )
        reads = [list(both) for both in zip(*branches, strict=True)]
    enough = any if solver.small else all
    return {
        (series.name, reading.label): {
            "value": number(reading.value),
            "instruments": list(reading.channels),
            "solvers": tries,
            "confirmed": enough(read["agrees"] for read in tries),
        }
        for (series, reading), tries in zip(cells, reads, strict=True)
    }


async def confirm_program(bench: Bench, image: str, program: Record) -> list[Record]:
    """What the instruments and the solver read for each of the program's facts."""
    picture = await bench.eyes.open(image)
    figure = (await bench.eyes.look(picture)).figure
    wanted = {(fact["series"], fact["row"]): fact for fact in program["facts"]}
    read = await confirm(bench, picture, figure, wanted) if figure else {}
    unread: Record = {"value": None, "instruments": [], "solvers": [], "confirmed": False}
    return [{"label": fact["label"], **read.get(cell, unread)} for cell, fact in wanted.items()]


def confirmed_only(figure: Figure, facts: dict[Cell, Record]) -> Figure:
    """A series that lost a reading is no longer complete, nor a figure that lost a series."""
    kept = []
    for series in figure.series:
        readings = tuple(r for r in series.readings if facts.get((series.name, r.label), {}).get("confirmed"))
        if readings:
            whole = series.complete and len(readings) == len(series.readings)
            kept.append(replace(series, readings=readings, complete=whole))
    return replace(figure, series=tuple(kept), complete=figure.complete and len(kept) == len(figure.series))


def _read(reading: Reading, said: str, **more: Any) -> Record:
    return {"said": said, "agrees": as_number(said) == reading.value, **more}


async def _read_one(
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
        printed = [other for other in series.readings if "ocr" in other.channels]
        start = printed.index(reading) // EXCERPT_ROWS * EXCERPT_ROWS
        rows = tuple((other.label_box, other.box) for other in printed[start : start + EXCERPT_ROWS])
        if reading.label.isascii():
            yield "excerpt", asking, excerpt, rows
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


async def _read_all(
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
