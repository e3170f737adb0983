"""The gate: five checks, each a function of the evidence alone. No model has a say here."""

from verimill.nodes.records import Record
from verimill.nodes.verify.state import Work

NOT_VISUAL = ("assertions", "refuter")


def gate(state: Work) -> Work:
    trace, rejection = state.get("trace", {}), state.get("rejection")
    checks = run_checks(trace)
    if rejection:
        checks["schema"] = _failed(rejection["reason"], rejection["detail"])
    return {"trace": trace | {"gate": checks}, "rejection": rejection or first_failure(checks)}


def check(passed: bool, reason: str, detail: str) -> Record:
    return _passed(detail) if passed else _failed(reason, detail)


def first_failure(checks: dict[str, Record]) -> Record | None:
    """The `reason` and `detail` of the first check that failed."""
    failed = (outcome for outcome in checks.values() if outcome["passed"] is False)
    return next(({"reason": outcome["reason"], "detail": outcome["detail"]} for outcome in failed), None)


def run_checks(trace: Record) -> dict[str, Record]:
    """`passed` is None for a check that was not reached, or that does not apply."""
    checks = {"schema": _schema(trace), "consensus": _consensus(trace)}
    for name, test in (("visual", _visual), ("refuter", _refuter), ("assertions", _assertions)):
        checks[name] = test(trace) if "findings" in trace else {"passed": None, "detail": "not reached"}
    if "findings" not in trace and not first_failure(checks):
        checks["refuter"] = _failed("refuted", "The refuter was never heard.")
    return checks


def _passed(detail: str) -> Record:
    return {"passed": True, "detail": detail}


def _failed(reason: str, detail: str) -> Record:
    return {"passed": False, "reason": reason, "detail": detail}


def _schema(trace: Record) -> Record:
    if "facts" in trace or any(h["answer"] is not None for h in trace.get("hypotheses", ())):
        return _passed("The replies are whole, and give one definite short answer.")
    return _failed("ungradable", "No solver gave one definite short answer.")


def _consensus(trace: Record) -> Record:
    if "agreed" not in trace:
        return {"passed": None, "detail": "not reached"}
    if "facts" in trace:
        doubted = ", ".join(fact["label"] for fact in trace["facts"] if not fact["confirmed"])
        if doubted:
            return _failed("no_consensus", f"The solvers did not confirm: {doubted}.")
        return _passed(f"The solvers confirm all {len(trace['facts'])} facts.")
    votes = f"{trace['votes']} of {len(trace['hypotheses'])} solvers give the answer"
    if not trace["agreed"]:
        return _failed("no_consensus", f"Only {votes}.")
    if not trace.get("confident", True):
        return _failed(
            "low_confidence", f"{votes}, but with probability as low as {trace['probability']:.2f}."
        )
    return _passed(f"{votes}.")


def _visual(trace: Record) -> Record:
    findings = [finding for finding in trace["findings"] if finding["channel"] not in NOT_VISUAL]
    if against := _details(findings, "refutes"):
        return _failed("visual_conflict", against)
    if support := _details(findings, "supports"):
        return _passed(support)
    return _failed(
        "no_visual_support", _details(findings, "void") or "The solver cites nothing in the image."
    )


def _refuter(trace: Record) -> Record:
    findings = [finding for finding in trace["findings"] if finding["channel"] == "refuter"]
    if support := _details(findings, "supports"):
        return _passed(support)
    return _failed("refuted", _details(findings, "refutes"))


def _assertions(trace: Record) -> Record:
    findings = [finding for finding in trace["findings"] if finding["channel"] == "assertions"]
    if not findings:
        return {"passed": None, "detail": "A small model writes no assertions."}
    if support := _details(findings, "supports"):
        return _passed(support)
    if against := _details(findings, "refutes"):
        return _failed("assertion_failed", against)
    return _failed("no_assertion", _details(findings, "void"))


def _details(findings: list[Record], verdict: str) -> str:
    return "; ".join(f"{f['channel']}: {f['detail'][:300]}" for f in findings if f["verdict"] == verdict)
