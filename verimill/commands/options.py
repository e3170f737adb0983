"""The options that several commands share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from verimill.errors import UsageError

Preset = Annotated[
    Literal["cpu", "gpu"] | None, Option(help="cpu (default): a small model here. gpu: a 7B on vLLM.")
]
Model = Annotated[
    str | None, Option(metavar="NAME", help="A model or a trained adapter, in place of the preset's.")
]
BaseUrl = Annotated[
    list[str] | None,
    Option(
        metavar="URL", help="An OpenAI-compatible server; key in VERIMILL_API_KEY. Several share the load."
    ),
]
Config = Annotated[Path | None, Option(metavar="FILE.toml", help="Settings; options override it.")]
Limit = Annotated[int | None, Option(min=1, max=10**12, metavar="N", help="Only the first N inputs.")]
Concurrency = Annotated[int | None, Option(metavar="N", help="The most model calls in flight.")]
Column = Annotated[
    list[str] | None, Option(metavar="FIELD=NAME", help="The input's column that holds a field. Repeatable.")
]


def shared_settings(
    preset: str | None = None,
    model: str | None = None,
    base_url: list[str] | None = None,
    concurrency: int | None = None,
    column: list[str] | None = None,
) -> dict[str, object]:
    """These options as settings by dotted name, for `Context(settings=...)`."""
    pairs = [pair.partition("=") for pair in column or ()]
    if wrong := [field for field, _, name in pairs if not (field.strip() and name.strip())]:
        raise UsageError(f"--column {wrong[0]}: write FIELD=NAME, such as --column question=Prompt.")
    return {
        "preset": preset,
        "model.name": model,
        "model.base_url": " ".join(base_url or ()) or None,
        "concurrency": concurrency,
        **{f"columns.{field.strip().lower()}": name.strip() for field, _, name in pairs},
    }


def particular_settings(
    command: str, kind: str, options: Mapping[str, tuple[list[str], str, object]]
) -> dict[str, object]:
    """Each option has the kinds of `command` that take it, its setting and its value. Any other kind refuses it."""
    for option, (kinds, _, value) in options.items():
        if value is not None and kind not in kinds:
            raise UsageError(f"{option} is an option of `{command} {kinds[0]}`, not of `{command} {kind}`.")
    return {name: value for _, name, value in options.values()}
