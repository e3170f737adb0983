import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verimill.models.backend import Request
from verimill.models.served.replies import option_probabilities, read_completion, without_thinking


def token(text, alternatives=None):
    top = [{"token": name, "logprob": math.log(p)} for name, p in (alternatives or {text: 1}).items()]
    return next(entry for entry in top if entry["token"] == text) | {"top_logprobs": top}


def read(content, tokens=None, finish="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    body = {"choices": [choice | {"logprobs": {"content": tokens}}], "usage": {"completion_tokens": 8}}
    return read_completion(Request("?", max_tokens=8, options=("Yes", "No"), scored=True), body)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<think>No?</think>\n\nYes", "Yes"),
        ("No?\n</think>\n\nYes", "Yes"),
        ("\n<think>It is cut off", ""),
        ("The sign reads <think>a</think>.", "The sign reads <think>a</think>."),
        ('{"text": "</think>"}', '{"text": "</think>"}'),
    ],
)
def test_thinking_is_not_part_of_the_text(content, text):
    assert without_thinking(content) == text


@pytest.mark.parametrize(
    ("content", "message"),
    [("<think>No</think>Yes.", {}), ("Yes.", {"reasoning": "No"})],
    ids=["tags", "field"],
)
def test_probabilities_are_read_after_the_reasoning(content, message):
    thought = [token("<think>"), token("No", {"No": 0.1}), token("</think>")]
    reply = read(
        content, [*thought, token("Yes", {"Yes": 0.8, "No": 0.2}), token(".", {".": 0.5})], **message
    )
    assert reply.text == "Yes."
    assert reply.probabilities == pytest.approx((0.8, 0.2))
    assert reply.probability == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("alternatives", "options", "expected"),
    [
        ({"A": 0.4, " A": 0.1, "(A": 0.1, "a": 0.1, "B)": 0.2, "And": 0.1}, ("A", "B", "C"), (0.7, 0.2, 0)),
        ({"Sup": 0.6, "Ref": 0.3, "S": 0.1}, ("Supported", "Refuted"), (0.6, 0.3)),
        ({"No": 0.6, "Not": 0.3}, ("No", "Not sure"), (0.6, 0.3)),
        ({"The": 0.9}, ("Yes", "No"), (0, 0)),
        ({"1": 0.9}, ("10", "12"), None),
        ({"1": 0.9}, ("1", "12"), None),
        ({"red": 0.9}, ("red car", "red bus"), None),
        ({"R": 0.9}, ("R", "r"), None),
    ],
)
def test_option_probabilities(alternatives, options, expected):
    tokens = [token("\n"), token("**"), token(next(iter(alternatives)), alternatives)]
    assert option_probabilities(tokens, options) == (expected and pytest.approx(expected))


@settings(derandomize=True, deadline=None)
@given(
    st.dictionaries(st.text("aAb (1", max_size=3), st.floats(1e-6, 0.05), min_size=1, max_size=20),
    st.lists(st.text("aAb1", min_size=1, max_size=3), min_size=2, max_size=4),
)
def test_no_probability_is_counted_twice(alternatives, options):
    found = option_probabilities([token(next(iter(alternatives)), alternatives)], tuple(options))
    assert found is None or sum(found) <= sum(alternatives.values()) + 1e-9


@pytest.mark.parametrize(
    "tokens", [None, [], [{}], "x", [{"token": "Yes", "logprob": None}], [{"token": "Yes", "logprob": 0.9}]]
)
def test_malformed_log_probabilities_give_none(tokens):
    reply = read("Yes", tokens)
    assert (reply.text, reply.probability, reply.probabilities) == ("Yes", None, None)


def test_refusals_are_empty():
    assert read(None, refusal="I cannot.").text == read("Part", finish="content_filter").text == ""


def test_content_may_come_in_parts():
    assert read([{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Yes"}]).text == "Yes"


def test_a_full_cap_without_a_finish_reason_is_a_truncation():
    assert read("Yes", finish=None).truncated
    assert not read("Yes", finish="stop").truncated
