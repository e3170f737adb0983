import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verimill.exporting.wording import word
from verimill.rewards import trl_reward


def worded(question="What is shown?", answer="7", images=1, **fields):
    return word({"question": question, "answer": answer, "images": ["a.png"] * images, **fields})


def pay(text, response):
    return trl_reward([text.prompt], [response], [text.answer], [text.choices], [text.question])[0]


@pytest.mark.parametrize(
    "answer",
    [
        "-5",
        "50%",
        "$12.50",
        "{1, 2, 3}",
        r"\{1, 2\}",
        r"\frac{\sqrt{3}}{2}",
        r"$2\pi$",
        r"\(x^{2}+1\)",
        r"\boxed{12}",
        r"\begin{pmatrix}1 & 2 \\ 3 & 4\end{pmatrix}",
        "[0, 1)",
        "30°",
        "Yes",
        "New York",
        "R&D",
        "北京",
        "5厘米",
    ],
)
@pytest.mark.parametrize(
    ("question", "reasoning"),
    [("What is shown?", "First 3, then 4. It is not 9."), ("图中是什么？", "先看3，再看4。")],
)
def test_the_reward_pays_the_completion(answer, question, reasoning):
    text = worded(question, answer, reasoning=reasoning)
    assert text.completion.startswith(reasoning) and text.completion.count("\\boxed") == 1
    assert pay(text, text.completion) == 1
    assert pay(text, worded(question, "987", reasoning=reasoning).completion) == 0


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.integers(-999, 9999), min_size=2, max_size=8, unique=True), st.data())
def test_only_the_right_option_is_paid_by_letter_or_text(values, data):
    right = data.draw(st.integers(0, len(values) - 1))
    text = worded(answer="ABCDEFGH"[right], choices=list(map(str, values)), reasoning="Read the bar.")
    assert pay(text, text.completion) == 1
    for place, value in enumerate(values):
        letter = "ABCDEFGH"[place]
        assert f"\n{letter}. {value}\n" in text.prompt
        assert pay(text, rf"\boxed{{{letter}}}") == pay(text, rf"\boxed{{{value}}}") == (place == right)


@pytest.mark.parametrize("choices", [None, ["red", "blue"], ["A", "B"]])
def test_options_inside_the_question_are_shown_once(choices):
    text = worded("Which colour is it?\n(A) red\n(B) blue", "B", choices=choices)
    assert text.prompt.count("blue") == 1 and "letter" in text.prompt
    assert (text.question, text.choices) == ("Which colour is it?", ["red", "blue"])


def test_the_prompt_letters_the_options_as_the_solvers_saw_them():
    text = worded("Which colour is it?\n(A) red\n(B) blue", "A", choices=["both", "neither"])
    assert text.prompt.startswith("Which colour is it?\n(A) red\n(B) blue\nA. both\nB. neither\n\n")


def test_a_chinese_question_is_asked_and_answered_in_chinese():
    text = worded("图中有几个三角形？")
    assert "请逐步推理" in text.prompt and text.completion == r"最终答案：\boxed{7}"


@pytest.mark.parametrize(
    ("question", "images", "stem"),
    [
        ("<image>\nhow many?", 1, "how many?"),
        ("<image> <image>Find x.", 2, "Find x."),
        ("Find x.\n<image>", 1, "Find x."),
        ("<image> is a tag of what?", 1, "<image> is a tag of what?"),
        ("What is <image>", 1, "What is <image>"),
    ],
)
def test_only_marks_that_stand_for_the_rows_images_are_removed(question, images, stem):
    assert worded(question, images=images).question == stem
