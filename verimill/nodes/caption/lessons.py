"""What one clip teaches the next: guidance that won, and nothing of what the clip shows."""

from functools import cache

from verimill.memory.experience import Lesson, Library
from verimill.nodes.caption.state import written
from verimill.nodes.caption.vocabulary import terms
from verimill.nodes.records import Record
from verimill.settings.principles import load_principles
from verimill.tools.digests import digest

_CRAFT = "name list state count order size position location light foreground action object person people left right"


def _scope(dimension: str, prompt: str) -> str:
    """Guidance for one task prompt says nothing about another."""
    return f"{dimension}:{digest(prompt)[:8]}"


def opening(library: Library, dimension: str, prompt: str) -> str:
    return next(iter(library.best(_scope(dimension, prompt), 1)), prompt)


def lessons_of(row: Record) -> list[Lesson]:
    """Each guidance that was tried won or lost."""
    attempts = written(row.get("evidence", {}).get("trajectory", []))
    if not attempts:
        return []
    shown = terms(" ".join(f"{attempt['caption']} {attempt['notes']}" for attempt in attempts))
    particular = shown - _general() - terms(row["prompt"])
    best = max(attempts, key=lambda attempt: attempt["score"])
    return [
        Lesson(
            scope=_scope(row["dimension"], row["prompt"]),
            text=guidance,
            outcome=float("reason" not in row and guidance == best["guidance"]),
        )
        for guidance in dict.fromkeys(attempt["guidance"] for attempt in attempts)
        if not terms(guidance) & particular
    ]


@cache
def _general() -> set[str]:
    """The words in which captions are discussed."""
    rubric = load_principles()
    requests = (text for d in rubric.dimensions for p in rubric.principles for text in rubric.requests(d, p))
    return terms(
        " ".join([_CRAFT, *requests, *(principle.about for principle in rubric.principles.values())])
    )
