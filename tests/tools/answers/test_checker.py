import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

from verimill.tools.answers import (
    answers_match,
    as_number,
    final_answer,
    gradable,
    option_letter,
    same_answer,
)

SHAPES = ["triangle", "circle", "square", "pentagon"]


@pytest.mark.parametrize(
    ("gold", "response", "expected"),
    [
        (5, "It is 5.", True),
        (5.0, "5", True),
        (1e-7, "0.0000001", True),
        (0, "0", True),
        (True, "Yes", True),
        (0.1 + 0.2, "0.3", True),
        (5, "6", False),
        ("", "", False),
        ("5", "", False),
        ("5", " \n", False),
        (None, "None", False),
        ("5", None, False),
        (r"\boxed{5}", "5", True),
        (float("nan"), "nan", False),
    ],
)
def test_gold_of_any_type(gold, response, expected):
    assert answers_match(gold, response) is expected


def test_options_with_one_text_are_both_right():
    assert answers_match("4", "C", ["3", "4", "4"])
    assert answers_match(4, "B", [3, 4, 5])


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ("So the total is 3 + 4 = 7.", "7"),
        (r"Hence \boxed{\frac{1}{2}}.", r"\frac{1}{2}"),
        ("The answer is 12 cm.", "12 cm"),
        ("Answer: blue", "blue"),
        ("The tallest bar is Oak.", "Oak"),
        ("The answer is City 2.", "City 2"),
        ("The answer is B.", "B"),
        ("The answer is (B).", "(B)"),
        ("Yes, there are 3.", "Yes"),
        (" Feb.", "Feb"),
        ("x = 1 or x = 2", "x = 1 or x = 2"),
        ("The answer is an integer. Adding, the answer is 9.", "9"),
        ("所以答案是12。", "12"),
        ("3 or 4", None),
        ("red or blue", None),
        (r"\boxed{3} \boxed{4}", None),
        ("It is not 5.", None),
        ("It cannot be determined.", None),
        ("The answer is unknown.", None),
        ("Let me think about it.", None),
        ("The image shows a bar chart.", None),
        ("This is a chart of the sales of several kinds of fruit over many years.", None),
        ("<think>The answer is 4.", None),
        ("", None),
    ],
)
def test_final_answer(response, expected):
    assert final_answer(response) == expected


def test_final_answer_uses_the_options_and_the_question():
    assert final_answer("It is a square.", SHAPES) == "C"
    assert final_answer("A and C", SHAPES) is None
    assert final_answer("No.", question="Is it even? (A) Yes (B) No") == "B"
    assert final_answer("Blue has the most, with 40.", question="Which color has the most?") == "Blue"
    assert (
        final_answer("Oak has the highest value at 40.", question="Which tree has the highest value?")
        == "Oak"
    )
    assert final_answer("The peak was in 2019.", question="Which year had the peak?") == "2019"
    assert final_answer("Yes, there are 3.", question="How many are there?") == "3"
    assert final_answer(r"\boxed{3} \boxed{4}", question="How many are there?") is None
    assert final_answer("Yes or no, 3 is odd.", question="Is it odd?") is None


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("0.5", "1/2", True),
        ("50%", "0.5", True),
        ("x = 2", "2", True),
        ("B", "(b)", True),
        ("Yes", "true", True),
        ("0.3333333333333333", "1/3", True),
        ("0.333", "1/3", False),
        ("3.14", "π", False),
        ("3.14", "3.141", False),
        ("5 cm", "5 m", False),
        ("", "", False),
        ("3 or 4", "3 or 4", False),
        ("unknown", "unknown", False),
        ("x + y = 2", "2", False),
        ("A", "B", False),
    ],
)
def test_same_answer(a, b, expected):
    assert same_answer(a, b) is same_answer(b, a) is expected


def test_same_answer_with_options():
    assert same_answer("C", "square", SHAPES)
    assert same_answer("no", "B", question="Even? (A) Yes (B) No")
    assert not same_answer("C", "circle", SHAPES)


@pytest.mark.parametrize(
    ("answer", "choices", "expected"),
    [
        ("C", SHAPES, "C"),
        ("(c)", SHAPES, "C"),
        ("Square.", SHAPES, "C"),
        ("C. square", SHAPES, "C"),
        ("C. circle", SHAPES, None),
        ("E", SHAPES, None),
        ("A or B", SHAPES, None),
        ("", SHAPES, None),
        ("A", [], None),
        ("A", ["B", "A"], "A"),
        ("Q", ["P", "Q"], "B"),
        ("b", ["b", "a"], "A"),
        ("D", ["C", "D"], "B"),
        ("0.5", ["1/4", "1/2"], "B"),
        ("5", ["5 cm", "5 m"], None),
        ("A circle", SHAPES, "B"),
        ("(a+b)", ["a", "(a+b)"], "B"),
    ],
)
def test_option_letter(answer, choices, expected):
    assert option_letter(answer, choices) == expected


