"""Solver branches, and the answer that most of them reach."""

from verimill.nodes.bench import Bench
from verimill.nodes.records import Record
from verimill.nodes.step import Update, together
from verimill.nodes.verify.consensus import beyond_chance, largest_group, probability_of
from verimill.nodes.verify.facts import confirm_program
from verimill.nodes.verify.measure import as_answer
from verimill.nodes.verify.solvers import solve
from verimill.nodes.verify.state import Task, Work


async def hypothesise(state: Work, bench: Bench) -> Update:
    task, trace = state["task"], state.get("trace", {})
    if task["program"]:
        return await _confirm_facts(task, task["program"], bench)
    solver = await bench.hub.model("solver")
    branches = range(bench.settings.verify.min_votes)
    hypotheses = await together(solve(bench, solver, task, b, _draw(trace)) for b in branches)
    update = _cluster(state, bench, hypotheses, solver.small)
    # A small model must find the answer likely in every branch, which a third one cannot change.
    split = not update["trace"]["agreed"] and len(hypotheses) < 3 and not solver.small
    return update | {"next": "break_tie"} if split else update


async def break_tie(state: Work, bench: Bench) -> Update:
    solver, trace = await bench.hub.model("solver"), state["trace"]
    third = await solve(bench, solver, state["task"], 2, _draw(trace))
    return _cluster(state, bench, [*trace["hypotheses"], third], solver.small)


def _draw(trace: Record) -> int:
    """A revised answer needs new votes, not the cached ones."""
    return int("decision" in trace)


def _cluster(state: Work, bench: Bench, hypotheses: list[Record], small: bool) -> Update:
    """The largest group of equivalent answers; after a revision, the group that has the revised one."""
    task, trace, settings = state["task"], state.get("trace", {}), bench.settings.verify
    group = largest_group(task, hypotheses, trace.get("decision", {}).get("answer"))
    agreed = len(group) >= settings.min_votes
    trace = trace | {"hypotheses": hypotheses, "votes": len(group), "agreed": agreed}
    if small and group:
        trace["probability"] = min(probability_of(task, h, group[0]["answer"]) for h in hypotheses)
        trace["confidence"] = beyond_chance(task, group[0]["answer"], trace["probability"])
        trace["confident"] = trace["confidence"] >= settings.min_confidence
    else:
        trace["confidence"] = len(group) / len(hypotheses)
    claim = None
    if group:
        seen = {(o["what"], o["value"]): o for h in group for o in h.get("observations", ())}
        claim = {
            "answer": group[0]["answer"],
            "reasoning": group[0]["reasoning"],
            "observations": [*seen.values()],
        }
        trace["agreeing"] = [h["answer"] for h in group]
    return {
        "claim": claim,
        "trace": trace,
        "next": "refute" if agreed and trace.get("confident", True) else "gate",
    }


async def _confirm_facts(task: Task, program: Record, bench: Bench) -> Update:
    """The solvers confirm the facts, and the program supplies the answer."""
    facts = await confirm_program(bench, task["images"][0], program)
    agreed = all(fact["confirmed"] for fact in facts)
    claim = {
        "answer": as_answer(task, program["answer"]),
        "reasoning": program["reasoning"],
        "observations": [],
    }
    trace = {"program": program["source"], "facts": facts, "agreed": agreed, "confidence": float(agreed)}
    return {"claim": claim, "trace": trace, "next": "refute" if agreed else "gate"}
