"""The rows that `evolve` yields."""

from verimill.nodes.evolve.state import Candidate, Parent, State
from verimill.nodes.records import Record
from verimill.nodes.verify.state import Task
from verimill.tools.digests import digest


def child_id(state: State, parent: Parent, step: str) -> str:
    """`seed/w1`, then `seed/w1.c2`: the last slash ends the seed's id, so no two seeds give the same id."""
    return f"{parent['id']}{'/' if state['round'] == 1 else '.'}{step}"


def seed_row(seed: Task, rejection: Record, suffix: str = "") -> Record:
    """For a seed, or one of its steps, that gave no candidate."""
    return {
        "id": f"{seed['id']}{suffix}",
        "seed_id": seed["id"],
        "images": seed["images"],
        "seed_question": seed["question"] or None,
        "reason": rejection["reason"],
        "detail": rejection["detail"],
        "evidence": {"rejection": rejection},
    }


def candidate_row(state: State, candidate: Candidate, verdict: Record) -> Record:
    """`verdict` is `verify`'s, or else just the `reason` and `detail` of the question gate."""
    task, program = candidate["task"], candidate["task"]["program"]
    rejected = bool(verdict["reason"])
    row = {
        "id": task["id"],
        "seed_id": state["seed"]["id"],
        "parent_id": candidate["parent"]["id"],
        "images": task["images"],
        "question": task["question"],
        "answer": None if rejected else verdict["answer"],
        "reasoning": None if rejected else verdict["reasoning"],
        "operator": candidate["operator"],
        "round": state["round"],
        "family": state["route"]["family"],
        "seed_question": state["seed"]["question"] or None,
        "pass_rate": verdict.get("pass_rate"),
    }
    if program:
        facts = [{"label": fact["label"], "value": fact["value"]} for fact in program["facts"]]
        row |= {"program": program["source"], "facts": facts, "depth": program["depth"]}
    if rejected:
        row |= {"reason": verdict["reason"], "detail": verdict["detail"]}
    else:
        row["fingerprint"] = digest(task["images"], candidate["signature"])
    written = (
        {"written": {"draft": candidate["draft"], "call": candidate["call"]}} if "call" in candidate else {}
    )
    evidence = {"route": state["route"], **written, "question_gate": candidate["checks"]}
    return row | {"evidence": evidence | verdict.get("evidence", {})}
