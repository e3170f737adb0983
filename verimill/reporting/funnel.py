"""How many rows are left after each stage of a graph."""

from collections.abc import Collection
from typing import Any

from verimill.memory.store import BELOW_PRECISION
from verimill.reporting.reasons import INPUT_FAULTS, LINK_FAULTS

Stage = tuple[str, Collection[str]]

UNFIT = ("cannot_draw", "contaminated", "trained_on", "marked_wrong", "contradicted")
INPUT: Stage = ("Usable input", (*INPUT_FAULTS, *LINK_FAULTS, *UNFIT))
REPLIES: Stage = ("Whole replies", ("prompt_too_long", "request_refused", "truncated", "bad_reply"))
GATE: tuple[Stage, ...] = (
    ("Solvers agree", ("ungradable", "no_consensus", "low_confidence")),
    ("Image supports it", ("no_visual_support", "visual_conflict")),
    ("Refuter approves", ("refuted",)),
    ("Assertions hold", ("assertion_failed", "no_assertion")),
)
QUESTION_GATE = ("duplicate", "wrong_language", "not_grounded", "inconsistent", "not_harder")
STAGES: dict[str, tuple[Stage, ...]] = {
    "verify": GATE,
    "evolve": (
        ("A question was made", ("no_facts", "no_candidates")),
        ("New, sound and harder", QUESTION_GATE),
        ("Needs the image", ("answerable_blind",)),
        *GATE,
    ),
    "caption": (("Every claim supported", ("unsupported",)), ("Says enough", ("low_score",))),
    "curate": (
        ("Large and sharp", ("too_small", "bad_aspect", "low_contrast", "blurry")),
        ("Not a copy", ("duplicate",)),
        ("Legible text", ("no_text", "illegible", "small_text", "bad_layout", "wrong_text")),
        ("Fit to use", ("watermark", "unwanted_language", "card_number")),
        ("On topic", ("off_topic",)),
    ),
}


def funnel(graph: str, accepted: int, reasons: dict[str, int]) -> list[dict[str, Any]]:
    """Each reason counts in one stage, so that the last stage leaves the accepted rows.

    A graph's own stages are always listed. The others are, if they dropped a row.
    """
    own = STAGES.get(graph, ())
    named = {BELOW_PRECISION, *(reason for _, names in (INPUT, REPLIES, *own) for reason in names)}
    rest = ("Other checks", reasons.keys() - named)
    left, steps = accepted + sum(reasons.values()), []
    for stage in (INPUT, REPLIES, *own, rest, ("The audit's gate", (BELOW_PRECISION,))):
        dropped = sum(count for reason, count in reasons.items() if reason in stage[1])
        left -= dropped
        if dropped or stage in own or stage is INPUT:
            steps.append({"name": stage[0], "left": left, "dropped": dropped})
    return steps
