"""The three verbs: free text, a filled-in form, and a choice among options."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from verimill.errors import Rejection
from verimill.models.backend import Reply, Request
from verimill.models.caller import Caller
from verimill.models.structured import Form, read_form, schema_of
from verimill.tools.pictures import Picture

VOTES = 5
MIN_OPTION_MASS = 0.05  # Below this the model was about to say something else, and the shares are noise.
MAX_RAW_CHARS = 20_000
_SENTENCE = re.compile(r"\W*(?:I['’]|[IA] +[a-z]|Sorry)")


@dataclass(frozen=True)
class Result[T]:
    value: T
    call: str
    """The key under which the run's store keeps the prompt and the reply."""
    probability: float | None = None


class Model:
    """A model in one role. A reply that is still cut off or unreadable after one retry raises `Rejection`."""

    def __init__(self, caller: Caller, role: str, name: str, seed: int) -> None:
        self._caller, self.role, self.name, self._seed = caller, role, name, seed
        small = caller.settings.small
        self.small = "smolvlm" in name.lower() if small is None else small

    async def text(
        self,
        prompt: str,
        images: Sequence[Picture] = (),
        *,
        max_tokens: int = 512,
        temperature: float = 0.0,
        draw: int = 0,
        scored: bool = False,
    ) -> Result[str]:
        """With `scored`, the result has the reply's probability if the model gives one."""
        request = Request(prompt, tuple(images), max_tokens, temperature, scored=scored)
        return await self._ask(request, draw, _some_text)

    async def once(
        self,
        prompt: str,
        images: Sequence[Picture] = (),
        *,
        max_tokens: int,
        temperature: float = 0.0,
        draw: int = 0,
    ) -> tuple[str, Reply]:
        """One try and its key, cut off or not. A retry would triple the cost of a model that rambles."""
        return await self._call(Request(prompt, tuple(images), max_tokens, temperature), draw, 0)

    async def samples(
        self, prompt: str, images: Sequence[Picture], count: int, *, max_tokens: int, draw: int = 0
    ) -> list[Result[str]]:
        """Independent draws of free text, for counting. None is retried; one that is cut off is empty."""
        request = Request(prompt, tuple(images), max_tokens, temperature=1.0)
        drawn = await asyncio.gather(*(self._call(request, draw, number) for number in range(count)))
        return [Result("" if reply.truncated else reply.text, key) for key, reply in drawn]

    async def structured[F: Form](
        self,
        form: type[F],
        prompt: str,
        images: Sequence[Picture] = (),
        *,
        max_tokens: int = 2048,
        temperature: float = 0.0,
        draw: int = 0,
    ) -> Result[F]:
        schema, asking = schema_of(form)
        request = Request(f"{prompt}\n\n{asking}", tuple(images), max_tokens, temperature, schema=schema)
        return await self._ask(request, draw, lambda text: read_form(text, form))

    async def choose(
        self, prompt: str, options: Sequence[str], images: Sequence[Picture] = (), *, draw: int = 0
    ) -> Result[tuple[float, ...]]:
        """Each option's probability: from the model's tokens, or else its share of several sampled replies.

        Replies that name no option count against all of them, so the shares may add up to less than 1.
        """
        request = Request(prompt, tuple(images), 16, options=tuple(options))
        key, first = await self._call(request, draw, 0)
        mass = sum(first.probabilities or ())
        if first.probabilities and mass >= MIN_OPTION_MASS and self._opens(first.text, options):
            return Result(tuple(p / mass for p in first.probabilities), key)
        others = await self.samples(prompt, images, VOTES - 1, max_tokens=request.max_tokens, draw=draw)
        votes = [_vote(text, options) for text in (first.text, *(other.value for other in others))]
        return Result(tuple(votes.count(option) / VOTES for option in options), key)

    def _opens(self, reply: str, options: Sequence[str]) -> bool:
        """Whether its first token is a verdict. A refusal has token probabilities too, and "I can't" is not I."""
        if _SENTENCE.match(reply):
            return False
        return self.small or any(re.match(rf"(?i)[\W_]*{re.escape(o)}(?![^\W_])", reply) for o in options)

    async def gives_probabilities(self) -> bool:
        """Whether `choose` takes one call, and needs no votes."""
        request = Request("Is ice cold? Answer Yes or No.", max_tokens=16, options=("Yes", "No"))
        return sum((await self._call(request, 0, 0))[1].probabilities or ()) >= MIN_OPTION_MASS

    async def likelihood(self, prompt: str, reply: str, images: Sequence[Picture] = ()) -> Result[float]:
        """The probability that the model's reply starts so. Without token probabilities: whether it does."""
        key, given = await self._call(Request(prompt, tuple(images), 16, options=(reply,)), 0, 0)
        measured = given.probabilities[0] if given.probabilities else 0.0
        return Result(measured or float(_vote(given.text, [reply]) is not None), key)

    async def _call(self, request: Request, draw: int, attempt: int) -> tuple[str, Reply]:
        return await self._caller.call(request, self.role, (self._seed, draw, attempt))

    async def _ask[T](self, request: Request, draw: int, read: Callable[[str], T]) -> Result[T]:
        keys = []
        for attempt in range(2):
            key, reply = await self._call(request, draw, attempt)
            keys.append(key)
            if reply.truncated:
                reason, problem = "truncated", f"was cut off at the limit of {request.max_tokens} tokens"
                request = replace(request, max_tokens=2 * request.max_tokens)
                continue
            try:
                return Result(read(reply.text), key, reply.probability)
            except ValueError as error:
                reason, problem = "bad_reply", f"cannot be used: {error}"
                request = replace(request, temperature=max(request.temperature, 0.4))
        for key in keys:
            self._caller.cache.discard(key)
        trace = {"call": key, "reply": reply.text[:MAX_RAW_CHARS]}
        raise Rejection(reason, f"The {self.role}'s reply {problem}.", trace)


def _some_text(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text.strip()


def _vote(reply: str, options: Sequence[str]) -> str | None:
    """The option that the reply consists of, or starts with and then explains."""
    text = re.sub(r"(?i)^\W*(?:(?:the )?answer(?: is)?\W*)?", "", reply)
    named = (o for o in options if re.match(rf"{re.escape(o)}\s*(?:$|[.,:;)*!\n])", text, re.IGNORECASE))
    return max(named, key=len, default=None)
