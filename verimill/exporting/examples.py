"""The rows of a run that are fit to train on, split and counted. Every training format starts here."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from verimill.errors import UsageError
from verimill.exporting import tokens
from verimill.exporting.selection import LEFT_OUT, Selection, Tally
from verimill.exporting.snapshot import Snapshot
from verimill.exporting.splits import TRAIN, media_of, splitter
from verimill.memory.marks import distrust
from verimill.memory.store import Row
from verimill.reporting.cards import pictures_of


@dataclass(frozen=True)
class Example:
    row: Row
    images: list[Path]
    prompt: str = ""
    completion: str = ""
    prompt_tokens: int = 0
    reply_tokens: int = 0


class Examples[Kind: Example](ABC):
    """Yields each split's name with an example. `tally` counts as it goes. Each kind of row has a subclass."""

    def __init__(
        self, source: Snapshot, selection: Selection, pixels: tokens.Pixels = tokens.QWEN_PIXELS
    ) -> None:
        self._source, self._selection, self._pixels = source, selection, pixels
        self.tally = Tally()

    def __iter__(self) -> Iterator[tuple[str, Kind]]:
        """As `sifted`, but raises `UsageError` at the end if there was nothing to train on."""
        yield from self.sifted()
        if not self.tally.rows[TRAIN]:
            counts = self.tally.left_out.most_common()
            causes = "; ".join(f"{n:,} as {reason} ({LEFT_OUT[reason]})" for reason, n in counts)
            fate = "held out or left out" if self.tally.rows else "left out"
            raise UsageError(f"There are no rows to export. Every accepted row is {fate}: {causes}.")

    def sifted(self) -> Iterator[tuple[str, Kind]]:
        self._check_run()
        tally = self.tally
        for split, example in self._verdicts():
            if isinstance(example, str):
                tally.left_out[example] += 1
                continue
            tally.count(split, example.row)
            tally.longest_prompt = max(tally.longest_prompt, example.prompt_tokens)
            tally.longest_row = max(tally.longest_row, example.prompt_tokens + example.reply_tokens)
            yield split, example

    @abstractmethod
    def _example(self, row: Row) -> Kind | str:
        """What a trusted row with all its images becomes, or the reason for leaving it out."""

    def _rows(self) -> Iterator[Row]:
        return self._source.accepted()

    def _unwanted(self, row: Row) -> str | None:
        return None

    def _verdicts(self) -> Iterator[tuple[str, Kind | str]]:
        split_of = splitter(self._source.store, self._selection.validation)
        has_train = any(
            split_of(media_of(row)[0]) == TRAIN and not isinstance(self._examine(row), str)
            for row in self._source.accepted()
        )
        for row in self._rows():
            yield split_of(media_of(row)[0]) if has_train else TRAIN, self._examine(row)

    def _check_run(self) -> None:
        store = self._source.store
        verdicts = store.verdict_counts()
        if not verdicts.pop(None, 0):
            raise UsageError(
                f"There are no rows to export: {store.folder} has accepted none. Its rejected.jsonl says why."
            )
        self.tally = Tally(rejected=sum(verdicts.values()))

    def _examine(self, row: Row) -> Kind | str:
        if reason := row.get("reason") or distrust(row, self._source.mark_of(row)) or self._unwanted(row):
            return reason
        return self._example(row) if all(map(self._source.image_size, pictures_of(row))) else "image_missing"

    def _images(self, row: Row) -> list[Path]:
        return [self._source.store.folder / name for name in pictures_of(row)]

    def _chat(self, row: Row, prompt: str, *replies: str) -> Example | str:
        """A prompt about the row's images. The first reply is its completion."""
        if any(map(tokens.has_special_token, (prompt, *replies))):
            return "special_token"
        sizes = filter(None, map(self._source.image_size, pictures_of(row)))
        length = tokens.prompt_tokens(prompt, sizes, self._pixels)
        if length > self._selection.max_prompt_tokens:
            return "prompt_too_long"
        return Example(
            row, self._images(row), prompt, replies[0], length, max(map(tokens.text_tokens, replies))
        )
