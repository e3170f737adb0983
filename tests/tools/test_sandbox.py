from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verimill.tools.sandbox import MAX_CODE_CHARS, Outcome, check_assertions, run_program


def test_the_last_expression_is_the_value():
    assert run_program("y = x * 2\ny + code", x=20, code=2) == Outcome(42)
    assert run_program("from decimal import Decimal\nDecimal('1.50') * 2").value == Decimal("3.00")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 +", "SyntaxError"),
        ("1 / 0", "ZeroDivisionError"),
        ("while True: pass", "Timeout"),
        ("'x' * 10**10", "MemoryError"),
        ("def f(): return f()\nf()", "RecursionError"),
        ("for _ in range(10**6): print('x' * 100)", "MemoryError"),
        ("'x' * 10**6", "result is longer"),
        ("a = [1]\nfor _ in range(40): a = [a, a]\na", "result is longer"),
        ("1" + " " * MAX_CODE_CHARS, "code is longer"),
        ("'\ud800'", "Error"),
    ],
    ids=range(10),
)
def test_a_limit_or_crash_is_an_error_and_the_next_run_works(code, cause):
    outcome = run_program(code)
    assert outcome.value is None
    assert cause in outcome.error
    assert run_program("1").value == 1


def test_files_are_out_of_reach(tmp_path):
    (tmp_path / "a").write_text("text")
    assert run_program("open(path).read()", path=str(tmp_path / "a")).error
    assert run_program("open(path, 'w').write('x')", path=str(tmp_path / "b")).error
    assert not (tmp_path / "b").exists()


def test_runs_share_nothing_and_print_nothing(capfd):
    assert run_program("kept = 1\nprint('noise')") == Outcome()
    assert "NameError" in run_program("kept").error
    assert capfd.readouterr().out == ""


def test_threads_get_their_own_results():
    with ThreadPoolExecutor(8) as threads:
        values = threads.map(lambda n: run_program("n * n", n=n).value, range(40))
    assert list(values) == [n * n for n in range(40)]


CONSTRAINING = [
    "assert answer == 3 + 4",
    "assert answer + 3 == 10, 'sum'",
    "Here it is:\n```python\nassert answer == sum([3, 4])\n```\nDone.",
    "    a, b = 3, 4\n    assert a < b\n    assert answer == a + b",
    "double = answer * 2\nassert double == 14",
    "import math\nassert math.isclose(answer, 49 ** 0.5)",
    "def check(answer):\n    assert answer == 3 + 4\ncheck(answer)",
    "def gap():\n    return answer - 3\nassert gap() == 4",
    "sides = [3]\nsides.append(answer)\nassert sum(sides) == 10",
    "if answer != 3 + 4:\n    assert False",
    "total = 0\nfor n in (3, 4):\n    total += n\nassert answer == total",
    "if 3 < 4:\n    x = 7\nelse:\n    x = 8\nassert answer == x",
    "a, b = 3, 4\nif a < b:\n    assert answer == 7\nelse:\n    assert answer == 8",
]


@pytest.mark.parametrize("code", CONSTRAINING)
def test_real_constraints_pass_the_right_answer_and_fail_a_wrong_one(code):
    assert check_assertions(code, 7, [6, 8, 70]).status == "passed"
    assert check_assertions(code, 8, [7, 9]).status == "failed"


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("assert answer ==", "does not parse"),
        ("assert " + "-" * 9000 + "answer", "does not parse"),
        ("assert answer == missing", "NameError"),
        ("while True: pass\nassert answer == 3 + 4", "Timeout"),
        ("answer == 3 + 4", "no assertion"),
        ("assert 3 + 4 == 7", "touches"),
        ("def check(answer):\n    assert answer == 3 + 4\ncheck(8)", "touches"),
        ("answer = 3 + 4\nassert answer == 3 + 4", "overwrites"),
        ("def f():\n    global answer\n    answer = 1\nf()\nassert answer == 3 + 4", "overwrites"),
        ("assert answer == 3 + 4\nif answer:\n    return\nassert answer == 3 + 5", "outside function"),
        ("assert answer > 0", "also accept"),
        ("assert answer == answer", "also accept"),
        ("def unused():\n    assert answer == 3 + 5", "also accept"),
        ("assert 1 + 1 == 3\nassert answer == 3 + 4", "unrelated"),
        ("assert answer == 3 + 5 and 1 + 1 == 3", "unrelated"),
        ("a, b = answer, 2\nassert b == 3\nassert a == 3 + 4", "unrelated"),
        ("assert answer == 7", "bare literal"),
        ("assert 8 == answer", "bare literal"),
        ("expected = 7\nassert int(answer) == expected", "bare literal"),
        ("assert abs(answer - 7.0) < 1e-6", "bare literal"),
        ("import math\nassert math.isclose(answer, 7, rel_tol=1e-3)", "bare literal"),
        ("assert str(answer).strip() in ('7', 'seven')", "bare literal"),
        ("assert answer > 0 and answer == 7", "bare literal"),
        ("try:\n    assert answer == 3 + 5\nexcept AssertionError:\n    pass", "catches"),
        ("assert 1 / (answer - 6) == 1", "stopped on the wrong value"),
    ],
    ids=lambda text: text[:30],
)
def test_code_that_proves_nothing_is_void(code, why):
    checked = check_assertions(code, 7, [6, 8])
    assert checked.status == "void"
    assert why in checked.detail


@pytest.mark.parametrize(
    "draw",
    [
        "from random import random",
        "import random as module\nrandom = module.random",
        "found = {}\nexec('from random import random', found)\nrandom = found['random']",
    ],
)
def test_no_value_is_refused_because_of_what_an_earlier_one_left(draw):
    first = run_program("import random\nrandom.random()").value
    checked = check_assertions(f"{draw}\nassert random() == {first} + 0 * answer", 7, [6, 8])
    assert "also accept" in checked.detail


def test_each_value_starts_with_no_variables():
    code = "try:\n    runs += 1\nexcept NameError:\n    runs = 1\nassert runs + 0 * answer == 1"
    assert "also accept" in check_assertions(code, 7, [6, 8]).detail


def test_a_limit_on_a_wrong_value_does_not_hide_that_the_answer_fails():
    code = "filler = 'x' * (answer - 8) ** 20\nassert answer == 3 + 4"
    assert check_assertions(code, 8, [11]).status == "failed"
    assert "stopped on the wrong value 11" in check_assertions(code, 7, [9, 11]).detail


def test_text_answers():
    code = "sales = {'North': 3, 'South': 9}\nassert answer == max(sales, key=sales.get)"
    assert check_assertions(code, "South", ["North"]).status == "passed"
    assert check_assertions(code, "North", ["South"]).status == "failed"
    assert check_assertions(code, "South", ["South"]).status == "void"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(-99, 99), st.integers(-99, 99), st.integers(-1, 1))
def test_a_sum_passes_exactly_when_it_is_right(a, b, slip):
    answer = a + b + slip
    checked = check_assertions(f"assert answer == {a} + {b}", answer, [answer - 1, answer + 1])
    assert checked.status == ("failed" if slip else "passed")


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text())
def test_arbitrary_text_is_void(text):
    assert check_assertions(text, 7, [8]).status == "void"
