"""The settings of `verimill eval`."""

from pathlib import Path

from pydantic import Field

from verimill.settings.section import Section


class EvalSettings(Section):
    max_tokens: int | None = Field(
        None, ge=1, le=131_072, description="Limit on a reply. By default 2,048, or 512 for a small model."
    )
    short_answers: bool = Field(False, description="math: ask for the answer alone, with no working.")
    dimension: str | None = Field(
        None, description="caption: what to describe. By default what the file's name says, or `detailed`."
    )
    videos: Path | None = Field(None, description="caption: the videos' folder. By default the input's.")
    trained_on: tuple[Path, ...] = Field(
        (), description="Further adapter, run or export folders whose rows must not be scored."
    )