@pytest.mark.parametrize(
    "answer",
    [
        "5",
        "-1/2",
        "12 cm",
        r"2\sqrt{3}",
        "y = 2x + 1",
        "(1, 2)",
        "[0, 1)",
        "Yes",
        "B",
        "blue",
        "New Zealand",
        "10:36",
        "no solution",
        "等腰三角形",
        "x = 1 or x = 2",
        "10-20",
        "St. Louis",
        "Trinidad and Tobago",
    ],
)
def test_gradable(answer):
    assert gradable(answer)
    assert answers_match(answer, rf"\boxed{{{answer}}}")


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "?",
        "3 or 4",
        "red or blue",
        "maybe 5",
        "not 5",
        "at least 5",
        "Cannot be determined",
        "I don't know",
        "N/A",
        "unknown",
        "无法确定",
        "Not enough information",
        "The triangle is larger because it has a longer base",
        "1/0",
        "5^{5^{5^{5^5}}}",
        r"\frac{1}{",
        "9" * 2_000,
        "4 to 5",
    ],
    ids=lambda answer: answer[:30],
)
def test_not_gradable(answer):
    assert not gradable(answer)


def test_gradable_with_options():
    assert gradable("square", SHAPES)
    assert not gradable("hexagon", SHAPES)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("$1,200.50", "1200.5"),
        ("12%", "12"),
        ("3/4", "3/4"),
        (r"-\frac{1}{8}", "-1/8"),
        ("−5 °C", "-5"),
        ("2 1/2", "5/2"),
        ("x = 7", "7"),
        ("twelve", "12"),
        ("1.5 million", "1500000"),
        (r"\sqrt{16}", "4"),
        ("1e-3", "1/1000"),
        (" 42.", "42"),
        (r"\sqrt{2}", None),
        ("2x", None),
        ("3 or 4", None),
        ("1, 2", None),
        ("blue", None),
        ("", None),
        ("1/0", None),
        ("10:36", None),
        ("2019-20", None),
        ("Q3", None),
        ("e^{-500}", None),
    ],
)
def test_as_number(answer, expected):
    assert as_number(answer) == (expected and Fraction(expected))


def test_threads_agree_with_the_main_thread():
    pairs = [("63/400", "0.1575"), ("3 kPa", "3 kilopascals")]
    pairs += [(rf"\ln {n * n}", rf"2\ln {n + n % 2}") for n in range(2, 60)]
    with ThreadPoolExecutor(8) as pool:
        verdicts = list(pool.map(lambda pair: answers_match(*pair), pairs))
    assert verdicts == [True, True] + [n % 2 == 0 for n in range(2, 60)]


@pytest.mark.parametrize(
    "response",
    [
        "5^{5^{5^{5^5}}}",
        "9^9^9^9",
        "(10^9)!",
        "((9!)!)!",
        "1e999^999",
        r"\binom{10^9}{10^8}",
        "e^{e^{e^{e^9}}}",
        r"\sin(10^{4000})",
        r"\sqrt[10^{-900}]{2}",
        "(" * 400 + "1" + ")" * 400,
        "-" * 900 + "1",
        "9" * 100_000,
        "\\boxed{" * 5_000,
        "the answer is " * 5_000,
        "<answer>" * 5_000,
        "1," * 50_000,
        "x" * 2_000_000,
    ],
    ids=lambda response: response[:20],
)
def test_huge_and_deep_responses_differ(response):
    assert not answers_match("7", response)
    assert not answers_match("x + 7", rf"\boxed{{{response}}}")


def test_text_is_never_run(tmp_path):
    target = tmp_path / "written"
    assert not answers_match("1", f"__import__('pathlib').Path('{target}').touch() or 2")
    assert not target.exists()


def test_common_answers_load_no_heavy_library():
    program = """
import sys
from verimill.tools.answers import answers_match
assert answers_match("B", "The answer is (B).", ["3", "4"]) and answers_match("3/4", "So it is 0.75 cm.")
assert answers_match("Yes", "Yes, it is.") and answers_match("1200", "The total is $1,200.")
print(*sorted({"sympy", "pint", "mpmath", "torch"} & set(sys.modules)))
"""
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.strip() == b""
    )


def test_a_bare_bound_is_comparable_but_is_no_definite_answer():
    assert same_answer("less than 30%", r"<30\%")
    assert not same_answer("<30%", "≤30%")
    assert not gradable("<30%")
    assert final_answer("The answer is at least 5.") is None
