"""The graph's way in: check the row before any model is called, then hypothesise."""

from langgraph.constants import END

from verimill.errors import Rejection
from verimill.nodes.bench import Bench
from verimill.nodes.step import Update, rejected
from verimill.nodes.verify.facts import confirm_program
from verimill.nodes.verify.hypothesise import hypothesise
from verimill.nodes.verify.materialise import materialise
from verimill.nodes.verify.measure import measure
from verimill.nodes.verify.state import State, Work
from verimill.nodes.verify.tasks import check_task, make_task


async def begin(state: State, bench: Bench) -> Update:
    """The `hypothesise` node. A node of its own for `prepare` would cost a twentieth of the client's CPU."""
    if state.get("revised"):
        return await hypothesise(state, bench)
    fresh = await prepare(state, bench)
    if fresh["rejection"]:
        return await materialise(fresh, bench) | {"next": END}
    try:
        return {**fresh, **await hypothesise(fresh, bench)}
    except Rejection as rejection:
        return {**fresh, "rejection": rejected(rejection)}


async def prepare(state: State, bench: Bench) -> Work:
    task, given = make_task(state), state.get("answer")
    fresh: Work = {"task": task, "given": None if given is None else str(given), "claim": None, "trace": {}}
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
