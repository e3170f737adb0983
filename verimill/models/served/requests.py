"""A request, in the words that one server takes."""

from dataclasses import dataclass
from typing import Any, Literal

from verimill.models.backend import Request
from verimill.models.served.schemas import strict_subset


@dataclass(frozen=True)
class Capabilities:
    """What a server accepts, and what it was seen to honour. The defaults are the first thing tried."""

    token_cap: str = "max_tokens"
    """The name under which it takes the token limit."""
    temperature: bool = True
    seed: bool = True
    top_logprobs: int = 20
    """How many alternatives to a token may be asked for; 0 if asking is refused."""
    schema_form: Literal["full", "strict", "refused"] = "full"
    """Whether it accepts any schema, OpenAI's strict subset, or none."""

    schemas: bool = False
    """It followed a schema that the prompt did not mention."""
    logprobs: bool = False
    """It returned log-probabilities."""
    images: bool | None = None
    """It answered a request with an image; None if it was too slow, or failed, so that this is unknown."""


def request_body(request: Request, model: str, server: Capabilities) -> dict[str, Any]:
    content: str | list[dict[str, Any]] = request.prompt
    if request.images:
        images = [{"type": "image_url", "image_url": {"url": picture}} for picture in request.images]
        content = [*images, {"type": "text", "text": request.prompt}]
    body: dict[str, Any] = {
        "model": model,
        "messages": [{"role": "user", "content": content}],
        server.token_cap: request.max_tokens,
    }
    if server.temperature:
        body["temperature"] = request.temperature
    if server.seed:
        body["seed"] = request.seed % 2**31  # The range that every server takes.
    if server.top_logprobs and (request.options or request.scored):
        body |= {"logprobs": True, "top_logprobs": server.top_logprobs if request.options else 1}
    if request.schema is not None and server.schema_form != "refused":
        enforced = strict_subset(request.schema) if server.schema_form == "strict" else request.schema
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "reply", "schema": enforced or request.schema, "strict": bool(enforced)},
        }
    return body
