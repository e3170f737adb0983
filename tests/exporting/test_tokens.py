import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verimill.exporting.tokens import QWEN_PIXELS, has_special_token, image_tokens


@pytest.mark.parametrize(
    "token",
    [
        *("<image>", "<video>", "<audio>", "<|image_pad|>", "<|im_end|>", "<｜hy_eos｜>", "<turn|>", "</s>"),
        *("<end_of_utterance>", "<row_1_col_2>", "<global-img>", "<IMG_CONTEXT>", "[IMG]", "</think>"),
    ],
)
def test_special_tokens_are_found(token):
    assert has_special_token(f"It reads {token}.")


@pytest.mark.parametrize(
    "text", ["0<|x|<1 and |y|>2", "the group <a_1>", "a<b-c>d", "<b>bold</b>", "<image1>"]
)
def test_mathematics_is_not_taken_for_one(text):
    assert not has_special_token(text)


@pytest.fixture(scope="module")
def smart_resize():
    return pytest.importorskip("transformers.models.qwen2_vl.image_processing_qwen2_vl").smart_resize


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(56, 8000), st.integers(56, 8000))
def test_images_are_counted_as_qwen_counts_them(smart_resize, width, height):
    resized = smart_resize(height, width, 28, *QWEN_PIXELS)
    # Where a side comes to a whole number of patches, Qwen's floats can lose one.
    assert 1 <= image_tokens((width, height)) / (math.prod(resized) // 28**2) < 1.02


def test_a_trainers_own_resizing_comes_first():
    assert image_tokens((56, 56), (560**2, 1120**2)) == 20**2
    assert image_tokens((4480, 4480), (560**2, 1120**2)) == 40**2
