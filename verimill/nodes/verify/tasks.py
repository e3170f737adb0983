"""Questions as the solvers get them: checked, split from their options, and with the options reordered."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from verimill.errors import Rejection
from verimill.reading.options import option_texts
from verimill.reading.wording import without_slots
from verimill.tools.answers import same_answer, split_options
from verimill.tools.digests import digest

if TYPE_CHECKING:  # It loads LangGraph, which exports and audits do without.
    from verimill.nodes.verify.state import Task

LETTERS = ascii_uppercase
MAX_IMAGES = 16
MAX_QUESTION_CHARS = 20_000

# Options that speak of other options change their meaning when they move.
_POSITIONAL = re.compile(
    r"(?i:\b(?:above|below)\W*$|\bneither\b|\bboth\b)|\b[A-E] (?:and|or) [A-E]\b|以上|上述"
)


def make_task(given: Mapping[str, Any], program: dict[str, Any] | None = None) -> Task:
    question = without_slots(str(given.get("question") or "").strip())
    images, choices = given.get("images") or [], given.get("choices")
    images = [str(image) for image in (images if isinstance(images, list | tuple) else [images])]
    choices = option_texts(choices)
    unsplit = len(question) > MAX_QUESTION_CHARS or program
    stem, inline = (question, []) if unsplit else split_options(question)
    options = inline if not choices or choices == list(LETTERS[: len(inline)]) else choices
    if inline != options:
        stem = question
    return {
        "id": given.get("id"),
        "images": images,
        "question": question,
        "choices": choices,
        "stem": stem,
        "options": options,
        "program": program,
    }


def check_task(task: Task, *, need_question: bool) -> None:
    inline = split_options(task["question"][:MAX_QUESTION_CHARS])[1] if task["choices"] else []
    problems = {
        "its `choices` are in another order than the options inside its question": inline != task["options"]
        and sorted(inline) == sorted(task["options"])
        and bool(inline),
        "it names no image (`image` or `images`)": not task["images"],
        f"it has over {MAX_IMAGES} images": len(task["images"]) > MAX_IMAGES,
        "it has no `question`": need_question and not task["question"],
        f"its question is over {MAX_QUESTION_CHARS:,} characters": len(task["question"])
        + sum(map(len, task["choices"] or ()))
        > MAX_QUESTION_CHARS,
        f"its `choices` must be a list of 2 to {len(LETTERS)} texts": len(task["options"]) == 1
        or len(task["options"]) > len(LETTERS),
    }
    for problem, found in problems.items():
        if found:
            raise Rejection("bad_record", f"The row cannot be used: {problem}.")


def option_order(task: Task, branch: int, seed: int) -> list[int]:
    """The options' indices as a branch shows them. After the first branch, no option keeps its place."""
    count = len(task["options"])
    if not branch or not count or any(_POSITIONAL.search(option) for option in task["options"]):
        return list(range(count))
    turn = 1 + (int(digest(task["question"], seed), 16) + branch) % (count - 1)
    return [(place + turn) % count for place in range(count)]


def lettered(options: Sequence[str]) -> str:
    return "\n".join(f"{letter}. {option}" for letter, option in zip(LETTERS, options, strict=False))


def posed(task: Task) -> str:
    """The question with its options in their own order."""
    return f"{task['stem']}\n{lettered(task['options'])}".strip()


def answer_text(task: Task, answer: str) -> str:
    return task["options"][LETTERS.index(answer)] if task["options"] else answer


def option_with_text(task: Task, text: str) -> str | None:
    """The letter of the one option that has this text, or else an equivalent one."""
    options = dict(zip(LETTERS, task["options"], strict=False))
    named = [letter for letter, option in options.items() if option == text]
    named = named or [letter for letter, option in options.items() if same_answer(option, text)]
    return named[0] if len(named) == 1 else None
