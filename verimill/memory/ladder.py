"""Gates stricter than a run's own. Each is a function of a row's stored evidence, and sees no label."""

from typing import Any

LEVELS = (99, 95, 90, 80, 70)

# From strict to loose. Each gate also keeps whatever the gates before it keep.
GATES = (
    "computed",
    "two_instruments",
    "one_instrument",
    *(f"confidence_{level}" for level in LEVELS),
    "unanimous",
    "no_appeal",
    "own",
)
OWN = GATES[-1]

INSTRUMENTS = ("figure", "measurement", "ocr", "user:")


def rung_of(evidence: dict[str, Any]) -> int:
    """The place in `GATES` of the strictest gate that keeps a row which the run's own gate accepted."""
    return GATES.index(_strictest_gate(evidence))


def _strictest_gate(evidence: dict[str, Any]) -> str:
    if "decision" in evidence or "findings" not in evidence:
        return OWN
    if evidence.get("votes", 0) < len(evidence.get("hypotheses", ())):
        return "no_appeal"
    support = {finding["channel"] for finding in evidence["findings"] if finding["verdict"] == "supports"}
    if "program" in evidence or "measurement" in support:
        return "computed"
    confidence = evidence.get("confidence", 0)
    instruments = sum(channel.startswith(INSTRUMENTS) for channel in support)
    if instruments and confidence >= 0.9:
        return "two_instruments" if instruments > 1 else "one_instrument"
    reached = (f"confidence_{level}" for level in LEVELS if confidence >= level / 100)
    return next(reached, "unanimous")
