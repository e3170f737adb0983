from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.algebra import FIGURES
from tests.support.asked import ASKED, cases
from verimill.tools.algebra import compose, interpret
from verimill.tools.sandbox import run_program

QUESTIONS = list(cases(Path(__file__).with_name("questions.txt").read_text(encoding="utf-8")))


@pytest.mark.parametrize(("name", "question", "options", "answer"), QUESTIONS, ids=str)
def test_a_question_gets_a_program_with_the_right_answer_or_is_declined(name, question, options, answer):
    found = interpret(question, ASKED[name], options)
    assert (found and found.answer) == answer
    if found:
        assert str(run_program(found.program).value) == answer
        assert found.question == question
        assert answer in found.reasoning


@pytest.mark.parametrize(
    "question", ["", "What is the value of " + "the " * 500 + "A?", "A minus " * 70 + "B"]
)
def test_an_empty_or_oversized_question_is_declined(question):
    assert interpret(question, ASKED["bare"]) is None


@pytest.mark.parametrize("name", ["words", "grid", "poll", "trade", "nations"])
def test_no_answer_changes_when_a_reading_is_lost(name):
    whole = ASKED[name]
    first, *others = whole.series
    for lost in first.readings:
        readings = tuple(reading for reading in first.readings if reading is not lost)
        partial = replace(whole, series=(replace(first, readings=readings, complete=False), *others))
        for _, question, options, answer in (case for case in QUESTIONS if case[0] == name and case[3]):
            found = interpret(question, partial, options)
            assert found is None or found.answer == answer, question


def test_choices_settle_or_unsettle_a_reading():
    shop = FIGURES["shop"]
    question = "Which of the following products has the highest price?"
    assert interpret(question, shop, ["Lamp", "rug", "Mirror"]).answer == "Rug"
    assert interpret(question, shop, ["Lamp", "Sofa"]) is None
    assert interpret("Which product has the highest price?", shop, ["Lamp", "Rug"]) is None
    assert interpret("What is the highest price?", shop, ["Lamp", "Desk"]) is None
    question = "What is the difference in sales between Desk and Lamp?"
    assert interpret(question, shop, ["104", "176"]).answer == "104"
    assert interpret(question, shop, ["104", "-104"]) is None


def test_a_row_needs_every_series_and_an_unnamed_series_needs_the_whole_figure():
    assert (
        interpret("What is the median score for Student B?", replace(ASKED["marks"], complete=False)) is None
    )
    assert interpret("What is the value of A?", replace(ASKED["bare"], complete=False)) is None


def test_rounding_at_an_exact_half_is_declined():
    assert (
        interpret("What is the median score for Student B, to the nearest integer?", ASKED["marks"]) is None
    )


@pytest.mark.parametrize("name", FIGURES)
def test_a_composed_question_is_declined_or_answered_rightly(name):
    for depth in (2, 3, 4):
        for composed in islice(compose(FIGURES[name], seed="inverse", depth=depth), 40):
            found = interpret(composed.question, FIGURES[name])
            assert found is None or found.answer == composed.answer


_WORDS = (
    "what|which|is|the|how many|of|and|or|than|to|between|total|mean|median|range|highest|lowest|more|less"
    "|difference|ratio|minus|value|bar|all|following|Oslo|Lima|Q1|Q2|city|quarters|A|B|Revenue|2020|2021|100|$|."
    "|second|at least|each|per|from|change|plus|groups|3"
)


@settings(derandomize=True, deadline=None, max_examples=600)
@given(
    st.lists(st.sampled_from(_WORDS.split("|")), max_size=7), st.sampled_from(["quarters", "bare", "metrics"])
)
def test_any_run_of_known_words_gives_nothing_or_a_working_program(words, name):
    found = interpret(" ".join(words), FIGURES[name])
    assert found is None or str(run_program(found.program).value) == found.answer


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(["not", "second", "per", "twice", "except", "2", "increase", "if"]), st.integers(0, 9))
def test_one_unaccounted_word_anywhere_is_enough_to_decline(word, position):
    words = ["What", "is", "the", "total", "of", "the", "sales", "for", "all", "products"]
    assert interpret(" ".join(words), FIGURES["shop"]).answer == "407"
    words.insert(position, word)
    assert interpret(" ".join(words), FIGURES["shop"]) is None
