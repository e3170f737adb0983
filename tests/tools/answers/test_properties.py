from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from verimill.tools.answers import (
    answers_match,
    as_number,
    final_answer,
    gradable,
    same_answer,
    split_options,
)

seeded = settings(derandomize=True, deadline=None, max_examples=200)

PIECES = [
    *"0123456789+-*/^_=<>()[]{},.:;!%$°| \nxyeiABCπ√∞±≈或是",
    " or ",
    " and ",
    " not ",
    " cm",
    "0.5",
    "10",
    r"\frac",
    r"\sqrt",
    r"\boxed{",
    r"\sin",
    r"\log",
    r"\cup",
    r"\text{",
    "The answer is ",
    "Yes",
    "<answer>",
    "</answer>",
]
noise = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
integers = st.integers(-(10**9), 10**9)
small = st.integers(-20, 20)
frames = st.sampled_from(
    [
        "{}",
        "The answer is {}.",
        r"So we get $\boxed{{{}}}$.",
        "Since 7 < 9, the result is {}.",
        "所以答案是{}。",
        "<think>Is it 3?</think><answer>{}</answer>",
        '{{"answer": "{}"}}',
        "**Final answer:** ${}$",
    ]
)


@seeded
@given(noise, noise)
def test_any_text_gets_a_verdict_and_sameness_is_symmetric(a, b):
    assert same_answer(a, b) == same_answer(b, a)
    assert answers_match(a, b) in (True, False)
    assert final_answer(a, ["1", b]) in ("A", "B", None)
    assert len(split_options(a + b)[1]) != 1


@seeded
@given(noise)
def test_a_gold_answer_matches_an_identical_response(answer):
    assert answers_match(answer, answer) == bool(answer.strip())


@seeded
@given(noise)
def test_a_gradable_answer_is_the_same_as_itself(answer):
    assert not gradable(answer) or same_answer(answer, answer)


@seeded
@given(integers, integers, frames, st.sampled_from(["{}", "{:,}", "{}.0", "{} cm", "x = {}"]))
def test_integers_match_only_themselves(a, b, frame, style):
    response = frame.format(style.format(a))
    assert answers_match(a, response)
    assert answers_match(b, response) == (a == b)


@seeded
@given(small, st.integers(1, 99), st.integers(1, 9), frames, st.sampled_from(["{}/{}", r"\frac{{{}}}{{{}}}"]))
def test_fractions_match_in_any_terms(above, below, factor, frame, style):
    written = style.format(above * factor, below * factor)
    assert as_number(written) == Fraction(above, below)
    assert answers_match(f"{above}/{below}", frame.format(written))
    assert not answers_match(f"{above + 1}/{below}", frame.format(written))


@seeded
@given(
    integers, st.integers(1, 99), frames, st.sampled_from(["{} or {}", "{}, {}", "either {} or {}", "{}或{}"])
)
def test_a_hedge_matches_neither_side(a, step, frame, style):
    response = frame.format(style.format(a, a + step))
    assert not answers_match(a, response)
    assert not answers_match(a + step, response)


@seeded
@given(small, small, frames)
def test_a_product_matches_its_expansion(a, b, frame):
    response = frame.format(f"(x{a:+})(x{b:+})")
    assert answers_match(f"x^2{a + b:+}x{a * b:+}", response)
    assert not answers_match(f"x^2{a + b:+}x{a * b + 1:+}", response)


@seeded
@given(small.filter(bool), small, small.filter(bool), frames)
def test_a_rearranged_line_matches(slope, height, k, frame):
    response = frame.format(f"{k * slope}x{-k:+}y = {-k * height}")
    assert answers_match(f"y = {slope}x{height:+}", response)
    assert not answers_match(f"y = {slope}x{height + 1:+}", response)


@seeded
@given(st.lists(small, min_size=2, max_size=6, unique=True), st.data(), frames)
def test_order_matters_in_tuples_but_not_in_sets(items, data, frame):
    shuffled = data.draw(st.permutations(items))
    a, b = (", ".join(map(str, x)) for x in (items, shuffled))
    assert answers_match(f"{{{a}}}", frame.format(rf"\{{{b}\}}"))
    assert answers_match(f"({a})", frame.format(f"({b})")) == (items == shuffled)


@seeded
@given(small, st.integers(1, 9), st.booleans(), st.booleans(), frames)
def test_an_inequality_matches_only_its_interval(low, width, left, right, frame):
    response = frame.format(f"{low} {'<≤'[left]} x {'<≤'[right]} {low + width}")
    matched = [a + b for a in "([" for b in ")]" if answers_match(f"{a}{low}, {low + width}{b}", response)]
    assert matched == ["(["[left] + ")]"[right]]


@seeded
@given(st.lists(small, min_size=4, max_size=4), frames)
def test_a_matrix_differs_from_its_transpose(cells, frame):
    a, b, c, d = cells
    response = frame.format(rf"\begin{{bmatrix}} {a} & {b} \\ {c} & {d} \end{{bmatrix}}")
    assert answers_match(f"[[{a}, {b}], [{c}, {d}]]", response)
    assert answers_match(f"[{a}, {c}; {b}, {d}]", response) == (b == c)


@seeded
@given(st.lists(st.integers(0, 999), min_size=2, max_size=6, unique=True), st.data(), frames)
def test_a_response_earns_one_option_only(values, data, frame):
    choices, index = [f"{value} cm" for value in values], data.draw(st.integers(0, len(values) - 1))
    letter = "ABCDEF"[index]
    named = data.draw(st.sampled_from([letter, f"({letter})", f"({letter}) {choices[index]}", values[index]]))
    assert [x for x in choices if answers_match(x, frame.format(named), choices)] == [choices[index]]
