"""Answering a plain question about a table or chart by measurement, with no model."""

import asyncio

from verimill.nodes.bench import Bench
from verimill.nodes.records import Record
from verimill.nodes.verify.facts import program_of
from verimill.nodes.verify.state import Task
from verimill.nodes.verify.tasks import option_with_text
from verimill.tools.algebra import interpret


async def measure(bench: Bench, task: Task) -> Record | None:
    """The program that answers the question, if every word of it is understood and one option fits."""
    if len(task["images"]) != 1:
        return None
    figure = (await bench.eyes.look(await bench.eyes.open(task["images"][0]))).figure
    if figure is None:
        return None
    found = await asyncio.to_thread(interpret, task["stem"], figure, tuple(task["options"]))
    return program_of(found) if found and as_answer(task, found.answer) else None


def as_answer(task: Task, result: str) -> str | None:
    """A program's result is never an option's letter: a bar may well be called `B`."""
    return option_with_text(task, result) if task["options"] else result
