"""The rows of a run that are fit to train on, worded and split. Every training format starts here."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from verimill.errors import UsageError
from verimill.exporting import tokens
from verimill.exporting.selection import LEFT_OUT, Selection, Tally
from verimill.exporting.snapshot import Snapshot
from verimill.exporting.splits import TRAIN, splitter
from verimill.exporting.wording import Wording, word
from verimill.memory.marks import mark_of
from verimill.memory.store import Row
from verimill.tools.answers import answers_match, gradable


@dataclass(frozen=True)
class Example:
    row: Row
    text: Wording
    images: list[Path]
    prompt_tokens: int


class Examples:
    """Yields each split's name with an example, in input order. `tally` counts as it goes.

    With `supervised`, the completion is trained on and so must be sound; without, the reward must be.
    """

    def __init__(
        self,
        source: Snapshot,
        selection: Selection,
        *,
        supervised: bool,
        pixels: tokens.Pixels = tokens.QWEN_PIXELS,
    ) -> None:
        self._source, self._selection, self._supervised, self._pixels = source, selection, supervised, pixels
        self.tally = Tally()

    def __iter__(self) -> Iterator[tuple[str, Example]]:
        self._check_run()
        split_of = splitter(self._source.store, self._selection.validation)
        has_train = any(
            split_of(row["images"][0]) == TRAIN and isinstance(self._examine(row), Example)
            for row in self._source.accepted()
        )
        tally = self.tally
        for row in self._source.accepted():
            example = self._examine(row)
            if isinstance(example, str):
                tally.left_out[example] += 1
                continue
            split = split_of(row["images"][0]) if has_train else TRAIN
            tally.count(split, row)
            length = example.prompt_tokens + tokens.text_tokens(example.text.completion)
            tally.longest_prompt = max(tally.longest_prompt, example.prompt_tokens)
            tally.longest_row = max(tally.longest_row, length)
            yield split, example
        if not tally.rows:
            causes = [f"{n:,} as {reason} ({LEFT_OUT[reason]})" for reason, n in tally.left_out.most_common()]
            raise UsageError(
                f"There are no rows to export. Every accepted row is left out: {'; '.join(causes)}."
            )

    def _check_run(self) -> None:
        store = self._source.store
        verdicts = store.verdict_counts()
        if not verdicts.pop(None, 0):
            raise UsageError(
                f"There are no rows to export: {store.folder} has accepted none. Its rejected.jsonl says why."
            )
        self.tally = Tally(rejected=sum(verdicts.values()))
        if self._selection.by_pass_rate and all(r.get("pass_rate") is None for r in self._source.accepted()):
            raise UsageError(
                f"{store.folder} has no pass rates. Make a run with --policy-model NAME, "
                "or leave out --min-pass-rate and --max-pass-rate."
            )

    def _examine(self, row: Row) -> Example | str:
        """The row's example, or the reason for leaving it out."""
        if reason := row.get("reason") or self._distrusted(row) or self._unwanted(row):
            return reason
        sizes = [size for name in row["images"] if (size := self._source.image_size(name))]
        if len(sizes) < len(row["images"]):
            return "image_missing"
        text = word(row)
        if any(
            map(tokens.has_special_token, (text.prompt, text.completion if self._supervised else text.answer))
        ):
            return "special_token"
        length = tokens.prompt_tokens(text.prompt, sizes, self._pixels)
        if length > self._selection.max_prompt_tokens:
            return "prompt_too_long"
        images = [self._source.store.folder / name for name in row["images"]]
        return self._unpaid(text) or Example(row, text, images, length)

    def _distrusted(self, row: Row) -> str | None:
        mark = mark_of(self._source.store, row)
        if mark is None:
            return "contradicted" if row.get("label") == "contradicted" else None
        return None if mark else "marked_wrong"

    def _unwanted(self, row: Row) -> str | None:
        if not self._selection.by_pass_rate:
            return None
        rate, (low, high) = row.get("pass_rate"), self._selection.pass_rates
        if rate is None:
            return "no_pass_rate"
        return "pass_rate_low" if rate < low else "pass_rate_high" if rate > high else None

    def _unpaid(self, text: Wording) -> str | None:
        def pays(response: str) -> bool:
            return answers_match(text.answer, response, text.choices, text.question)

        if not (gradable(text.answer, text.choices) and pays(text.final_line)):
            return None if self._supervised else "ungradable"
        return "reasoning_disagrees" if self._supervised and not pays(text.completion) else None
