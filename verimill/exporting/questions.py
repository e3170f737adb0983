"""Examples from `verify` and `evolve`: a question, and an answer that the reward can pay."""

from dataclasses import dataclass, replace

from verimill.errors import UsageError
from verimill.exporting import tokens
from verimill.exporting.examples import Example, Examples
from verimill.exporting.selection import Selection
from verimill.exporting.snapshot import Snapshot
from verimill.exporting.wording import Wording, word
from verimill.memory.store import Row
from verimill.tools.answers import answers_match, gradable


@dataclass(frozen=True, kw_only=True)
class Question(Example):
    text: Wording


class Questions(Examples[Question]):
    """With `supervised`, the completion is trained on and so must be sound; without, the reward must be."""

    def __init__(
        self,
        source: Snapshot,
        selection: Selection,
        *,
        supervised: bool,
        pixels: tokens.Pixels = tokens.QWEN_PIXELS,
    ) -> None:
        super().__init__(source, selection, pixels)
        self._supervised = supervised

    def _check_run(self) -> None:
        super()._check_run()
        if self._selection.by_pass_rate and all(r.get("pass_rate") is None for r in self._source.accepted()):
            raise UsageError(
                f"{self._source.store.folder} has no pass rates. Make a run with --policy-model NAME, "
                "or leave out --min-pass-rate and --max-pass-rate."
            )

    def _unwanted(self, row: Row) -> str | None:
        if not self._selection.by_pass_rate:
            return None
        rate, (low, high) = row.get("pass_rate"), self._selection.pass_rates
        if rate is None:
            return "no_pass_rate"
        return "pass_rate_low" if rate < low else "pass_rate_high" if rate > high else None

    def _example(self, row: Row) -> Question | str:
        text = word(row)
        chat = self._chat(row, text.prompt, text.completion if self._supervised else text.answer)
        if isinstance(chat, str):
            return chat
        if not self._supervised:  # An RL reply needs this room too.
            chat = replace(chat, reply_tokens=tokens.text_tokens(text.completion))
        return self._unpaid(text) or Question(**vars(chat), text=text)

    def _unpaid(self, text: Wording) -> str | None:
        def pays(response: str) -> bool:
            return answers_match(text.answer, response, text.choices, text.question)

        def can_pay() -> bool:
            return gradable(text.answer, text.choices) and pays(text.final_line)

        if self._supervised:
            return "reasoning_disagrees" if not pays(text.completion) and can_pay() else None
        return None if can_pay() else "ungradable"
