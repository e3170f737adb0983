"""Hands each role its model. Roles with equal settings share one back end, and all share one meter."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from verimill.models.backend import Backend
from verimill.models.caller import Caller, ReplyCache
from verimill.models.meter import Meter
from verimill.models.model import Model
from verimill.settings import Role, Settings
from verimill.settings.model import ModelSettings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

Embedding = Callable[[ModelSettings], Backend]


class Hub:
    def __init__(
        self,
        settings: Settings,
        cache: ReplyCache,
        chat_models: Mapping[Role, BaseChatModel] | None = None,
        on_named: Callable[[Role, str], None] = lambda role, name: None,
        embedded: Embedding | None = None,
    ) -> None:
        """`on_named` hears which model took a role, which a server may be the one to say, and can refuse.

        `embedded` makes the back end of a model that would otherwise be loaded in this process.
        """
        self._embedded = embedded
        self.settings, self._cache, self._on_named = settings, cache, on_named
        self._chat_models = chat_models or {}
        self.meter = Meter(settings.concurrency, settings.budget.tokens, settings.budget.cost)
        self._callers: dict[object, Caller] = {}
        self._models: dict[Role, Model] = {}

    def has_own(self, role: Role) -> bool:
        return role in self.settings.roles or role in self._chat_models

    def has_chat_model(self, role: Role) -> bool:
        return role in self._chat_models

    def is_embedded(self, role: Role) -> bool:
        settings = self.settings.model_for(role)
        return not (role in self._chat_models or settings.base_url or settings.vllm)

    async def model(self, role: Role) -> Model:
        if role not in self._models:
            caller = self.caller(role)
            name = await caller.name()
            self._on_named(role, name)
            self._models[role] = Model(caller, role, name, self.settings.seed)
        return self._models[role]

    async def close(self, *, finish: bool = False) -> None:
        """With `finish`, calls in flight are completed and stored first."""
        callers, self._callers, self._models = self._callers, {}, {}
        for caller in callers.values():
            await caller.close(finish=finish)

    def caller(self, role: Role) -> Caller:
        settings = self.settings.model_for(role)
        chat_model = self._chat_models.get(role)
        identity = (id(chat_model), settings.model_dump_json())
        if identity not in self._callers:
            self._callers[identity] = Caller(self._backend(role), settings, self._cache, self.meter)
        return self._callers[identity]

    def _backend(self, role: Role) -> Backend:
        settings, concurrency = self.settings.model_for(role), self.settings.concurrency
        if role in self._chat_models:
            from verimill.models.langchain import LangChainBackend

            return LangChainBackend(self._chat_models[role], concurrency)
        if len(settings.base_url.split()) > 1:
            from verimill.models.served.pool import Pool

            return Pool(settings, concurrency)
        if settings.base_url:
            from verimill.models.served import ServedBackend

            return ServedBackend(settings, concurrency)
        if settings.vllm:
            from verimill.models.served.vllm import VllmBackend

            return VllmBackend(settings, concurrency)
        from verimill.models.embedded import EmbeddedBackend

        return (self._embedded or EmbeddedBackend)(settings)
