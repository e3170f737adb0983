"""Runs the tables in `cases/`.

`=` starts a gold answer, `?` gives its question and `#` its options. The responses on a `+` line match it
and those on a `-` line do not. `¦` separates responses, and `⏎` is a line break.
"""

from pathlib import Path

import pytest

from verimill.tools.answers import answers_match, same_answer


def load(*names):
    cases = []
    for name in names:
        for line in (Path(__file__).parent / "cases" / f"{name}.txt").read_text("utf-8").splitlines():
            mark, text = line[0], line[2:].replace("⏎", "\n")
            if mark == "=":
                cases.append({"gold": text, "question": None, "choices": None, "expected": {}})
            elif mark == "?":
                cases[-1]["question"] = text
            elif mark == "#":
                cases[-1]["choices"] = text.split(" | ")
            else:
                cases[-1]["expected"] |= dict.fromkeys(text.split(" ¦ "), mark == "+")
    return [pytest.param(case, id=case["gold"]) for case in cases]


def misgraded(case, template="{}"):
    return [
        (expected, response)
        for response, expected in case["expected"].items()
        if answers_match(case["gold"], template.format(response), case["choices"], case["question"])
        != expected
    ]


@pytest.mark.parametrize("case", load("responses", "solutions"))
def test_responses(case):
    assert misgraded(case) == []


@pytest.mark.parametrize(
    "template", ["{}", "Since 7 < 9,\n\\[ \\boxed{{{}}} \\]", "Take 7 and 9.\nFinal answer: {}"]
)
@pytest.mark.parametrize("case", load("numbers", "algebra"))
def test_short_answers(case, template):
    assert misgraded(case, template) == []


@pytest.mark.parametrize("case", load("numbers", "algebra"))
def test_consensus_is_no_more_lenient_than_grading(case):
    wrong = [response for response, expected in case["expected"].items() if not expected]
    assert [x for x in wrong if same_answer(case["gold"], x, question=case["question"])] == []
