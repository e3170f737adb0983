"""An index of questions."""

from verimill.tools.duplicates.wording import Wording, wording


class QuestionIndex:
    def __init__(self) -> None:
        self._names: dict[Wording, str] = {}

    def add(self, name: str, question: str) -> None:
        if len((said := wording(question)).terms) > 8:
            self._names.setdefault(said, name)

    def find(self, question: str) -> str | None:
        return self._names.get(wording(question))
