"""Composing operators: confirmed facts, then a question built together with the program that answers it."""

import asyncio
from itertools import islice, zip_longest

from verimill.errors import Rejection
from verimill.nodes.bench import Bench
from verimill.nodes.evolve.difficulty import harder, steps
from verimill.nodes.evolve.language import script
from verimill.nodes.evolve.rows import child_id, seed_row
from verimill.nodes.evolve.state import Candidate, Parent, State
from verimill.nodes.step import Update, rejected
from verimill.nodes.verify.facts import confirm, confirmed_only, program_of
from verimill.nodes.verify.tasks import make_task
from verimill.settings import EvolveSettings
from verimill.tools import algebra
from verimill.tools.algebra.phrasing import Language
from verimill.tools.digests import digest
from verimill.tools.figures.figure import Figure

SEARCHED = 24  # Compositions of each depth among which a parent's closest relatives are sought.


async def compose(state: State, bench: Bench) -> Update:
    seed = state["seed"]
    parents = [parent for parent in state["parents"] if state["round"] == 1 or parent["program"]]
    if "compose" not in state["operators"] or len(seed["images"]) > 1 or not parents:
        return {"composed": []}
    picture = await bench.eyes.open(seed["images"][0])
    figure = (await bench.eyes.look(picture)).figure
    if figure is None:
        return {"composed": []}
    try:
        facts = await confirm(bench, picture, figure)
    except Rejection as rejection:
        return {"composed": [], "rejected": [seed_row(seed, rejected(rejection), "/c")]}
    confirmed = confirmed_only(figure, facts)
    chance = digest(picture.digest, seed["question"], bench.settings.seed)
    settings = bench.settings.evolve
    candidates = await asyncio.to_thread(_candidates, state, parents, figure, confirmed, chance, settings)
    if candidates or state["round"] > 1:
        return {"composed": candidates}
    agreed = sum(fact["confirmed"] for fact in facts.values())
    problem = {
        "reason": "no_facts" if agreed < len(facts) else "no_candidates",
        "detail": f"The solver confirmed {agreed} of {len(facts)} values, and they gave no harder question.",
        "facts": [{"series": series, "row": row, **fact} for (series, row), fact in facts.items()],
    }
    return {"composed": [], "rejected": [seed_row(seed, problem, "/c")]}


def _candidates(
    state: State,
    parents: list[Parent],
    figure: Figure,
    confirmed: Figure,
    chance: str,
    settings: EvolveSettings,
) -> list[Candidate]:
    seed, asked = state["seed"], set(state["asked"])
    language: Language = "zh" if script(seed["question"] or figure.title) == "CJK" else "en"
    count = max(1, settings.compositions // len(parents))
    candidates = []
    for parent in parents:
        before = steps(parent, figure)
        depths = sorted(depth for depth in set(settings.depths) if harder(depth, before))
        related = _deeper(confirmed, parent, depths, chance, language, count)
        for place, found in enumerate(islice((c for c in related if c.signature not in asked), count), 1):
            asked.add(found.signature)
            given = {
                "id": child_id(state, parent, f"c{place}"),
                "images": seed["images"],
                "question": found.question,
            }
            program = program_of(found) | {
                "depth": found.depth,
                "parent_depth": before,
                "operator": found.operator,
            }
            candidates.append(
                Candidate(
                    task=make_task(given, program),
                    parent=parent,
                    operator=found.operator,
                    draft=found.answer,
                    signature=found.signature,
                )
            )
    return candidates


def _deeper(
    figure: Figure, parent: Parent, depths: list[int], chance: str, language: Language, count: int
) -> list[algebra.Composition]:
    """A seed gets every depth in turn. An accepted question gets those that share most of its work."""
    streams = [
        islice(
            algebra.compose(figure, seed=digest(chance, parent["question"]), depth=depth, language=language),
            SEARCHED if parent["program"] else count,
        )
        for depth in depths
    ]
    found = [composition for row in zip_longest(*streams) for composition in row if composition]
    if program := parent["program"]:
        work = {fact["label"] for fact in program["facts"]} | set(program["operator"].split("+"))
        found.sort(
            key=lambda c: (c.depth, -len(work & {*(f.label for f in c.facts), *c.operator.split("+")}))
        )
    return found
