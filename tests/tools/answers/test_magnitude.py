import pytest

from verimill.tools.answers.magnitude import as_float


@pytest.mark.parametrize(
    ("answer", "value"),
    [("3/4 cm", 0.75), (r"2\sqrt{3}", 12**0.5), ("2π", 6.283185307), ("x + 1", None), ("red", None), ("10^400", None)],
)  # fmt: skip
def test_as_float(answer, value):
    assert as_float(answer) == (None if value is None else pytest.approx(value))
