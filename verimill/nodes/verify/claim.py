"""What an evidence channel is given, and what it returns."""

from dataclasses import dataclass
from typing import Any, Literal

from verimill.tools.pictures import Picture


@dataclass(frozen=True)
class Claim:
    """An answer under test."""

    question: str
    options: list[str]
    answer: str
    """For multiple choice, the letter."""
    answer_text: str
    """For multiple choice, the option's text; otherwise the answer."""
    reasoning: str
    observations: list[dict[str, Any]]
    """What the solver says it saw: `what`, `value`, `printed`, `region` and `image`."""
    pictures: tuple[Picture, ...]
    """Each has `image`, a Pillow image, and `data`, its bytes."""


@dataclass(frozen=True)
class Finding:
    verdict: Literal["supports", "refutes", "void"]
    """`void` is no evidence either way."""
    detail: str
    call: str | None = None

    def __post_init__(self) -> None:
        if self.verdict not in ("supports", "refutes", "void"):
            raise ValueError(f"A finding's verdict is supports, refutes or void, not {self.verdict!r}.")

    def record(self, channel: str) -> dict[str, Any]:
        return {"channel": channel, **{key: value for key, value in vars(self).items() if value}}
