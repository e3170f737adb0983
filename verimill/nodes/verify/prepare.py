"""The first step: check the row before any model is called."""

from verimill.errors import Rejection
from verimill.nodes.bench import Bench
from verimill.nodes.step import Update, rejected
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
    if (await bench.hub.model("solver")).small:
        # It can read numbers but not compute with them, so a program does that wherever one can.
        task["program"] = await measure(bench, task)
    return fresh | {"rejection": None}
