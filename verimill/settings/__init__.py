"""Every setting, with its default. A preset is a set of these."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, Field, ValidationError

from verimill.errors import UsageError
from verimill.settings.caption import CaptionSettings
from verimill.settings.checks import CheckSettings
from verimill.settings.curate import CurateSettings
from verimill.settings.evaluation import EvalSettings
from verimill.settings.generator import GeneratorSettings
from verimill.settings.model import CPU_MODEL, GPU_MODEL, PACING, ModelSettings
from verimill.settings.section import Section
from verimill.settings.sources import SourceSettings
from verimill.settings.tuned import is_tuned, true_name
from verimill.tools.digests import digest

Role = Literal["solver", "refuter", "decider", "writer", "judge", "captioner", "critic", "policy", "rival"]
Preset = Literal["cpu", "gpu"]


class VerifySettings(Section):
    min_votes: Literal[2, 3] = Field(2, description="Solvers that must agree. With 3, all three always run.")
    max_tokens: int = Field(2048, ge=16, description="Limit on a reasoned reply; doubled once if it is hit.")
    min_confidence: float = Field(
        0.4,
        ge=0,
        le=1,
        description="Small models: how far the answer's probability must lie from chance to 1.",
    )
    min_gain: float = Field(
        0.15, ge=0, le=1, description="Small models: how much the image must raise that probability."
    )
    channels: tuple[str, ...] = Field((), description="Your own evidence channels, as `module:function`.")
    policy_samples: int = Field(8, ge=1, le=256, description="Tries that the `policy` model gets at a row.")


class EvolveSettings(Section):
    operators: tuple[Literal["rewrite", "compose"], ...] | None = Field(
        None, min_length=1, description="Operator families. By default both, or `compose` for a small model."
    )
    rounds: int = Field(1, ge=1, le=5, description="Each further round evolves the accepted questions again.")
    candidates: int = Field(3, ge=1, le=8, description="Rewritten questions for each seed and round.")
    compositions: int = Field(6, ge=1, le=50, description="Composed questions for each seed and round.")
    depths: tuple[Annotated[int, Field(ge=0, le=4)], ...] = Field(
        (2, 3, 4), min_length=1, description="The operations in a composed question; 0 is a look-up."
    )


class Budget(Section):
    tokens: int | None = Field(None, ge=0, description="Stop when the run has used this many tokens in all.")
    cost: float | None = Field(None, ge=0, description="Stop when the run has cost this much in all.")


class Settings(BaseModel):
    model_config = Section.model_config

    preset: Preset = Field("cpu", description="`cpu`: a small model in process. `gpu`: a 7B model on vLLM.")
    seed: int = Field(0, ge=0, lt=2**63, description="Changes every shuffle, draw and choice of operator.")
    concurrency: int = Field(64, ge=1, le=4096, description="The most model calls in flight.")
    exclude: tuple[Path, ...] = Field((), description="Benchmarks whose near-duplicates are rejected.")
    columns: dict[str, str] = Field({}, description="For each field, the input's column that holds it.")
    library: Path | None = Field(None, description="An experience library that runs start from and add to.")
    budget: Budget = Budget()
    model: ModelSettings = ModelSettings()
    roles: dict[Role, ModelSettings] = Field({}, description="Another model for a role.")
    verify: VerifySettings = VerifySettings()
    evolve: EvolveSettings = EvolveSettings()
    caption: CaptionSettings = CaptionSettings()
    curate: CurateSettings = CurateSettings()
    checks: CheckSettings = CheckSettings()
    sources: SourceSettings = SourceSettings()
    generator: GeneratorSettings = GeneratorSettings()
    eval: EvalSettings = EvalSettings()

    def model_for(self, role: Role) -> ModelSettings:
        """A role's own settings over `[model]`'s, with the preset's model where no server is named."""
        own = self.roles[role].model_dump(exclude_unset=True) if role in self.roles else {}
        shared = self.model.model_dump(exclude_unset=True)
        if own.get("base_url", self.model.base_url) != self.model.base_url:
            shared = {}  # Another server must not get this one's key.
        elif own.get("name", self.model.name) != self.model.name:
            shared = {k: v for k, v in shared.items() if k in PACING and not k.endswith("_price")}
        values = shared | own
        if not values.get("base_url"):
            values["name"] = values.get("name") or (GPU_MODEL if self.preset == "gpu" else CPU_MODEL)
            values.setdefault("vllm", self.preset == "gpu")
        return ModelSettings(**values)

    def defining(self, sections: tuple[str, ...]) -> dict[str, Any]:
        """By dotted name, the settings that shape the data of a graph which reads these sections."""
        flat: dict[str, Any] = {"seed": self.seed, "roles.policy": "policy" in self.roles}
        for section in sections:
            flat |= {f"{section}.{key}": value for key, value in getattr(self, section).defining().items()}
        shared = self.model_copy(update={"roles": {}}).model_for("solver")
        models = {"model": shared} | {f"roles.{role}": self.model_for(role) for role in self.roles}
        for prefix, model in models.items():
            values = model.model_dump(mode="json", exclude=set(PACING))
            values["extra_body"] = values["extra_body"] and digest(values["extra_body"])  # It may hold a key.
            if not model.base_url and is_tuned(model.name):
                values["weights"] = true_name(model.name)
            flat |= {f"{prefix}.{key}": value for key, value in values.items()}
        return flat


def load_settings(config: str | Path | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """Read a TOML file, then apply `overrides`, given by dotted name. Those that are None are ignored."""
    values: dict[str, Any] = {}
    if config:
        try:
            values = tomllib.loads(Path(config).read_text(encoding="utf-8-sig"))
        except (OSError, ValueError, RecursionError) as error:
            raise UsageError(f"The config {config} cannot be read as UTF-8 TOML: {error}") from error
    for name, value in (overrides or {}).items():
        if value is not None:
            *sections, key = name.split(".")
            table = values
            for section in sections:
                table = table.setdefault(section, {})
                if not isinstance(table, dict):
                    raise UsageError(f"In {config}, `{section}` must be a table: write [{section}].")
            table[key] = value
    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        problems = [_problem(problem) for problem in error.errors()]
        raise UsageError("Wrong settings. " + " ".join(problems)) from error
    if settings.budget.cost is not None:
        _check_prices(settings)
    return settings


def _check_prices(settings: Settings) -> None:
    """A model with no price would spend unseen. One that is free says so with a price of 0."""
    for role in get_args(Role):
        if not {"prompt_price", "completion_price"} <= settings.model_for(role).model_fields_set:
            table = f"roles.{role}" if role in settings.roles else "model"
            raise UsageError(
                f"A money budget needs prices: set prompt_price and completion_price in [{table}]."
            )


def _problem(problem: Mapping[str, Any]) -> str:
    name = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    if problem["type"] == "extra_forbidden":
        return f"{name}: there is no such setting (see docs/settings.md)."
    return f"{name}: {problem['msg']}."
