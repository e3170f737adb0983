"""The question gate: no duplicate, grounded, consistent, harder, and not answerable without the image."""

import asyncio

from verimill.errors import Rejection
from verimill.nodes.bench import Bench
from verimill.nodes.evolve import prompts
from verimill.nodes.evolve.difficulty import harder
from verimill.nodes.evolve.language import script
from verimill.nodes.evolve.rewrite import signature
from verimill.nodes.evolve.rows import candidate_row
from verimill.nodes.evolve.state import Candidate, State
from verimill.nodes.records import Record
from verimill.nodes.step import Update, rejected
from verimill.nodes.verify.consensus import agree
from verimill.nodes.verify.gate import check, first_failure
from verimill.nodes.verify.solvers import read_answer, solve_blind
from verimill.nodes.verify.state import Task
from verimill.nodes.verify.tasks import check_task
from verimill.tools.answers import answers_match


async def question_gate(state: State, bench: Bench) -> Update:
    """Checks run in order of cost, and a candidate that fails one meets no later one."""
    asked = [*state["asked"], signature(state["seed"]["stem"])]
    candidates: list[Candidate] = []
    for candidate in (*state["rewritten"], *state["composed"]):
        candidates.append(candidate | {"checks": _plain_checks(state, candidate, asked)})
        asked.append(candidate["signature"])
    rewritten = [c for c in _standing(candidates) if not c["task"]["program"]]
    siblings = ([c for c in rewritten if c["parent"] == parent] for parent in state["parents"])
    await asyncio.gather(*(_judge(bench, group) for group in siblings if group))
    await asyncio.gather(*(_run_blind(bench, candidate) for candidate in _standing(candidates)))
    failures = [(candidate, first_failure(candidate["checks"])) for candidate in candidates]
    return {
        "candidates": _standing(candidates),
        "asked": asked,
        "rejected": [candidate_row(state, candidate, failure) for candidate, failure in failures if failure],
    }


async def needs_image(bench: Bench, task: Task, answer: str | None) -> Record:
    """The blind run: a solver that is not shown the image must not arrive at this answer."""
    try:
        blind = await solve_blind(bench, await bench.hub.model("solver"), task, answer)
    except Rejection as rejection:
        return {"passed": False, **rejected(rejection)}
    said = blind["answer"]
    # The reward forgives rounding, so a guess that it would pay counts too.
    guessed = agree(task, said, answer) or bool(said and answer and answers_match(answer, said))
    detail = f"Without the image the solver {'gives' if guessed else 'does not give'} the answer."
    return check(not guessed, "answerable_blind", detail) | blind


def _standing(candidates: list[Candidate]) -> list[Candidate]:
    return [candidate for candidate in candidates if not first_failure(candidate["checks"])]


def _plain_checks(state: State, candidate: Candidate, asked: list[str]) -> Record:
    task, seed = candidate["task"], state["seed"]
    try:
        check_task(task, need_question=True)
    except Rejection as rejection:
        return {"consistent": check(False, "bad_reply", rejection.detail)}
    repeated = candidate["signature"] in asked
    checks = {
        "new": check(not repeated, "duplicate", f"It was {'already' if repeated else 'not yet'} asked.")
    }
    if seed["question"]:
        scripts = script(seed["stem"]), script(task["stem"])
        checks["language"] = check(
            scripts[0] == scripts[1], "wrong_language", "Seed: {}; question: {}.".format(*scripts)
        )
    if program := task["program"]:
        depth, before = program["depth"], program["parent_depth"]
        depths = f"It takes {depth} operations, against {'a bare image' if before is None else before}."
        checks |= {
            "grounded": check(True, "", f"It is built from {len(program['facts'])} confirmed facts."),
            "consistent": check(True, "", "It was built together with its program, with no ties."),
            "harder": check(harder(depth, before), "not_harder", depths),
        }
    return checks


async def _judge(bench: Bench, siblings: list[Candidate]) -> None:
    """One call for all of a parent's candidates. One that the reply leaves out does not pass."""
    prompt = prompts.JUDGE.format(
        question=siblings[0]["parent"]["question"] or prompts.NO_SEED,
        candidates="\n".join(f"{place}. {c['task']['question']}" for place, c in enumerate(siblings, 1)),
    )
    judge, pictures = await bench.hub.model("judge"), await bench.pictures(siblings[0]["task"]["images"])
    try:
        result = await judge.structured(
            prompts.Judgements, prompt, pictures, max_tokens=bench.settings.verify.max_tokens
        )
    except Rejection as rejection:
        for candidate in siblings:
            candidate["checks"]["grounded"] = {"passed": False, **rejected(rejection)}
        return
    for place, candidate in enumerate(siblings, 1):
        said = [judgement for judgement in result.value.judgements if judgement.number == place]
        if len(said) != 1:
            found = {"grounded": check(False, "bad_reply", f"The judge gave {len(said)} verdicts on it.")}
        else:
            found = {
                "grounded": check(said[0].grounded, "not_grounded", said[0].note),
                "consistent": check(said[0].consistent, "inconsistent", said[0].note),
                "harder": check(said[0].harder, "not_harder", said[0].note),
                "new": check(said[0].new, "duplicate", said[0].note),
                "language": check(said[0].same_language, "wrong_language", said[0].note),
            }
        candidate["checks"] |= {name: outcome | {"call": result.call} for name, outcome in found.items()}


async def _run_blind(bench: Bench, candidate: Candidate) -> None:
    task = candidate["task"]
    candidate["checks"]["needs_image"] = await needs_image(bench, task, read_answer(task, candidate["draft"]))
