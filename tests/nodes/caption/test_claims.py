import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verimill.nodes.caption.claims import parts, plainer, sentences, shorter, spans


def split_claims(text):
    return list(dict.fromkeys(part for sentence in sentences(text) for part in parts(sentence)))


@pytest.mark.parametrize(
    ("caption", "claims"),
    [
        ("A dog runs. It is brown!", ["A dog runs", "It is brown"]),
        ("The video shows a plain, pale wall with a clock.", ["a plain, pale wall", "a clock"]),
        ("A man reads while a cat sleeps.", ["A man reads", "a cat sleeps"]),
        ("The girl, dressed in red, is singing.", ["The girl dressed in red", "The girl is singing"]),
        (
            "A black and white cow stands and looks up.",
            ["A black and white cow stands", "A black and white cow looks up"],
        ),
        ("There is a desk, a lamp, and two chairs.", ["A desk", "a lamp", "two chairs"]),
        ('A sign says "Stop, and the bus waits".', ['A sign says "Stop, and the bus waits"']),
        ("Dr. Lee lifts 2.5 kg.", ["Dr. Lee lifts 2.5 kg"]),
        ("一只狗在跑，一只猫在睡觉。天很蓝。", ["一只狗在跑", "一只猫在睡觉", "天很蓝"]),
        ("The flags are red, blue, and green.", ["The flags are red, blue, and green"]),
        (" ... ", []),
    ],
)
def test_split_claims(caption, claims):
    assert [claim.lower() for claim in split_claims(caption)] == [claim.lower() for claim in claims]


def test_a_cut_off_reply_loses_its_last_sentence_even_if_it_ends_in_a_stop():
    assert sentences("A cat naps. It weighs 2.", cut_off=True) == ["A cat naps."]
    assert sentences("Here it is:\n1. a cat naps") == ["A cat naps."]


@pytest.mark.parametrize(
    ("sentence", "left"),
    [
        ("The sky is pink and grey, creating a calm mood.", "The sky is pink and grey."),
        ("The dog, with a brown coat, is walking.", None),
        ("In the room that is behind her, with a lamp.", None),
        ("The table holds a cup, a plate, and a fork.", None),
    ],
)
def test_a_clause_is_cut_only_where_a_sentence_is_left(sentence, left):
    assert shorter(sentence) == left


@pytest.mark.parametrize(
    ("sentence", "plain"),
    [
        (
            "A serene, open field lies under a peaceful and clear sky.",
            "An open field lies under a clear sky.",
        ),
        ("The flower, likely a tulip, is red.", "The flower is red."),
        ("It shows a flower, possibly a tulip, with a stem.", "It shows a flower, with a stem."),
        ("It is a lush, serene, and wide field.", "It is a lush and wide field."),
        ("The lake is serene.", "The lake is serene."),
    ],
)
def test_plainer(sentence, plain):
    assert plainer(sentence) == plain


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                "a",
                "The",
                "dog",
                "with",
                "is",
                "and",
                ",",
                ".",
                '"',
                "\n",
                "-",
                "while",
                "狗",
                "。",
                ":",
                "there is",
            ]
        )
    )
)
def test_any_text_splits_into_whole_sentences_and_claims_that_say_something(tokens):
    text = " ".join(tokens).replace(" ,", ",")
    assert all(sentence.rstrip('"')[-1] in ".。" for sentence in sentences(text))
    assert all(claim.strip() for claim in split_claims(text))
    assert bool(split_claims(text)) == bool(sentences(text))


def test_a_denied_list_stays_one_claim():
    found = spans("It stays fixed, with no visible panning, tilting or zooming, as hands move in the frame.")
    assert any(span.endswith("no visible panning, tilting or zooming") for span in found)
