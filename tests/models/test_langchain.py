import asyncio
import base64
import contextvars
import math
import threading
from typing import Any

import pytest
from langchain_core import exceptions
from langchain_core.caches import InMemoryCache
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from PIL import Image
from pydantic import SecretStr

from verimill.errors import Rejection, Unavailable, UsageError
from verimill.models.backend import Request
from verimill.models.langchain import LangChainBackend
from verimill.tools.pictures import Picture


class Scripted(BaseChatModel):
    """`script(model, messages)` returns a message or its text."""

    script: Any
    model_name: str = "scripted"
    api_key: SecretStr = SecretStr("sk-0123456789")
    temperature: float | None = None
    max_output_tokens: int | None = None

    @property
    def _llm_type(self):
        return "scripted"

    def _generate(self, messages, stop=None, run_manager=None):
        answer = self.script(self, messages)
        message = AIMessage(answer) if isinstance(answer, str) else answer
        return ChatResult(generations=[ChatGeneration(message=message)])


class HttpError(Exception):
    def __init__(self, status_code, message=""):
        super().__init__(message)
        self.status_code = status_code


async def ask(model, *requests, concurrency=1):
    backend = LangChainBackend(model, concurrency)
    await backend.start()
    try:
        return await asyncio.gather(*map(backend.complete, requests or [Request("?")]))
    finally:
        await backend.close()


async def test_a_model_without_settings_is_called_as_it_is():
    model = FakeListChatModel(responses=["one", "<think>Hm</think>two"])
    replies = await ask(model, Request("?"), Request("?", options=("A", "B")))
    assert [(reply.text, reply.probabilities) for reply in replies] == [("one", None), ("two", None)]
    assert LangChainBackend(model, 1).name == "FakeListChatModel"


@pytest.mark.parametrize(
    "wrap", [lambda model: model, lambda model: model.with_config(tags=["a"]).with_retry()]
)
async def test_settings_reach_a_copy_of_the_model(wrap):
    model = Scripted(script=lambda used, _: f"{used.temperature} {used.max_output_tokens}")
    [reply] = await ask(wrap(model), Request("?", max_tokens=9, temperature=0.5))
    assert reply.text == "0.5 9"
    assert (model.temperature, model.max_output_tokens) == (None, None)
    assert LangChainBackend(wrap(model), 1).name == "scripted"


async def test_images_are_standard_blocks_before_the_prompt():
    picture, seen = Picture.of(Image.new("RGB", (60, 60))), []
    await ask(Scripted(script=lambda _, messages: seen.extend(messages) or "A"), Request("Look", (picture,)))
    image = {"type": "image", "base64": base64.b64encode(picture.data).decode(), "mime_type": "image/png"}
    assert seen[0].content == [image, {"type": "text", "text": "Look"}]


async def test_calls_overlap_in_threads_that_keep_the_context():
    tenant, together = contextvars.ContextVar("tenant"), threading.Barrier(3, timeout=30)
    tenant.set("ours")
    model = Scripted(script=lambda *_: f"{together.wait()} {tenant.get()}")
    replies = await ask(model, *[Request("?")] * 3, concurrency=3)
    assert {reply.text for reply in replies} == {"0 ours", "1 ours", "2 ours"}


async def test_the_hosts_cache_cannot_repeat_a_vote():
    answers = iter("AB")
    model = Scripted(script=lambda *_: next(answers), cache=InMemoryCache())
    assert [reply.text for reply in await ask(model, Request("?"), Request("?"))] == ["A", "B"]


@pytest.mark.parametrize(
    ("metadata", "text", "truncated"),
    [
        ({"finish_reason": "stop"}, "Yes", False),
        ({"finish_reason": "length"}, "Yes", True),
        ({"stop_reason": "max_tokens"}, "Yes", True),
        ({"finish_reason": "MAX_TOKENS"}, "Yes", True),
        ({"incomplete_details": {"reason": "max_output_tokens"}}, "Yes", True),
        ({"stop_reason": "refusal"}, "", False),
    ],
)
async def test_each_providers_finish_reason(metadata, text, truncated):
    content = [{"type": "reasoning", "reasoning": "Hm"}, {"type": "text", "text": "Yes"}]
    replies = iter([AIMessage(content, response_metadata=metadata), "Hello."])
    [reply] = await ask(Scripted(script=lambda *_: next(replies)))
    assert (reply.text, reply.truncated) == (text, truncated)


async def test_a_model_whose_every_reply_is_empty_is_down():
    with pytest.raises(Unavailable, match="empty"):
        await ask(Scripted(script=lambda *_: ""))


async def test_usage_and_log_probabilities():
    top = [{"token": "Yes", "logprob": math.log(0.75)}, {"token": "No", "logprob": math.log(0.25)}]
    message = AIMessage(
        "Yes",
        response_metadata={"logprobs": {"content": [top[0] | {"top_logprobs": top}]}},
        usage_metadata={"input_tokens": 5, "output_tokens": 1, "total_tokens": 6},
    )
    [reply] = await ask(Scripted(script=lambda *_: message), Request("?", options=("Yes", "No"), scored=True))
    assert (reply.prompt_tokens, reply.completion_tokens) == (5, 1)
    assert (reply.probability, *reply.probabilities) == pytest.approx((0.75, 0.75, 0.25))


async def test_a_refused_setting_is_left_to_the_model_from_then_on():
    seen = []

    def script(model, messages):
        seen.append(model.temperature)
        if model.temperature is not None:
            raise HttpError(400, "Unsupported value: 'temperature'.")
        return "fine"

    await ask(Scripted(script=script), Request("?"), Request("?"))
    assert seen == [0, None, None]


@pytest.mark.parametrize(
    ("error", "expected", "reason"),
    [
        (HttpError(401, "Bad key sk-0123456789"), UsageError, None),
        (HttpError(404), UsageError, None),
        (HttpError(429), Unavailable, None),
        (HttpError(400, "Bad image"), Rejection, "request_refused"),
        (HttpError(400, "prompt is too long"), Rejection, "prompt_too_long"),
        (exceptions.ContextOverflowError("Over."), Rejection, "prompt_too_long"),
        (ConnectionError("Refused."), Unavailable, None),
        (StopIteration(), Unavailable, None),
    ],
)
async def test_errors_become_the_contracts(error, expected, reason):
    def fail(*_):
        raise error

    with pytest.raises(expected) as caught:
        await ask(Scripted(script=fail))
    assert getattr(caught.value, "reason", None) == reason
    assert "sk-0123456789" not in str(caught.value)
