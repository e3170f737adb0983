from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verimill.tools.figures import text
from verimill.tools.figures.text import printed_numbers
from verimill.tools.ocr import Word


@pytest.mark.parametrize(
    ("printed", "value", "unit"),
    [
        ("$1,200.50", "1200.50", "$"),
        ("−3.5%", "-3.5", "%"),
        ("€-40", "-40", "€"),
        ("(1,200)", "-1200", ""),
        ("12 500 km²", "12500", "km²"),
        ("$1.2M", "1.2", "$M"),
        ("30元", "30", "元"),
    ],
)
def test_numbers(printed, value, unit):
    number = text.parse_number(printed)
    assert (str(number.value), number.unit) == (value, unit)


@pytest.mark.parametrize(
    "printed", ["", "1,23", "8:15", "10-19", "<5", "007", "3rd", "5 May", "1O", "3月", "9" * 5000]
)
def test_not_numbers(printed):
    assert text.parse_number(printed) is None


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from(["{:,f}", "{:f} kg", "${:,f}", "{:f}%"]))
@settings(derandomize=True, deadline=None)
def test_a_printed_number_is_read_back(value, form):
    assert text.parse_number(form.format(value)).value == value


def test_printed_numbers():
    words = [Word(line, (0, 0, 1, 1), 1) for line in ("Ages 10-19: 1,250", "x = −0.5", "COVID-7", "1,2,3")]
    assert printed_numbers(words) == set(map(Decimal, ["10", "19", "1250", "-0.5", "7", "1", "2", "3"]))


def test_summaries():
    assert all(map(text.is_summary, ["Total", "Grand total", "Sub-total", "All regions", "Avg.", "合计"]))
    assert not any(map(text.is_summary, ["Summer", "Allen Park", "Meantime", "Mall"]))


def test_labels_that_are_not_comparable():
    assert text.names_different_measures(["Mass (kg)", "Depth (m)"])
    assert text.names_different_measures(["Revenue", "Employees", "Stores"])
    assert not text.names_different_measures(["Tea (kg)", "Rice (kg)"])
    assert not text.names_different_measures(["Perth (WA)", "Lima", "Oslo"])


def test_wrapped_lines_are_joined_as_printed():
    pairs = [("Air", "purifier"), ("Self-", "employed"), ("降水", "量")]
    assert [text.join(pair) for pair in pairs] == ["Air purifier", "Self-employed", "降水量"]
