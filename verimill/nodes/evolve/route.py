"""The route: a seed's family, answer type, useful tools and a sketch of its visual evidence."""

from langgraph.types import Overwrite

from verimill.errors import Rejection
from verimill.nodes.bench import Bench
from verimill.nodes.evolve import prompts
from verimill.nodes.evolve.rows import seed_row
from verimill.nodes.evolve.state import Parent, State
from verimill.nodes.records import Record
from verimill.nodes.step import Update, rejected
from verimill.nodes.verify.state import Task
from verimill.nodes.verify.tasks import check_task, make_task, posed
from verimill.tools.figures.figure import KINDS


async def route(state: State, bench: Bench) -> Update:
    seed = make_task({**state, "id": state.get("id") or "seed"})
    fresh = {"seed": seed, "round": 1, "asked": [], "accepted": None, "verdicts": None}
    try:
        check_task(seed, need_question=False)
        await bench.pictures(seed["images"])
        operators = [*(bench.settings.evolve.operators or ())]
        if not operators:
            operators = ["compose"] if (await bench.hub.model("writer")).small else ["rewrite", "compose"]
        found = await (_ask if "rewrite" in operators else _measure)(bench, seed)
    except Rejection as rejection:
        return fresh | {"parents": [], "rejected": Overwrite([seed_row(seed, rejected(rejection))])}
    parent = Parent(id=str(seed["id"]), question=posed(seed), program=None)
    return fresh | {"route": found, "operators": operators, "parents": [parent], "rejected": None}


async def _ask(bench: Bench, seed: Task) -> Record:
    writer, pictures = await bench.hub.model("writer"), await bench.pictures(seed["images"])
    prompt = prompts.ROUTE.format(question=posed(seed) or prompts.NO_SEED)
    result = await writer.structured(
        prompts.Route, prompt, pictures, max_tokens=bench.settings.verify.max_tokens
    )
    return result.value.model_dump() | {"call": result.call}


async def _measure(bench: Bench, seed: Task) -> Record:
    """Composing needs a figure that the instruments can read, and that settles the route with no call."""
    if len(seed["images"]) > 1:
        raise Rejection(
            "no_facts", "Questions are composed from one image only; rewriting needs a larger model."
        )
    figure = (await bench.eyes.look(await bench.eyes.open(seed["images"][0]))).figure
    if figure is None:
        raise Rejection("no_facts", "OCR and pixels found no table, bar chart, pie or heat map to read.")
    readings = [reading for series in figure.series for reading in series.readings]
    return {
        "family": "tables" if figure.kind == "table" else "charts",
        "answer_type": "number",
        "tools": [*sorted({channel for reading in readings for channel in reading.channels}), "python"],
        "evidence": f"A {KINDS[figure.kind]} with {len(readings)} values in {len(figure.series)} series.",
    }
