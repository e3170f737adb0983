import pytest

from verimill.errors import Unavailable, UsageError
from verimill.models.served.failures import Outage, classify


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "This model's maximum context length is 4096 tokens. However, your prompt contains 5000"),
        (400, "The decoder prompt (length 5000) is longer than the maximum model length of 4096."),
        (400, "Input length (5000) exceeds model's maximum context length (4096)."),
        (400, "max_tokens must be at least 1, got -904."),
        (400, "The input (5000 tokens) is longer than the model's context length (4096 tokens)."),
        (400, "request (9011 tokens) exceeds the available context size (4096 tokens)"),
        (400, "Your input exceeds the limit. [context_length_exceeded]"),
        (400, "prompt is too long: 210000 tokens > 200000 maximum"),
        (400, "The input token count (5000) exceeds the maximum number of tokens allowed (4096)."),
        (400, "The prompt has 9010 tokens, but the model takes at most 8192"),
        (413, "Request Entity Too Large"),
    ],
)
def test_too_long_a_prompt(status, message):
    assert classify(status, message).reason == "prompt_too_long"


@pytest.mark.parametrize(
    ("status", "message", "remedy"),
    [
        (401, "Unauthorized", "VERIMILL_API_KEY"),
        (403, "Forbidden", "VERIMILL_API_KEY"),
        (404, 'model "a:7b" not found, try pulling it first', "--model"),
        (400, "Server is pinned to 'a'; requested 'b'.", "--model"),
        (404, "Not Found", "path"),
        (407, "", "NO_PROXY"),
    ],
)
def test_what_the_user_must_fix(status, message, remedy):
    error = classify(status, message)
    assert isinstance(error, UsageError)
    assert remedy in str(error)


@pytest.mark.parametrize(("status", "message"), [(429, "Over. [insufficient_quota]"), (402, "Pay.")])
def test_an_exhausted_quota_is_not_retried(status, message):
    assert type(classify(status, message)) is Unavailable


@pytest.mark.parametrize(
    ("status", "message"),
    [(429, "Too many tokens for this context window a minute"), (500, "Context size has been exceeded.")],
)
def test_overload_is_not_mistaken_for_a_long_prompt(status, message):
    error = classify(status, message)
    assert isinstance(error, Outage)
    assert error.overloaded


def test_a_server_error_does_not_reject_a_row():
    assert isinstance(classify(500, "CUDA error: operation not supported"), Unavailable)
