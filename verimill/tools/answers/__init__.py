"""One answer checker for consensus, audits, evaluation and the RL reward."""

import re
from collections.abc import Sequence
from fractions import Fraction
from string import ascii_uppercase

Choices = Sequence[str] | None


def as_number(answer: str) -> Fraction | None:
    """The number that a short answer states, without its unit or per cent sign."""
    number = r"\$?(-?\d{1,30}(?:\.\d{1,30}|/[1-9]\d{0,30})?)\s*[%°a-zA-Z ]*\.?"
    found = re.fullmatch(number, str(answer).strip().replace(",", "").replace("−", "-"))
    return Fraction(found[1]) if found else None


def split_options(question: str) -> tuple[str, list[str]]:
    """The stem of a question and the option texts written inside it."""
    stem, *rest = re.split(r"(?:^|\s)\(?([A-H])[).:]\s", question)
    if len(rest) < 4 or not ascii_uppercase.startswith("".join(rest[::2])):
        return question, []
    return re.sub(r"(?i)(choices|options):\s*$", "", stem).strip(), [text.strip() for text in rest[1::2]]


def option_letter(answer: str, choices: Sequence[str]) -> str | None:
    """The letter of the option that a short answer names, by letter or by text."""
    letters = ascii_uppercase[: len(choices)]
    found = re.fullmatch(r"\(?([A-Z])(?:[).:].*)?", answer.strip())
    if found and found[1] in letters:
        return found[1]
    return next((x for x, text in zip(letters, choices, strict=False) if same_answer(answer, text)), None)


def final_answer(response: str, choices: Choices = None, question: str | None = None) -> str | None:
    """The one final answer in free text; for multiple choice, its letter."""
    answer = re.split(r"(?i)answer(?: is:?|:)", response)[-1].strip().rstrip(".")
    choices = choices or split_options(question or "")[1]
    return option_letter(answer, choices) if choices else answer or None


def same_answer(a: str, b: str, choices: Choices = None, question: str | None = None) -> bool:
    """Whether two short final answers are equivalent."""
    if choices := choices or split_options(question or "")[1]:
        return option_letter(a, choices) == option_letter(b, choices) is not None
    if as_number(a) is not None:
        return as_number(a) == as_number(b)
    return a.strip().lower() == b.strip().lower() != ""


def gradable(answer: str, choices: Choices = None) -> bool:
    """Whether this is one definite short answer."""
    return option_letter(answer, choices) is not None if choices else 0 < len(answer.split()) < 7


def answers_match(
    gold: str | float, response: str, choices: Choices = None, question: str | None = None
) -> bool:
    """Whether the response's final answer is the gold one."""
    answer = final_answer(response, choices, question)
    return answer is not None and same_answer(str(gold), answer, choices, question)
