"""The end of a loop: its best caption, and a worse one if the gap between them is more than noise."""

import asyncio
from typing import Any

from verimill.errors import Rejection
from verimill.nodes.bench import Bench
from verimill.nodes.caption.claims import sentences
from verimill.nodes.caption.judging import DOUBTFUL, examine, is_clean, verdict
from verimill.nodes.caption.lessons import lessons_of
from verimill.nodes.caption.state import Attempt, Claim, Finding, Loop, State, Task, rubric_of, written
from verimill.nodes.caption.vocabulary import UNSEEN
from verimill.nodes.experience import remember
from verimill.nodes.records import Record
from verimill.nodes.step import Update, rejected

RIVALS = 2  # Each further try is another chance for noise to pass as a gap.
UNCONFIRMED = {
    "reason": "unsupported",
    "detail": "Each supported caption failed on other frames of the clip.",
}


async def pair(state: Loop, bench: Bench) -> Update:
    task, trajectory, settings = state["task"], state.get("trajectory", []), bench.settings.caption
    fault = state.get("rejection")
    clean = sorted(filter(is_clean, trajectory), key=lambda attempt: -attempt["score"])
    row: Record = {
        "id": task["id"],
        "video": task["video"],
        "dimension": task["dimension"],
        "prompt": rubric_of(task).dimensions[task["dimension"]].prompt,
        "frames": task["footage"]["frames"],
        "times": task["footage"]["times"],
    }
    evidence: dict[str, Any] = {"noise": None, "trajectory": trajectory, "camera": task["footage"]["moves"]}
    finalists = [attempt for attempt in clean if attempt["score"] >= settings.min_score]
    try:
        best = await _confirmed(task, bench, finalists)
    except Rejection as rejection:
        best, fault = None, rejected(rejection)
    if best is None:
        cause = fault or (UNCONFIRMED if finalists else _shortfall(trajectory, next(iter(clean), None)))
        evidence |= {"rejection": fault} if fault else {}
        return {"rows": [row | {"reason": cause["reason"], "detail": cause["detail"], "evidence": evidence}]}
    row |= {"caption": best["caption"], "score": best["score"]}
    try:
        found, evidence["noise"] = await _rival(state, bench, best)
        row |= found
    except Rejection as rejection:
        fault = rejected(rejection)
    return {"rows": [row | {"evidence": evidence | ({"stopped": fault} if fault else {})}]}


async def _confirmed(task: Task, bench: Bench, finalists: list[Attempt]) -> Attempt | None:
    """The best of them. What a small judge passes on one set of frames and fails on another is mostly false."""
    distinct = list({attempt["caption"]: attempt for attempt in finalists}.values())
    if not (task["footage"]["spare"]["frames"] and (await bench.hub.model("judge")).small):
        return next(iter(distinct), None)
    for attempt in distinct:
        findings = await _examine_again(task, bench, sentences(attempt["caption"]))
        if all(claim["passed"] for finding in findings.values() for claim in finding["claims"]):
            return attempt
    return None


async def _rival(state: Loop, bench: Bench, best: Attempt) -> tuple[Record, float | None]:
    """A pair's fields, if there is one, and the noise.

    The noise is how far both scores move on other frames, plus what the worse caption lost to doubtful claims.
    """
    task, noise = state["task"], None
    scores = {attempt["caption"]: attempt["score"] for attempt in written(state["trajectory"])}
    lenient = _doubts_allowed(state["findings"])
    kindest = {text: _score(task, text, lenient) for text in scores}
    least = max(bench.settings.caption.min_margin, 0.01)
    worse = [text for text in scores if best["score"] - kindest[text] >= least]
    for text in sorted(worse, key=kindest.__getitem__)[: RIVALS if task["footage"]["spare"]["frames"] else 0]:
        again = await _examine_again(task, bench, [*sentences(best["caption"]), *sentences(text)])
        moved = abs(_score(task, best["caption"], again) - best["score"])
        others = (kindest[text], _score(task, text, again), _score(task, text, _doubts_allowed(again)))
        noise = round(moved + max(abs(other - scores[text]) for other in others), 2)
        if (margin := round(best["score"] - scores[text], 2)) > noise:
            return {"chosen": best["caption"], "rejected": text, "margin": margin}, noise
    return {}, noise


def _score(task: Task, caption: str, findings: dict[str, Finding]) -> float:
    return verdict(sentences(caption), findings, rubric_of(task), task["dimension"])["score"]


def _doubts_allowed(findings: dict[str, Finding]) -> dict[str, Finding]:
    def allowed(claim: Claim) -> Claim:
        if UNSEEN.search(claim["text"]):  # It cannot be checked, which does not make it false.
            return {**claim, "passed": True}
        return {**claim, "passed": claim["passed"] or claim["support"] >= DOUBTFUL}

    return {
        text: {**found, "claims": list(map(allowed, found["claims"]))} for text, found in findings.items()
    }


async def _examine_again(task: Task, bench: Bench, found: list[str]) -> dict[str, Finding]:
    footage = task["footage"].copy()
    footage["frames"], footage["times"] = footage["spare"]["frames"], footage["spare"]["times"]
    return await examine(bench, footage, rubric_of(task), task["dimension"], found)


def _shortfall(trajectory: list[Attempt], best: Attempt | None) -> Record:
    if best:
        detail = f"The best supported caption scores {best['score']:.0f}. {best['suggestion']}"
        return {"reason": "low_score", "detail": detail}
    nearest = max(trajectory, key=lambda attempt: attempt["score"])
    supported = all(claim["passed"] for claim in nearest["claims"])
    return {"reason": "low_score" if supported else "unsupported", "detail": nearest["suggestion"]}


async def collect(state: State, bench: Bench) -> Update:
    order = [task["dimension"] for task in state["tasks"]]
    rows = sorted(state["rows"], key=lambda row: order.index(row["dimension"]))
    lessons = await asyncio.to_thread(lambda: [lesson for row in rows for lesson in lessons_of(row)])
    await remember("caption", lessons)
    return {
        "accepted": [row for row in rows if "reason" not in row],
        "rejected": [*state["rejected"], *(row for row in rows if "reason" in row)],
        "rows": None,
        "tasks": [],
    }
