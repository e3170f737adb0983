"""What the user asks of an export, and the count of what it came to."""

from collections import Counter
from dataclasses import dataclass, field

from verimill.errors import UsageError
from verimill.memory.store import Row
from verimill.reporting.reasons import explain

VALIDATION = 0.05
MAX_PROMPT_TOKENS = 8192
MAX_LICENCES = 100
CREDITS = ("licence", "source", "attribution")

LEFT_OUT = {
    "duplicate": "an earlier row asks the same question",
    "below_precision": "its evidence is too weak for the gate that the audit chose",
    "marked_wrong": explain("marked_wrong"),
    "contradicted": explain("contradicted"),
    "no_pass_rate": "the policy model could not be tried on it",
    "pass_rate_low": "its pass rate is under --min-pass-rate",
    "pass_rate_high": "its pass rate is over --max-pass-rate",
    "image_missing": "an image is gone from the run folder, or was changed",
    "special_token": "the trainer would read part of its text as an image slot or a control token",
    "prompt_too_long": "its images and text are over --max-prompt-tokens",
    "ungradable": "the reward cannot grade its answer",
    "reasoning_disagrees": "the reward does not read its reasoning as giving its answer",
    "no_pair": "no two of its captions differ by more than the judge's noise",
    "length_balance": "--balance-length keeps as many pairs won by the longer caption as by the shorter",
    "personal_data": "it is flagged for personal data, which only --include-personal exports",
}


@dataclass(frozen=True)
class Selection:
    validation: float = VALIDATION
    min_pass_rate: float | None = None
    max_pass_rate: float | None = None
    max_prompt_tokens: int = MAX_PROMPT_TOKENS
    balance_length: bool = False
    include_personal: bool = False
    square: bool = False

    def __post_init__(self) -> None:
        low, high = self.pass_rates
        if not 0 <= self.validation < 1:
            raise UsageError(f"--validation is a share, at least 0 and under 1, not {self.validation}.")
        if not 0 <= low <= high <= 1:
            raise UsageError("--min-pass-rate and --max-pass-rate are shares from 0 to 1, in that order.")
        if self.max_prompt_tokens < 1:
            raise UsageError("--max-prompt-tokens must be at least 1.")

    @property
    def given(self) -> list[str]:
        """The fields that differ from their defaults."""
        return [name for name, value in vars(self).items() if value != getattr(Selection, name)]

    @property
    def by_pass_rate(self) -> bool:
        return self.min_pass_rate is not None or self.max_pass_rate is not None

    @property
    def pass_rates(self) -> tuple[float, float]:
        return self.min_pass_rate or 0, 1 if self.max_pass_rate is None else self.max_pass_rate


@dataclass
class Tally:
    rows: Counter[str] = field(default_factory=Counter)
    """By split."""
    left_out: Counter[str] = field(default_factory=Counter)
    rejected: int = 0
    """Rows that are absent because the run itself rejected them."""
    licences: Counter[str | None] = field(default_factory=Counter)
    """Rows with none are under "", and those past the first `MAX_LICENCES` under None."""
    longest_prompt: int = 0
    longest_row: int = 0
    generated: int = 0
    longer_chosen: int = 0
    shorter_chosen: int = 0

    def count(self, split: str, row: Row) -> None:
        licence = credits_of(row)["licence"]
        has_room = not licence or licence in self.licences or len(self.licences) < MAX_LICENCES
        self.rows[split] += 1
        self.generated += row.get("origin") == "generated"
        self.licences[licence if has_room else None] += 1


def credits_of(row: Row) -> dict[str, str]:
    """Empty where unknown, so that no column holds a null."""
    return {name: str(row.get(name) or "") for name in CREDITS}
