import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verimill.models.structured import Form, read_form, schema_of


class Note(Form):
    text: str
    sure: bool


def text_of(raw):
    return read_form(f'{{"text": "{raw}", "sure": true}}', Note).text


@pytest.mark.parametrize(
    "latex",
    [r"\frac{1}{2}", r"3 \times 4", r"\theta = 30", r"\beta", r"\left(x\right)", r"a \neq b", r"\sqrt{2}",
     r"\text{cm}", r"\(x\)", r"\underline{x}", r"\tan(x)", r"\triangle ABC", r"\boxed{1}", r"\rho"],
)  # fmt: skip
def test_latex_survives_whether_or_not_it_was_escaped(latex):
    assert text_of(latex) == text_of(latex.replace("\\", "\\\\")) == latex


@pytest.mark.parametrize(
    "code", ["a = 1\ne = 2\nu = 3", "if a:\n\ttop = 1\n\tassert a", "x = 1\nother = 2", 'é "q"']
)
def test_code_keeps_its_line_breaks_and_tabs(code):
    assert text_of(json.dumps(code)[1:-1]) == code


def test_a_fenced_object_among_prose_is_found_and_numbers_stay_as_written():
    assert read_form('Set {a} aside.\n```json\n{"text": 2.50, "sure": false}\n```', Note).text == "2.50"


@pytest.mark.parametrize(
    "reply",
    ["", "No.", '{"text": "a"}', '{"text": "a", "sure": "perhaps"}', '{"text": "a", "sure": true',
     '{"text": "a", "sure": true} or {"text": "a", "sure": false}', '{"text": "\\ud800", "sure": true}',
     '{"a":' * 100_000],
)  # fmt: skip
def test_anything_else_is_refused(reply):
    with pytest.raises(ValueError, match=r"JSON|sure"):
        read_form(reply, Note)


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_no_control_character_is_ever_stored(text):
    found = read_form(json.dumps({"text": text, "sure": True}), Note).text
    assert not any(ord(character) < 32 and character not in "\n\t" for character in found)


def test_the_prompt_describes_the_form():
    assert schema_of(Note)[1].endswith('{"text": <string>, "sure": <boolean>}')
