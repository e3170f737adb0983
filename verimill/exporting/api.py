"""`export`: what `verimill export` does, from Python."""

from pathlib import Path
from typing import Any

from verimill.errors import UsageError
from verimill.exporting.card import write_card
from verimill.exporting.destination import publishing
from verimill.exporting.formats import FORMATS
from verimill.exporting.selection import MAX_PROMPT_TOKENS, VALIDATION, Selection
from verimill.exporting.snapshot import snapshot


def export(
    run: str | Path,
    format: str,
    out: str | Path,
    *,
    validation: float = VALIDATION,
    min_pass_rate: float | None = None,
    max_pass_rate: float | None = None,
    max_prompt_tokens: int = MAX_PROMPT_TOKENS,
) -> dict[str, Any]:
    """Write the run's rows to the folder `out`, whole or not at all. Raises `UsageError` for a wrong call.

    Returns `rows` by split, `left_out` by reason, the number `rejected` by the run itself, and the estimated
    `longest_prompt` and `longest_row` in tokens.
    """
    selection = Selection(validation, min_pass_rate, max_pass_rate, max_prompt_tokens)
    with snapshot(run) as source:
        graph = source.store.get("graph")
        fitting = [name for name, known in FORMATS.items() if graph in known.graphs]
        if format not in fitting:
            raise UsageError(
                f"The format `{format}` does not fit a run of `{graph}`. These do: {', '.join(fitting)}."
            )
        with publishing(Path(out), Path(run)) as folder:
            contents = FORMATS[format].write(source, selection, folder)
            write_card(folder, format, source.store, contents)
    tally = contents.tally
    return {
        "rows": dict(tally.rows),
        "left_out": dict(tally.left_out.most_common()),
        "rejected": tally.rejected,
        "longest_prompt": tally.longest_prompt,
        "longest_row": tally.longest_row,
    }
