"""Facts: numbers that the instruments read from a figure, and that a solver then read too."""

import asyncio
from collections.abc import Collection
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
from verimill.tools.views import reframed

Cell = tuple[str, str]
"""A series' name and a row's."""

MAX_FACTS = 60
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
    """The whole image first; another view only where that reading differs."""
    template = prompts.READ_CELL if series.name else prompts.READ_VALUE
    prompt = template.format(series=series.name, row=reading.label)
    reads: list[Record] = []
    for name in ("whole", "reframed"):
        view = picture if name == "whole" else await bench.eyes.view(reframed, picture)
        try:
            reply = await solver.text(prompt, [view], max_tokens=len(str(reading.value)) + 12)
            reads.append(_read(reading, reply.value, view=name, call=reply.call))
        except Rejection as rejection:
            reads.append(_read(reading, "", view=name, **rejection.trace))
        if reads[-1]["agrees"]:
            break
    return reads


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
    names = (
        f"{reading.label} ({series.name})" if series.name else reading.label for series, reading in asked
    )
    items = "\n".join(f"{place}. {name}" for place, name in enumerate(names, 1))
    prompt = prompts.READ_VALUES[branch].format(kind=KINDS[figure.kind], items=items)
    result = await solver.structured(
        prompts.Values, prompt, [picture], max_tokens=bench.settings.verify.max_tokens
    )
    said = {value.number: value.value for value in result.value.values}
    reads = [_read(cell[1], said.get(place, ""), call=result.call) for place, cell in enumerate(asked, 1)]
    return reads[::-1] if branch else reads
