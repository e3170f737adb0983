"""Find out what a server honours by trying it: many accept a field with status 200 and ignore it."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

import orjson
from PIL import Image

from verimill.errors import Rejection, Unavailable, UsageError
from verimill.models.backend import Reply, Request
from verimill.models.served.failures import Forbidden, ServerFault
from verimill.models.served.requests import Capabilities
from verimill.tools.pictures import Picture

Ask = Callable[[Request, Capabilities], Awaitable[Reply]]

PROMPT = "Say hello."
# Nothing but enforcement gives this reply to that prompt. The schema is outside the strict subset.
EXPECTED = {"bird": "wren"}
SCHEMA = {
    "type": "object",
    "properties": {"bird": {"type": "string", "enum": ["wren"]}},
    "required": ["bird"],
}
REQUEST = Request(PROMPT, max_tokens=24, schema=SCHEMA, options=("Hello", "Goodbye"), scored=True)

BARE = Capabilities(temperature=False, seed=False, top_logprobs=0, schema_form="refused")
CHOICES: dict[str, tuple[Any, ...]] = {
    "temperature": (True,),
    "seed": (True,),
    "top_logprobs": (20, 5),
    "schema_form": ("full", "strict"),
}
REFUSALS = (Rejection, ServerFault, Forbidden)  # OpenAI answers 403 where log-probabilities are withheld.
NO_IMAGES = re.compile(
    r"not (a )?(multi-?modal|vision)|(not support|unsupported|missing data).{0,40}(image|vision|multi-?modal)"
    r"|(image|vision|multi-?modal).{0,40}(not |only |un)(supported|enabled|allowed)|at most 0 image",
    re.I,
)


async def probe(ask: Ask) -> Capabilities:
    """Two requests for a server that accepts every field, and at most ten for one that does not."""
    server = Capabilities()
    try:
        reply = await ask(REQUEST, server)
    except REFUSALS:
        server, reply = await _add_fields_singly(ask)
    return replace(
        server,
        schemas=_is_expected(reply.text),
        logprobs=reply.probability is not None,
        images=await _takes_images(ask, server),
    )


async def _add_fields_singly(ask: Ask) -> tuple[Capabilities, Reply]:
    """Grow the barest request, keeping what is accepted. This depends on no server's wording."""
    server, reply = await _barest(ask)
    for field, values in CHOICES.items():
        for value in values:
            richer = replace(server, **{field: value})
            try:
                server, reply = richer, await ask(REQUEST, richer)
            except REFUSALS:
                continue
            break
    return server, reply


async def _barest(ask: Ask) -> tuple[Capabilities, Reply]:
    for token_cap in ("max_tokens", "max_completion_tokens"):
        server = replace(BARE, token_cap=token_cap)
        try:
            return server, await ask(REQUEST, server)
        except Rejection as rejection:
            refusal = rejection.detail
    raise UsageError(f"The simplest request is refused. Check the model's name and `extra_body`. {refusal}")


async def _takes_images(ask: Ask, server: Capabilities) -> bool | None:
    try:
        reply = await ask(_greeting(), server)
    except (Rejection, Unavailable) as error:
        if NO_IMAGES.search(str(error)):
            raise UsageError(f"The model takes no images. Serve a vision-language model. {error}") from None
        return False if isinstance(error, Rejection) else None
    _expect_words(reply)
    return True


def _greeting() -> Request:
    return Request(PROMPT, (Picture.of(Image.new("RGB", (64, 64), "white")),), max_tokens=16)


async def checked_reply(complete: Callable[[Request], Awaitable[Reply]], request: Request) -> Reply:
    """An empty reply is held against its row only if the model has something to say to a greeting."""
    reply = await complete(request)
    if _is_empty(reply):
        _expect_words(await complete(_greeting()))
    return reply


def _expect_words(greeted: Reply) -> None:
    if _is_empty(greeted):
        raise Unavailable("The model's replies are empty, even to a greeting. Check it, then run again.")


def _is_empty(reply: Reply) -> bool:
    return not (reply.text or reply.truncated)


def _is_expected(text: str) -> bool:
    try:
        return bool(orjson.loads(text) == EXPECTED)
    except ValueError:
        return False
