"""`eval math`: answer → grade, with the wording and the checker that training uses."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from verimill.errors import Rejection
from verimill.evaluating import task
from verimill.evaluating.task import AGAINST, MODEL, Metric, Output, Plan, Task
from verimill.exporting.wording import Wording, word
from verimill.memory.marks import distrust, mark_reader
from verimill.memory.store import FILE, Store
from verimill.nodes.bench import Bench
from verimill.nodes.context import Context
from verimill.nodes.step import Update
from verimill.nodes.verify.prompts import BRIEFLY, BY_LETTER
from verimill.nodes.verify.tasks import check_task, lettered, make_task
from verimill.reading.items import Item
from verimill.reading.seeds import read_seeds
from verimill.reporting.reasons import explain
from verimill.settings import Role, Settings
from verimill.tools.answers import answers_match, final_answer
from verimill.tools.answers.gold import gold_answer

ROLES: dict[str, Role] = {MODEL: "solver", AGAINST: "rival"}


class State(task.State, total=False):
    images: list[str]
    question: str
    choices: Any
    answer: str
    prompt: str


def plan(source: Path, context: Context) -> Plan:
    roles = task.roles_of(context, "solver")
    here = [side for side, role in roles.items() if task.runs_here(context, role)]
    return Plan({side: task.name_of(context, role) for side, role in roles.items()}, tuple(here[:-1]))


def read(source: Path, settings: Settings) -> Iterator[Item]:
    unanswered = Rejection(
        "bad_record", "The row has no `answer`. If its column has another name, add --column."
    )
    doubts = _doubts(source)
    for item in read_seeds(source, settings, need_questions=True):
        problem = item.problem or doubts.get(item.id) or (None if item.fields.get("answer") else unanswered)
        yield replace(item, fields=item.fields | {"topic": item.topic}, problem=problem)


def _doubts(source: Path) -> dict[str, Rejection]:
    """By id, the rows of a run whose answers no export would train on. Its `accepted.jsonl` holds no marks."""
    run = source.parent if source.name == "accepted.jsonl" else source
    if not (run / FILE).is_file():
        return {}
    with Store(run) as store:
        mark_of = mark_reader(store)
        return {
            row["id"]: Rejection(reason, f"Its answer is no gold: {explain(reason)}.")
            for row in store.rows(accepted=True)
            if (reason := distrust(row, mark_of(row)))
        }


async def answer(state: State, bench: Bench) -> Update:
    check_task(make_task(state), need_question=True)
    wording, pictures = word(dict(state)), await bench.pictures(state["images"])
    prompt = _briefly(wording) if bench.settings.eval.short_answers else wording.prompt
    limit = await task.token_limit(bench, ROLES.values())

    async def ask(side: str) -> Output:
        call, reply = await (await bench.hub.model(ROLES[side])).once(prompt, pictures, max_tokens=limit)
        return {"reply": reply.text, "faults": ["truncated"] if reply.truncated else [], "call": call}

    return {"prompt": prompt} | await task.each_side(state, ask)


async def grade(state: State, bench: Bench) -> Update:
    wording = word(dict(state))
    return await task.each_side(
        state, lambda side: asyncio.to_thread(_graded, state["outputs"][side], wording)
    )


def _briefly(wording: Wording) -> str:
    template = BY_LETTER[0] if wording.choices else BRIEFLY[0]
    return template.format(question=wording.question, options=lettered(wording.choices))


def _graded(output: Output, wording: Wording) -> Output:
    if output["faults"]:
        return output | {"answer": None, "correct": False}
    gold = gold_answer(wording.answer, wording.choices, wording.question)
    correct = answers_match(gold, output["reply"], wording.choices, wording.question)
    found = final_answer(output["reply"], wording.choices, wording.question)
    return output | {
        "answer": found,
        "correct": correct,
        "faults": [] if correct or found else ["unreadable"],
    }


builder = task.build(State, answer, grade)

TASK = Task(
    plan,
    read,
    sections=("eval",),
    role="solver",
    metrics=(Metric("accuracy", lambda output: (output["correct"], 1)),),
    unit="images",
    units=lambda row: row["images"],
)
