"""`Context`: what a caller may tell a graph. Everything in it is optional."""

import asyncio
import pkgutil
import sys
import threading
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from verimill.errors import UsageError
from verimill.memory.definition import pin_model
from verimill.memory.replies import RecentReplies
from verimill.memory.store import Store
from verimill.models.hub import Embedding, Hub
from verimill.nodes.bench import Bench, Channel, Worker, background_loop, close_at_exit
from verimill.settings import Preset, Role, Settings, load_settings
from verimill.tools.eyes import Eyes

ChatModel = SkipJsonSchema[Any]

_lock = threading.RLock()
_hubs: dict[str, Hub] = {}
_eyes = Eyes()


class Context(BaseModel):
    model_config = ConfigDict(extra="forbid")

    preset: Preset | None = Field(None, description="cpu: a small model in process. gpu: a 7B model on vLLM.")
    model: Annotated[
        str | ChatModel | None,
        Field(description="A model's name or, from Python, any LangChain chat model that takes images."),
    ] = None
    base_url: str | list[str] | None = Field(None, description="An OpenAI-compatible server, or several.")
    config: str | Path | None = Field(None, description="A TOML file of settings.")
    settings: dict[str, Any] = Field({}, description='Settings by dotted name, such as {"evolve.rounds": 2}.')
    roles: SkipJsonSchema[dict[Role, Any]] = {}
    """LangChain chat models for single roles."""
    channels: SkipJsonSchema[list[Channel]] = []
    """Further evidence channels: functions from a `Claim` to a `Finding` or None."""

    @cached_property
    def resolved(self) -> Settings:
        """The config, under `settings`, under the three short cuts. Reads a file."""
        name = self.model if isinstance(self.model, str) else None
        short = {"preset": self.preset, "model.name": name, "model.base_url": self.base_url}
        return load_settings(self.config, self.settings | {k: v for k, v in short.items() if v})

    @cached_property
    def bench(self) -> Bench:
        """Outside a run, contexts with equal settings share their models, which are then loaded once."""
        with _lock:
            chat_models, key = self._chat_models(), self.resolved.model_dump_json(exclude_unset=True)
            hub = None if chat_models else _hubs.get(key)
            bench = Bench(
                self.resolved,
                hub or Hub(self.resolved, RecentReplies(), chat_models),
                _eyes,
                self._channels(),
                background_loop(),
            )
            if not (hub or chat_models):
                _hubs[key] = bench.hub
                close_at_exit(bench)
            return self.__dict__.setdefault("bench", bench)

    def for_run(self, store: Store, worker: Worker, embedded: Embedding | None = None) -> Context:
        """A copy that works on the running loop, with this run's media and stored replies."""
        hub = Hub(self.resolved, store.replies, self._chat_models(), partial(pin_model, store), embedded)
        hub.meter.used = store.replies.usage()
        loop = asyncio.get_running_loop()
        return self.on(Bench(self.resolved, hub, Eyes(store.folder), self._channels(), loop, worker))

    def on(self, bench: Bench) -> Context:
        """A copy whose steps work with this bench."""
        copy = self.model_copy()
        copy.__dict__["bench"] = bench
        return copy

    def defining(self, sections: tuple[str, ...]) -> dict[str, Any]:
        """Everything here that shapes the data of a graph which reads these sections of the settings."""
        defining = self.resolved.defining(sections)
        if "verify" in sections:
            names = [f"{getattr(c, '__module__', '')}:{channel_name(c)}" for c in self._channels()]
            defining["verify.channels"] = names
        defining["roles.policy"] |= "policy" in self.roles
        if "solver" in self._chat_models():
            defining["model.name"] = ""  # As for a server that names its own model.
        return defining

    def _chat_models(self) -> dict[Role, Any]:
        shared = None if isinstance(self.model, str) else self.model
        others = [
            role
            for role in get_args(Role)
            if role not in ("policy", "rival") and role not in self.resolved.roles
        ]
        models = (dict.fromkeys(others, shared) if shared else {}) | self.roles
        if any(not hasattr(model, "invoke") for model in models.values()):
            raise UsageError("`model` and `roles` take LangChain chat models; `model` also takes a name.")
        return models

    def _channels(self) -> tuple[Channel, ...]:
        return (*map(_import_channel, self.resolved.verify.channels), *self.channels)


def channel_name(channel: Channel) -> str:
    return getattr(channel, "__name__", type(channel).__name__)


def _import_channel(name: str) -> Channel:
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return pkgutil.resolve_name(name)
    except Exception as error:  # Importing runs the user's code.
        raise UsageError(
            f"verify.channels: {name!r} cannot be imported as module:function ({error!r})."
        ) from error
