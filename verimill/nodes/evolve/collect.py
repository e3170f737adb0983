"""The end of a round: rows from the verdicts, and the parents of the next round."""

from verimill.nodes.bench import Bench
from verimill.nodes.evolve.question_gate import needs_image
from verimill.nodes.evolve.rows import candidate_row, seed_row
from verimill.nodes.evolve.state import Parent, State
from verimill.nodes.step import Update
from verimill.nodes.verify.gate import first_failure


async def collect(state: State, bench: Bench) -> Update:
    verdicts = {verdict["id"]: verdict for verdict in state["verdicts"]}
    accepted, rejected, parents = [], [], []
    for candidate in state["candidates"]:
        task, checks = candidate["task"], candidate["checks"]
        verdict = verdicts[task["id"]]
        if verdict["accepted"] and verdict["answer"] != candidate["draft"]:
            # The blind run was compared with the writer's draft, and the verified answer is another.
            checks = checks | {"needs_image": await needs_image(bench, task, verdict["answer"])}
            verdict = verdict | (first_failure(checks) or {})
        row = candidate_row(state, candidate | {"checks": checks}, verdict)
        if verdict["reason"]:
            rejected.append(row)
        else:
            accepted.append(row)
            parents.append(Parent(id=row["id"], question=task["question"], program=task["program"]))
    if not (accepted or rejected or state["accepted"] or state["rejected"]):
        rejected.append(
            seed_row(state["seed"], {"reason": "no_candidates", "detail": "No question was written."})
        )
    more = state["round"] < bench.settings.evolve.rounds
    update = {"accepted": accepted, "rejected": rejected, "verdicts": None}
    return update | {"round": state["round"] + 1, "parents": parents if more else []}
