"""What a back end must do: turn one request into one reply. Caching, validation and votes are `Model`'s."""

from dataclasses import dataclass
from typing import Any, Protocol

from verimill.tools.pictures import Picture


@dataclass(frozen=True)
class Request:
    """One user turn: the images first, so that every role shares a cached prefix, then the prompt."""

    prompt: str
    images: tuple[Picture, ...] = ()
    max_tokens: int = 512
    temperature: float = 0.0
    seed: int = 0
    """Derived from the request's content and draw number, so that draws differ and runs repeat."""
    schema: dict[str, Any] | None = None
    """A JSON schema that the reply should follow. The prompt already describes it in words."""
    options: tuple[str, ...] = ()
    """Short replies (`A`, `B`; `Yes`, `No`) whose probabilities are wanted."""
    scored: bool = False
    """The probability of the whole reply is wanted."""


@dataclass(frozen=True)
class Reply:
    text: str
    """Without any separate or `<think>` reasoning; empty for a refusal."""
    truncated: bool = False
    """The token limit cut it off."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    probability: float | None = None
    """For a `scored` request, the product of the tokens' probabilities; None if the model gives none."""
    probabilities: tuple[float, ...] | None = None
    """The probability of each of the request's `options`, not normalised; None if the model gives none."""


class Backend(Protocol):
    """All methods are called on one event loop, and must not block it."""

    name: str
    """The model's name; known after `start` at the latest."""

    async def start(self) -> None:
        """Load or probe the model. Raises `UsageError` or `Unavailable`, and may then be called again."""

    async def complete(self, request: Request) -> Reply:
        """Raises `Unavailable` once its retries are spent, `UsageError` where no request can succeed, and
        `Rejection` where only this one cannot (`prompt_too_long`, `request_refused`)."""

    async def close(self) -> None: ...
