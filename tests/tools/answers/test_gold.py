import pytest

from verimill.tools.answers.gold import gold_answer


@pytest.mark.parametrize(
    ("given", "choices", "gold"),
    [
        ("7 cm", None, "7 cm"),
        ("The sides are 3 and 4, so the answer is 7.", None, "7"),
        ("The sides are 3 and 4, so the answer is B.", ["6", "7"], "B"),
        ("It is either 6 or 7.", None, "It is either 6 or 7."),
    ],
)
def test_only_a_worked_solution_is_cut_down_to_its_answer(given, choices, gold):
    assert gold_answer(given, choices) == gold
