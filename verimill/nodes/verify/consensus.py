"""Which hypotheses give one answer, and how much that says."""

import re
from functools import lru_cache
from itertools import combinations

from verimill.nodes.records import Record
from verimill.nodes.verify.state import Task
from verimill.tools.answers import same_answer
from verimill.tools.answers.words import truth

_same = lru_cache(256)(same_answer)


def agree(task: Task, first: str | None, second: str | None) -> bool:
    if first is None or second is None:
        return False
    return first == second if task["options"] else _same(first, second)


def largest_group(task: Task, hypotheses: list[Record], required: str | None = None) -> list[Record]:
    """The most hypotheses that all agree with each other, and with the `required` answer if there is one.

    Equivalence is not transitive: `13` agrees with both `13 m` and `13 cm`. Such an answer is no vote.
    """

    def allies(answer: str | None, among: list[Record]) -> list[Record]:
        return [other for other in among if agree(task, answer, other["answer"])]

    def is_clear(hypothesis: Record) -> bool:
        pairs = combinations(allies(hypothesis["answer"], hypotheses), 2)
        return all(agree(task, first["answer"], second["answer"]) for first, second in pairs)

    voters = [hypothesis for hypothesis in hypotheses if is_clear(hypothesis)]
    answers = [required] if required else [hypothesis["answer"] for hypothesis in voters]
    groups = (allies(answer, voters) for answer in answers)
    return max(
        (group for group in groups if all(agree(task, group[0]["answer"], h["answer"]) for h in group)),
        key=len,
        default=[],
    )


def probability_of(task: Task, hypothesis: Record, answer: str) -> float:
    """How likely a small model found `answer` in this branch."""
    if "probabilities" in hypothesis:
        return hypothesis["probabilities"][answer]
    return hypothesis.get("probability", 0.0) if agree(task, hypothesis["answer"], answer) else 0.0


def beyond_chance(task: Task, answer: str, probability: float) -> float:
    """0 for a guess and 1 for certainty: 0.6 says more of an open answer than of yes or no."""
    word = answer.strip("!！ ").casefold()
    offered = word in task["stem"].casefold() and re.search(r"\bor\b|还是|或", task["stem"])
    options = len(task["options"]) or (2 if offered or truth(word) is not None else 0)
    chance = 1 / options if options else 0.0
    return round(max(0.0, (probability - chance) / (1 - chance)), 4)
