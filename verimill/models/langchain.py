"""Any langchain-core chat model as a back end."""

import asyncio
import contextvars
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from langchain_core.globals import get_llm_cache
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage
from pydantic import SecretStr

from verimill.errors import Rejection, Unavailable, UsageError, VerimillError
from verimill.models.backend import Reply, Request
from verimill.models.served.address import redact
from verimill.models.served.failures import TOO_LONG, classify
from verimill.models.served.probe import checked_reply
from verimill.models.served.replies import build_reply

TOKEN_CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens", "num_predict")
DISPENSABLE = ("temperature", "seed", "logprobs")
FINISH_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
CUT_OFF = frozenset({"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"})
WITHHELD = frozenset({"content_filter", "refusal", "safety", "recitation", "prohibited_content"})
# By name, since older versions of langchain-core lack these classes.
STATUS_OF_ERROR = {
    "ContextOverflowError": 413,
    "ModelAuthenticationError": 401,
    "ModelPermissionDeniedError": 403,
    "ModelNotFoundError": 404,
    "ModelInvalidRequestError": 400,
    "ModelRefusalError": 400,
}


class LangChainBackend:
    """Calls the blocking `invoke` in threads, since the model's async client may belong to another loop.

    Deadlines and retries are the chat model's own.
    """

    def __init__(self, chat_model: BaseChatModel, concurrency: int) -> None:
        self._model = chat_model
        self._concurrency = concurrency
        self._threads: ThreadPoolExecutor | None = None
        self._refused: set[str] = set()
        inner = _unwrapped(chat_model)
        names = (getattr(inner, field, None) for field in ("model_name", "model", "model_id"))
        self.name = next((name for name in names if name and isinstance(name, str)), type(inner).__name__)

    async def start(self) -> None:
        self._threads = self._threads or ThreadPoolExecutor(self._concurrency, "verimill-langchain")

    async def complete(self, request: Request) -> Reply:
        return await checked_reply(self._in_thread, request)

    async def _in_thread(self, request: Request) -> Reply:
        if self._threads is None:
            raise Unavailable("The back end is not started.")
        context = contextvars.copy_context()
        return await asyncio.wrap_future(self._threads.submit(context.run, self._complete, request))

    async def close(self) -> None:
        threads, self._threads = self._threads, None
        if threads:
            threads.shutdown(wait=False, cancel_futures=True)

    def _complete(self, request: Request) -> Reply:
        refused = set(self._refused)
        while True:
            fields = _fields(_unwrapped(self._model), request, refused)
            try:
                message = _with_fields(self._model, fields).invoke([_message(request)])
            except VerimillError:
                raise
            except Exception as error:
                # A class can have a field that one of its models refuses.
                if blamed := _blamed(error, fields):
                    refused |= blamed
                    continue
                raise self._translate(error) from None
            self._refused |= refused
            return _read(request, message)

    def _translate(self, error: Exception) -> VerimillError:
        text = f"{type(error).__name__}: {error}"
        for value in vars(_unwrapped(self._model)).values():
            if isinstance(value, SecretStr):
                text = redact(text, value.get_secret_value())
        status = _status(error) or (413 if TOO_LONG.search(text) else None)
        meaning = classify(status, text) if status else None
        if isinstance(meaning, Rejection):
            return meaning
        if isinstance(meaning, UsageError):
            return UsageError(f"{self.name} cannot be used. Check the chat model's key, name and URL. {text}")
        return Unavailable(f"{self.name} failed. {text}")


def _unwrapped(model: Any) -> Any:
    """The chat model inside `bind`, `with_config` and `with_retry`."""
    return _unwrapped(model.bound) if "bound" in vars(model) else model


def _with_fields(model: Any, fields: dict[str, Any]) -> Any:
    """A shallow copy, which shares the original's connections."""
    if not fields:
        return model
    update = {"bound": _with_fields(model.bound, fields)} if "bound" in vars(model) else fields
    return model.model_copy(update=update)


def _fields(model: Any, request: Request, refused: set[str]) -> dict[str, Any]:
    """The request's settings, under the names that this model has for them."""
    has = getattr(type(model), "model_fields", {}).keys() - refused
    fields: dict[str, Any] = {"temperature": request.temperature, "seed": request.seed % 2**31}
    if cap := next((name for name in TOKEN_CAPS if name in has), None):
        fields[cap] = request.max_tokens
    if (request.options or request.scored) and {"logprobs", "top_logprobs"} <= has:
        fields |= {"logprobs": True, "top_logprobs": 20 if request.options else 1}
    if getattr(model, "cache", False) is not False and (
        model.cache is not None or get_llm_cache() is not None
    ):
        fields["cache"] = False  # A reply from the host's cache would count as a second vote.
    return {name: value for name, value in fields.items() if name in has}


def _message(request: Request) -> HumanMessage:
    if not request.images:
        return HumanMessage(request.prompt)
    images = [
        {
            "type": "image",
            "base64": picture.base64.decode(),
            "mime_type": f"image/{picture.format}",
        }
        for picture in request.images
    ]
    return HumanMessage([*images, {"type": "text", "text": request.prompt}])


def _read(request: Request, message: AIMessage) -> Reply:
    metadata = message.response_metadata
    reasons = [*map(metadata.get, FINISH_KEYS), (metadata.get("incomplete_details") or {}).get("reason")]
    finish = {str(getattr(reason, "name", reason)).lower() for reason in reasons}
    usage = message.usage_metadata
    return build_reply(
        request,
        "" if finish & WITHHELD else str(message.text),
        truncated=bool(finish & CUT_OFF),
        usage=(usage["input_tokens"], usage["output_tokens"]) if usage else (0, 0),
        logprobs=metadata.get("logprobs"),
        reasoned="reasoning_content" in message.additional_kwargs,
    )


def _status(error: BaseException) -> int | None:
    """The HTTP status that an error, or the one behind it, stands for."""
    for cause in filter(None, (error, error.__cause__)):
        found = [STATUS_OF_ERROR.get(kind.__name__) for kind in type(cause).__mro__]
        found += [getattr(cause, "status_code", None), getattr(cause, "code", None)]
        found += [getattr(getattr(cause, "response", None), "status_code", None)]
        if status := next((code for code in found if isinstance(code, int) and 400 <= code < 600), None):
            return status
    return None


def _blamed(error: Exception, fields: dict[str, Any]) -> set[str]:
    """The fields that a refusal names, of those that a request can do without."""
    if _status(error) not in (400, 403, 422) and not isinstance(error, TypeError):
        return set()
    return {name for name in DISPENSABLE if name in fields and re.search(name, str(error), re.I)}
