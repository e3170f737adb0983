import pytest
from PIL import Image

from tests.support.server import Respond, scripted_server
from verimill.errors import Rejection, Unavailable, UsageError
from verimill.models.backend import Request
from verimill.models.served import Capabilities
from verimill.tools.pictures import Picture

SCHEMA = {"type": "object", "properties": {"a": {"type": "string", "default": ""}}}
EVERYTHING = Request("?", schema=SCHEMA, options=("A", "B"))


def answer(call):
    return "A"


@pytest.mark.parametrize("schemas", [True, False])
@pytest.mark.parametrize("logprobs", [True, False])
async def test_two_requests_find_what_is_honoured(connect, schemas, logprobs):
    with scripted_server(answer, logprobs=logprobs, schemas=schemas) as server:
        backend = await connect(server.url)
    assert backend.capabilities == Capabilities(schemas=schemas, logprobs=logprobs, images=True)
    assert (len(server.probes), server.calls) == (2, [])


@pytest.mark.parametrize("status", [400, 403, 422, 500])
@pytest.mark.parametrize("field", ["temperature", "seed", "logprobs", "response_format"])
async def test_a_refused_field_is_never_sent_again(connect, field, status):
    with scripted_server(
        answer, screen=lambda c: Respond(status=status) if field in c.body else None
    ) as server:
        await (await connect(server.url, retries=0)).complete(EVERYTHING)
    others = {"max_tokens", "temperature", "seed", "logprobs", "response_format"} - {field}
    assert len(server.calls) == 1
    assert others <= server.calls[0].body.keys()


async def test_a_strict_server_gets_the_strict_subset(connect):
    def screen(call):
        loose = call.schema and call.schema.get("additionalProperties") is not False
        if loose or call.body.keys() & {"max_tokens", "temperature"} or call.body.get("top_logprobs", 0) > 5:
            return Respond("Unsupported.", status=400)
        return None

    with scripted_server(answer, logprobs=True, screen=screen) as server:
        backend = await connect(server.url)
        await backend.complete(EVERYTHING)
    assert backend.capabilities == Capabilities(
        "max_completion_tokens", False, True, 5, "strict", True, True, True
    )
    assert server.calls[0].schema["required"] == ["a"]
    assert len(server.probes) <= 10


async def test_other_servers_get_the_schema_unchanged(connect):
    with scripted_server(answer) as server:
        await (await connect(server.url)).complete(EVERYTHING)
    assert server.calls[0].schema == SCHEMA


async def test_an_outage_is_not_taken_for_a_refusal(connect):
    answers = iter([Respond(status=503)] * 3)
    with scripted_server(answer, screen=lambda call: next(answers, None)) as server:
        assert (await connect(server.url)).capabilities == Capabilities(schemas=True, images=True)


@pytest.mark.parametrize(("status", "error"), [(400, UsageError), (401, UsageError), (500, Unavailable)])
async def test_a_server_that_takes_nothing(connect, status, error):
    screen = Respond("Its own words.", status=status)
    with (
        scripted_server(answer, screen=lambda call: screen) as server,
        pytest.raises(error, match="own words"),
    ):
        await connect(server.url)


@pytest.mark.parametrize(
    "refusal",
    [
        Respond("some/model is not a multimodal model", status=400),
        Respond("Invalid content type. image_url is only supported by certain models.", status=400),
        Respond("image input is not supported - hint: you may need to provide the mmproj", status=500),
        Respond("this model is missing data required for image input", status=500),
    ],
)
async def test_a_text_only_model_is_refused(connect, refusal):
    server = scripted_server(answer, screen=lambda call: refusal if call.images else None)
    with server as running, pytest.raises(UsageError, match="takes no images"):
        await connect(running.url)


@pytest.mark.parametrize(("status", "images"), [(400, False), (504, None)])
async def test_odd_answers_only_cost_capabilities(connect, status, images):
    with scripted_server(answer, screen=lambda c: Respond(status=status) if c.images else "[1, 2") as server:
        assert (await connect(server.url)).capabilities == Capabilities(images=images)


async def test_the_probe_finds_what_transformers_serve_ignores(connect, real_server):
    picture = Picture.of(Image.new("RGB", (200, 200), "red"))
    backend = await connect(real_server.url, timeout=900)
    reply = await backend.complete(Request("Describe this at length.", (picture,), 2, options=("A", "B")))
    with pytest.raises(Rejection) as caught:
        await backend.complete(Request("word " * 9000))
    assert backend.name == real_server.name
    assert backend.capabilities == Capabilities(schemas=False, logprobs=False, images=True)
    assert (reply.truncated, reply.completion_tokens, reply.probabilities) == (True, 2, None)
    assert 64 < reply.prompt_tokens < 128
    assert caught.value.reason == "prompt_too_long"
