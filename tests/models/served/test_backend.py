import asyncio
from base64 import b64encode

import pytest
from PIL import Image

from tests.support.server import Respond, scripted_server
from verimill.errors import Rejection, Unavailable, UsageError
from verimill.models.backend import Request
from verimill.models.served import ServedBackend
from verimill.settings.model import ModelSettings
from verimill.tools.pictures import Picture


def echo(call):
    return call.prompt


async def test_a_request_has_its_images_first_and_nothing_unasked(connect):
    pictures = tuple(Picture.of(Image.new("RGB", (60, 60), colour)) for colour in ("red", "blue"))
    with scripted_server(echo) as server:
        backend = await connect(server.url, extra_body={"top_p": 0.9})
        reply = await backend.complete(Request("Two words", pictures, 7, temperature=0.5, seed=2**40 + 3))
    images = [
        {
            "type": "image_url",
            "image_url": {"url": f"data:image/{picture.format};base64,{b64encode(picture.data).decode()}"},
        }
        for picture in pictures
    ]
    assert server.calls[0].body == {
        "model": "scripted",
        "messages": [{"role": "user", "content": [*images, {"type": "text", "text": "Two words"}]}],
        "max_tokens": 7,
        "temperature": 0.5,
        "seed": 3,
        "top_p": 0.9,
    }
    assert (reply.text, reply.prompt_tokens, reply.completion_tokens) == ("Two words", 131, 2)


@pytest.mark.parametrize("logprobs", [True, False])
async def test_probabilities_come_only_from_a_server_that_gives_them(connect, logprobs):
    answer = Respond("B", probabilities={"B": 0.6, " b": 0.1, "A": 0.2})
    with scripted_server(lambda call: answer, logprobs=logprobs) as server:
        reply = await (await connect(server.url)).complete(Request("?", options=("A", "B"), scored=True))
    assert reply.probabilities == (pytest.approx((0.2, 0.7)) if logprobs else None)
    assert reply.probability == (pytest.approx(0.6) if logprobs else None)


async def test_json_that_trails_off_is_a_truncation_with_its_tokens_counted(connect):
    with scripted_server(lambda call: Respond('{"a":\n\n\n ', finish_reason="length")) as server:
        reply = await (await connect(server.url)).complete(Request("?", schema={"type": "object"}))
    assert reply.truncated
    assert reply.completion_tokens == 6


async def test_a_cap_used_up_by_reasoning_is_a_truncation(connect):
    words = "Could not finish the message because max_tokens or model output limit was reached."
    with scripted_server(lambda call: Respond(words, status=400)) as server:
        reply = await (await connect(server.url)).complete(Request("?"))
    assert (reply.text, reply.truncated) == ("", True)


async def test_an_outage_costs_only_the_requests_that_it_meets(connect):
    down = set(range(10, 20))
    with scripted_server(lambda c: Respond(status=502) if int(c.prompt) in down else "ok") as server:
        backend = await connect(server.url, retries=1)
        calls = (backend.complete(Request(str(row))) for row in range(30))
        results = await asyncio.gather(*calls, return_exceptions=True)
        assert {row for row, result in enumerate(results) if isinstance(result, Unavailable)} == down
        down.clear()
        assert (await backend.complete(Request("15"))).text == "ok"


@pytest.mark.parametrize(
    ("root", "suffix"),
    [
        *(
            ("/v1", suffix)
            for suffix in ("", "/", "/v1", "/v1/", "/v1/chat/completions", "/v1?api-version=1")
        ),
        ("/team/v1", "/team"),
        ("/openai", "/openai/"),
        ("/v1beta/openai", "/v1beta/openai"),
        ("", ""),
    ],
)
@pytest.mark.parametrize("name", ["", "scripted"])
async def test_base_urls(connect, root, suffix, name):
    with scripted_server(echo, root=root) as server:
        backend = await connect(server.url.removesuffix(root) + suffix, name=name)
        assert (await backend.complete(Request("hi"))).text == "hi"
    assert backend.name == "scripted"


@pytest.mark.parametrize("name", ["", "scripted"])
async def test_a_wrong_path_is_the_users_to_fix(connect, name):
    with scripted_server(echo) as server, pytest.raises(UsageError, match="base URL"):
        await connect(server.url.replace("/v1", "/wrong"), name=name)


async def test_several_models_need_a_name(connect):
    with scripted_server(echo, models=("one", "two")) as server:
        with pytest.raises(UsageError, match=r"--model.*'one', 'two'"):
            await connect(server.url)
        assert (await connect(server.url, name="two")).name == "two"


async def test_a_server_without_a_model_list_needs_a_name(connect):
    with scripted_server(echo, models=None) as server:
        with pytest.raises(UsageError, match="--model"):
            await connect(server.url)
        assert (await (await connect(server.url, name="any")).complete(Request("hi"))).text == "hi"


async def test_an_unknown_model_is_answered_with_the_known_ones(connect):
    missing = Respond("The model `typo` does not exist.", status=404)
    with scripted_server(echo, screen=lambda call: missing) as server:
        with pytest.raises(UsageError, match="It lists: 'scripted'"):
            await connect(server.url, name="typo")
        assert len(server.probes) == 1


async def test_a_server_that_is_down_is_unavailable(connect):
    with scripted_server(echo) as server:
        pass
    with pytest.raises(Unavailable, match="failed 2 times"):
        await connect(server.url, retries=50)


async def test_a_server_that_lists_models_but_never_answers_can_be_started_again():
    answers = iter([Respond(hang=True)])
    with scripted_server(echo, screen=lambda call: next(answers, None)) as server:
        backend = ServedBackend(ModelSettings(base_url=server.url, timeout=1), 1)
        with pytest.raises(Unavailable, match="within 1 s"):
            await backend.start()
        assert len(server.probes) == 1
        await backend.start()
        assert (await backend.complete(Request("hi"))).text == "hi"
        await backend.close()


async def test_a_model_that_is_loading_is_waited_for(connect):
    answers = iter([Respond("Loading model", status=503)] * 8)
    with scripted_server(echo, screen=lambda call: next(answers, None)) as server:
        assert (await connect(server.url, retries=0)).capabilities.schemas


async def test_a_refused_request_is_not_retried(connect):
    with scripted_server(lambda call: Respond("Bad image.", status=400)) as server:
        with pytest.raises(Rejection, match="Bad image") as caught:
            await (await connect(server.url)).complete(Request("?"))
        assert (caught.value.reason, len(server.calls)) == ("request_refused", 1)


def test_extra_body_cannot_ask_for_several_replies():
    with pytest.raises(UsageError, match="cannot set n"):
        ServedBackend(ModelSettings(base_url="http://127.0.0.1", extra_body={"n": 2}), 1)
