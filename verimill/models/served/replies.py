"""From what a model wrote, and its log-probabilities in OpenAI's layout, to a `Reply`."""

import itertools
import math
import string
from collections import defaultdict
from typing import Any

from verimill.models.backend import Reply, Request

Token = dict[str, Any]
"""`token`, `logprob` and, for the likeliest alternatives, `top_logprobs`."""

THINK_START, THINK_END = "<think>", "</think>"
DECORATION = string.whitespace + "▁ĠĊ()[]{}*`\"'.,:"


def read_completion(request: Request, body: Any) -> Reply:
    """Read a chat completion. One of another shape raises a built-in error."""
    choice = body["choices"][0]
    message, finish = choice["message"], choice.get("finish_reason")
    if body.get("error") or choice.get("error") or finish in ("error", "abort"):
        raise ValueError("The server gave up on the reply.")
    content = message.get("content") or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    usage = body.get("usage") or {}
    written = int(usage.get("completion_tokens") or 0)
    withheld = finish == "content_filter" or message.get("refusal")
    truncated = finish in ("length", "model_length") or (not finish and written >= request.max_tokens)
    if usage.get("completion_tokens") == 0 and not (content or withheld or truncated):
        raise ValueError("No model wrote this.")
    return build_reply(
        request,
        "" if withheld else content,
        truncated=truncated,
        usage=(int(usage.get("prompt_tokens") or 0), written),
        logprobs=choice.get("logprobs"),
        reasoned=bool(message.get("reasoning") or message.get("reasoning_content")),
    )


def build_reply(
    request: Request, content: str, *, truncated: bool, usage: tuple[int, int], logprobs: Any, reasoned: bool
) -> Reply:
    """`usage` is the prompt's and the reply's tokens. `reasoned` says that reasoning came separately."""
    text = without_thinking(content)
    probability = probabilities = None
    if text and (request.scored or request.options):
        try:
            tokens = logprobs["content"]
            if reasoned or THINK_END in content:
                tokens = _after_reasoning(tokens, text)
            if request.scored and tokens:
                probability = math.prod(map(_probability, tokens))
            if request.options:
                probabilities = option_probabilities(tokens, request.options)
        except LookupError, TypeError, ValueError, AttributeError:
            probability = probabilities = None  # Absent or malformed: the caller falls back on votes.
    return Reply(text, truncated, *usage, probability, probabilities)


def without_thinking(content: str) -> str:
    """The opening tag may be part of the chat template, and the closing one cut off."""
    before, closed, after = content.partition(THINK_END)
    opened = before.lstrip().startswith(THINK_START)
    if opened or (closed and THINK_START not in before and after[:1] in ("", "\n")):
        return after.strip()
    return content.strip()  # Tags elsewhere are being quoted.


def option_probabilities(tokens: list[Token], options: tuple[str, ...]) -> tuple[float, ...] | None:
    """Each option's probability as the first token that is not blank; None if that cannot tell them apart."""
    first = next((token for token in tokens if _plain(token["token"])), None)
    if first is None or not first.get("top_logprobs"):
        return None
    mass: dict[str, float] = defaultdict(float)
    for alternative in first["top_logprobs"]:
        mass[_plain(alternative["token"])] += _probability(alternative)
    mass.setdefault(_plain(first["token"]), _probability(first))
    mass.pop("", None)
    # An option's first token is the longest listed one that it starts with.
    names = [_plain(option) for option in options]
    starts = [max(filter(name.startswith, mass), key=len, default=name) for name in names]
    if len(set(starts)) < len(options) or "" in names:
        return None
    return tuple(min(1.0, mass.get(start, 0.0)) for start in starts)


def _after_reasoning(tokens: list[Token], text: str) -> list[Token]:
    """The tokens from where `text` starts; none if it cannot be found among them."""
    pieces = [token["token"] for token in tokens]
    written = "".join(pieces)
    if THINK_END in written:
        start = written.find(text, written.index(THINK_END) + len(THINK_END))
    else:
        start = written.rfind(text)
    ends = itertools.accumulate(map(len, pieces))
    return [token for token, end in zip(tokens, ends, strict=True) if 0 <= start < end]


def _plain(text: str) -> str:
    return text.strip(DECORATION).casefold()


def _probability(token: Token) -> float:
    if not token["logprob"] <= 1e-3:
        raise ValueError("Not a log-probability.")
    return math.exp(min(0.0, token["logprob"]))
