"""The first step: check the row before any model is called."""

from verimill.errors import Rejection
from verimill.nodes.bench import Bench
from verimill.nodes.step import Update, rejected
from verimill.nodes.verify.facts import confirm_program
from verimill.nodes.verify.measure import measure
from verimill.nodes.verify.state import State
from verimill.nodes.verify.tasks import check_task, make_task


async def prepare(state: State, bench: Bench) -> Update:
    task, given = make_task(state), state.get("answer")
    fresh: Update = {"task": task, "given": None if given is None else str(given), "claim": None, "trace": {}}
    try:
        check_task(task, need_question=True)
        await bench.pictures(task["images"])
    except Rejection as rejection:
        return fresh | {"rejection": rejected(rejection)}
    # A small model can read numbers but not compute with them, so a program does that wherever one can.
    # Where it cannot read them either, it answers directly, and the program's result is held against that.
    if (await bench.hub.model("solver")).small and (program := await measure(bench, task)):
        facts = await confirm_program(bench, task["images"][0], program)
        task["program"] = program if all(fact["confirmed"] for fact in facts) else None
    return fresh | {"rejection": None}
