from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.copies import QUESTION_EDITS
from tests.support.duplicates import SPECIFIC
from verimill.tools.duplicates.questions import QuestionIndex

QUESTIONS = {
    "ladder": SPECIFIC,
    "circle": r"In $\odot O$, chord $P Q=24$ and $m \angle P O R=35^{\circ}$. Find $\frac{QR}{OP}$.",
    "chinese": "如图，在△ABC中，∠B＝70°，AD平分∠BAC，BD＝6，则线段CD的长为（）",
    "story": "Each hedgehog carries apples or pears to the burrow, never both. Which hedgehog arrives hungry?",
    "lines": "In the figure, the lines for Ghana and Norway cross between 1994 and 1998. True or False?",
}


def index_of(questions, figures=("a",)):
    index = QuestionIndex(lambda first, second: first.stem == second.stem)
    for name, question in questions.items():
        for figure in figures:
            index.add(name, question, [Path(figure)])
    return index


INDEX = index_of(QUESTIONS)


@pytest.mark.parametrize("name", QUESTIONS)
@pytest.mark.parametrize("edit", QUESTION_EDITS)
def test_restyled_copies(name, edit):
    assert INDEX.find(QUESTION_EDITS[edit](QUESTIONS[name])) == name


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("In ⊙O, chord PQ = 24.0 and ∠POR = 35°. What is QR/OP?", "circle"),
        ("已知△ABC中，AD平分∠BAC，∠B=70°，BD=6，求线段CD的长。A. 3 B. 4 C. 5", "chinese"),
        (
            "The foot of a 13 m ladder leaning on a wall is five m away from the wall. How high up does it reach?",
            "ladder",
        ),
        (
            f"Hint: Give a value, e.g., 1, 2, 3, at the end.\nQuestion: {SPECIFIC}\nChoices:\n(A) 12\n(B) 8",
            "ladder",
        ),
        (f"17. {SPECIFIC} (A) 12 m (B) 8 m. Put your final answer in \\boxed{{}}.", "ladder"),
        (SPECIFIC.replace("13", "17"), None),
        (SPECIFIC.replace("13", "#").replace("5", "13").replace("#", "5"), None),
        (QUESTIONS["chinese"].replace("70", "50"), None),
        (QUESTIONS["lines"].replace("Norway", "Brazil"), None),
        ("A pipe 13 m long fills a tank in 5 hours. How wide is the tank?", None),
        ("", None),
    ],
)
def test_rewording_is_a_copy_and_other_particulars_are_not(question, name):
    assert INDEX.find(question) == name


@pytest.mark.parametrize(
    "question",
    [
        "What is x?",
        "What is the missing number of the part denoted with a question mark?",
        "Which color has the largest slice? Choices: (A) 10 red (B) 20 blue (C) 30 orange (D) 40 purple",
        "Find the area of the shaded region. Round your answer to the nearest tenth.",
        "How many people are in the photo?\nAnswer the question using a single word or phrase.",
        "如图，求阴影部分的面积是多少？",
    ],
)
def test_stock_questions_pass(question):
    assert index_of({"stock": question}).find(question) is None


def test_a_question_asked_of_many_figures_is_stock():
    story = {"story": QUESTIONS["story"]}
    assert index_of(story, "abcd").find(story["story"]) is None
    assert index_of(story, ["a.png", "a.jpg", "a.gif", "a.bmp"]).find(story["story"]) == "story"


def test_one_of_many_uses_of_a_template():
    index = index_of({str(n): SPECIFIC.replace("13", str(n)) for n in range(10, 500)})
    assert index.find(SPECIFIC.replace("13", "321").upper()) == "321"
    assert index.find(SPECIFIC.replace("13", "777")) is None


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text() | st.text("\\${}()<>A B.:?\n-1,如图²'"))
def test_any_text_is_safe(text):
    assert INDEX.find(text) is None
    assert index_of({"any": text}).find(text) in ("any", None)
