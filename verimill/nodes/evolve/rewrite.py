"""Rewriting operators: a capable model writes the harder questions."""

import asyncio
import re

from verimill.errors import Rejection
from verimill.nodes.bench import Bench
from verimill.nodes.evolve import prompts
from verimill.nodes.evolve.operators import choose_operators
from verimill.nodes.evolve.rows import child_id, seed_row
from verimill.nodes.evolve.state import Candidate, Parent, State
from verimill.nodes.step import Update, rejected
from verimill.nodes.verify.tasks import make_task
from verimill.tools.digests import digest


async def rewrite(state: State, bench: Bench) -> Update:
    parents = state["parents"] if "rewrite" in state["operators"] else []
    results = await asyncio.gather(*(_rewrite(state, bench, parent) for parent in parents))
    return {
        "rewritten": [candidate for result in results if isinstance(result, list) for candidate in result],
        "rejected": [result for result in results if isinstance(result, dict)],
    }


def signature(question: str) -> str:
    """A question without its case, spacing and closing punctuation."""
    return re.sub(r"\s+", "", question.casefold()).rstrip("?.？。")


async def _rewrite(state: State, bench: Bench, parent: Parent) -> list[Candidate] | dict[str, object]:
    """All of a parent's candidates come from one call. A bad reply becomes a rejected row."""
    seed, route, settings = state["seed"], state["route"], bench.settings
    pictures = await bench.pictures(seed["images"])
    turn = int(digest(parent["question"], pictures[0].digest, settings.seed), 16)
    operators = choose_operators(route["family"], settings.evolve.candidates, turn)
    prompt = prompts.REWRITE.format(
        count=len(operators),
        question=parent["question"] or prompts.NO_SEED,
        family=route["family"],
        evidence=route["evidence"],
        operators="\n".join(f"{place}. {method}" for place, (_, method) in enumerate(operators, 1)),
        language="the seed's language" if parent["question"] else "English",
    )
    writer = await bench.hub.model("writer")
    try:
        result = await writer.structured(
            prompts.Rewrites, prompt, pictures, max_tokens=settings.verify.max_tokens, temperature=0.7
        )
    except Rejection as rejection:
        return seed_row(seed, rejected(rejection)) | {"id": child_id(state, parent, "w")}
    return [
        Candidate(
            task=make_task(
                {
                    "id": child_id(state, parent, f"w{place}"),
                    "images": seed["images"],
                    "question": written.question,
                }
            ),
            parent=parent,
            operator=operator,
            draft=written.answer,
            signature=signature(written.question),
            call=result.call,
        )
        for place, ((operator, _), written) in enumerate(
            zip(operators, result.value.questions, strict=False), 1
        )
    ]
