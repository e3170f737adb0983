"""Facts: numbers that the instruments read from a figure, and that a solver then read too."""

import asyncio
from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal

from verimill.nodes.bench import Bench
from verimill.nodes.records import Record
from verimill.nodes.step import together
from verimill.nodes.verify.readers import other_spelling, read_all, read_one
from verimill.tools.algebra import Composition
from verimill.tools.figures.figure import Figure
from verimill.tools.pictures import Picture

Cell = tuple[str, str]
"""A series' name and a row's."""

MAX_FACTS = 60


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
    doubts: dict[str, Record | None] = {}
    if solver.small:
        cells = [cell for cell in cells if wanted is None or (cell[0].name, cell[1].label) in wanted]
        labels = list(dict.fromkeys(reading.label for _, reading in cells))
        reads, spellings = await asyncio.gather(
            asyncio.gather(*(read_one(bench, solver, picture, figure, *cell) for cell in cells)),
            asyncio.gather(*(other_spelling(bench, solver, picture, figure, label) for label in labels)),
        )
        doubts = dict(zip(labels, spellings, strict=True))
    else:
        branches = await together(read_all(bench, solver, picture, figure, cells, b) for b in (0, 1))
        reads = [list(both) for both in zip(*branches, strict=True)]
    enough = any if solver.small else all
    return {
        (series.name, reading.label): {
            "value": number(reading.value),
            "instruments": list(reading.channels),
            "solvers": tries,
            "confirmed": enough(read["agrees"] for read in tries) and not doubts.get(reading.label),
            **({"name_read_as": doubts[reading.label]} if doubts.get(reading.label) else {}),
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
