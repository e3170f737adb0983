"""The answer that a dataset gives for a question."""

from verimill.tools.answers.checker import Choices, final_answer, gradable


def gold_answer(given: str, choices: Choices = None, question: str | None = None) -> str:
    """`given` or, where that is a worked solution which no reply would equal, its final answer."""
    return given if gradable(given, choices) else final_answer(given, choices, question) or given
