import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verimill.tools.answers import split_options

STEM = "Which is largest?"


@pytest.mark.parametrize(
    "tail",
    [
        " Choices: (A) 1 (B) 2.5 (C) x + 1",
        "  choice: (A) 1 (B) 2.5 (C) x + 1",
        "\nOptions:\nA. 1\nB. 2.5\nC. x + 1",
        "\nA: 1\nB: 2.5\nC: x + 1\n",
        "\r\nA) 1\r\nB) 2.5\r\nC) x + 1",
        " A. 1 B. 2.5 C. x + 1",
        " A. 1, B. 2.5, C. x + 1",
        " (a) 1 (b) 2.5 (c) x + 1",
        " (A) 1, (B) 2.5, or (C) x + 1",
        "\n- A. 1\n- B. 2.5\n- C. x + 1",
        "\n**A.** 1\n**B.** 2.5\n**C.** x + 1",
        " [A] 1 [B] 2.5 [C] x + 1",
        "\nChoices:\nA:1\nB:2.5\nC:x + 1",
        " Answer Choices: (A)1 (B)2.5 (C)x + 1",
        "\nA. 1\nB. 2.5\nC. x + 1\nAnswer with the option's letter.",
        " (A) 1 (B) 2.5 (C) x + 1 Please answer with one letter.",
        r" \textbf{(A) }1\qquad\textbf{(B) }2.5\qquad\textbf{(C) }x + 1",
        "\nA. 1    B. 2.5\nC. x + 1",
    ],
)
def test_english_layouts(tail):
    assert split_options(STEM + tail) == (STEM, ["1", "2.5", "x + 1"])


@pytest.mark.parametrize(
    "tail",
    [
        "A．30° B．45° C．60°",
        "\nA、30°\nB、45°\nC、60°",
        "（A）30°（B）45°（C）60°",
        "选项：A. 30°；B. 45°；C. 60°",
        "A.30°B.45°C.60°",
        "Ａ．30°　Ｂ．45°　Ｃ．60°",
    ],
)
def test_chinese_layouts(tail):
    stem = "如图，点A、B、C在圆上，则∠A的度数是（　）"
    assert split_options(stem + tail) == (stem, ["30°", "45°", "60°"])


@pytest.mark.parametrize(
    ("stem", "tail", "options"),
    [
        ("Is ∠A the same as ∠B?", " choice: (A) Yes (B) No", ["Yes", "No"]),
        ("Which one?", " Choices: (A) A (B) B (C) C", ["A", "B", "C"]),
        ("Which one?", "\nA. (A)\nB. (B)\nC. (C)", ["(A)", "(B)", "(C)"]),
        ("Which one?", "\nA. Point B.\nB. Point A.\nC. Neither", ["Point B.", "Point A.", "Neither"]),
        ("Which one?", " (A) 1 (B) 2 (C) both (A) and (B)", ["1", "2", "both (A) and (B)"]),
        ("Start at A. Walk to B. How far is it?", " A. 1 B. 2", ["1", "2"]),
        ("Compare P(A) and P(B).", "\n(A) P(A) > P(B)\n(B) equal", ["P(A) > P(B)", "equal"]),
        ("The area is", " (A) 1 (B) 2 (C) 3 (D) 4", ["1", "2", "3", "4"]),
        (
            "Which is true?",
            "\nA. x is 1\nB. x is 2\nand y is 3\nC. no",
            ["x is 1", "x is 2\nand y is 3", "no"],
        ),
    ],
)
def test_letters_inside_stems_and_options(stem, tail, options):
    assert split_options(stem + tail) == (stem, options)


@pytest.mark.parametrize(
    "question",
    [
        "",
        "What is f(A) + f(B) + f(C)?",
        "Points A, B, C lie on a circle. Find AB.",
        "The line passes through A. It meets the circle at B. The centre is C. Find the radius.",
        "Given A(1, 2), B(3, 4) and C(5, 6), find the area.",
        "(a) Find the area. (b) Find the perimeter.",
        "A square has side 2.\n(a) What is its area?\n(b) What is its perimeter?",
        "Find: (a) the area (b) the perimeter (c) the diagonal",
        "Figures (A) and (B) show two graphs. Which is steeper?",
        "Figure (a) shows a cube, (b) shows its net and (c) shows a cut. How many faces are there?",
        "Of the shapes (A), (B), (C) and (D), which is a square?",
        "The scores are A: 5, B: 7, C: 9. What is the mean?",
        "The sets are:\nA: {1, 2}\nB: {2, 3}\nWhat is their union?",
        "The sets are:\nA: {1, 2}\nB: {2, 3}\nFind their union.",
        "如图，点A、B、C、D在同一直线上，求AB的长。",
        "已知A、B两点，求距离",
        "What is the ratio A:B:C?",
        "Two events have P (A) = 0.2, P (B) = 0.3 and P (C) = 0.1. Find the sum.",
        "Pick one. (A) 1 (C) 3",
    ],
)
def test_questions_without_options(question):
    assert split_options(question) == (question, [])


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.from_regex(r"[1-9][0-9]{0,3}( cm| apples|°)?", fullmatch=True), min_size=2, max_size=8),
    st.sampled_from(["({})", "{}.", "{})", "{}:"]),
    st.sampled_from([" ", "\n"]),
)
def test_written_options_are_read_back(options, label, gap):
    written = [f"{label.format(letter)} {text}" for letter, text in zip("ABCDEFGH", options, strict=False)]
    assert split_options(gap.join([STEM, *written])) == (STEM, options)
