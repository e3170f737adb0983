"""One answer checker for consensus, audits, evaluation and the RL reward."""

from verimill.tools.answers.checker import (
    answers_match,
    as_number,
    final_answer,
    gradable,
    option_letter,
    same_answer,
)
from verimill.tools.answers.layouts import split_options

__all__ = [
    "answers_match",
    "as_number",
    "final_answer",
    "gradable",
    "option_letter",
    "same_answer",
    "split_options",
]
