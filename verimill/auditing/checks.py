"""What each check contributed: the rows that it stopped, and how many of those were wrong."""

from collections import Counter, defaultdict
from typing import Any

from verimill.auditing.gold import grade
from verimill.auditing.kinds import ANSWERING
from verimill.memory.store import WITHHELD, Row, Store
from verimill.nodes.verify.tasks import make_task
from verimill.tools.answers import same_answer

GATE = ("schema", "consensus", "visual", "refuter", "assertions")
"""The checks of `verify`, whose own module would load LangGraph."""
COUNTS = ("stopped", "alone", "graded", "wrong")


def contributions(store: Store, gold: dict[str, str] | None) -> list[dict[str, Any]]:
    """A row counts for the first check that it failed, or else for its reason. Without `gold`, given answers grade.

    `alone` counts the rows that no other check objected to.
    """
    gate = GATE if store.get("graph") in ANSWERING else ()
    counts: dict[str, Counter[str]] = defaultdict(Counter, {name: Counter() for name in gate})
    for row in store.rows(accepted=False):
        failed = _failed_checks(row) if gate else [row["reason"]]
        tally = counts[failed[0]]
        tally.update(stopped=1, alone=int(len(failed) == 1))
        known = row.get("given_answer") if gold is None else gold.get(row["id"])
        if known and (answer := leading_answer(row)) is not None:
            tally.update(graded=1, wrong=int(not grade(row, known, answer)))
    return [{"check": name, **{key: tally[key] for key in COUNTS}} for name, tally in counts.items()]


def leading_answer(row: Row) -> str | None:
    """The answer that the row would have had: the decider's revision, or else the one with most votes."""
    evidence = row.get("evidence", {})
    decision = evidence.get("decision", {})
    if row.get("answer") is not None:
        return row["answer"]
    if decision.get("action") == "revise":
        return decision["answer"]
    answers = [h["answer"] for h in evidence.get("hypotheses", ()) if h["answer"] is not None]
    options = make_task(row)["options"] or None
    return max(answers, key=lambda a: sum(same_answer(a, b, options) for b in answers), default=None)


def _failed_checks(row: Row) -> list[str]:
    evidence = row.get("evidence", {})
    checks = {} if row["reason"] in WITHHELD else evidence.get("question_gate", {}) | evidence.get("gate", {})
    return [name for name, outcome in checks.items() if outcome["passed"] is False] or [row["reason"]]
