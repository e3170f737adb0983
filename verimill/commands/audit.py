"""`verimill audit`."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from verimill.commands import options

if TYPE_CHECKING:
    from rich.table import Table


def audit(
    run: Annotated[Path, Argument(metavar="RUN", help="The run folder.")],
    gold: Annotated[
        Path | None, Option(metavar="FILE", help="Gold answers: any input file with `id` and `answer`.")
    ] = None,
    marks: Annotated[
        Path | None, Option(metavar="FILE", help="Store a person's marks: `id` and `correct` (yes or no).")
    ] = None,
    sample: Annotated[
        int | None, Option(min=1, metavar="N", help="Write N random accepted rows to a sheet, to be marked.")
    ] = None,
    contradicted: Annotated[
        bool, Option("--contradicted", help="Write the rows that contradict their given answer to a sheet.")
    ] = False,
    target_precision: Annotated[
        float | None, Option(metavar="P", help="Apply the loosest gate that reaches P, such as 0.95.")
    ] = None,
    reset_gate: Annotated[bool, Option("--reset-gate", help="Undo --target-precision.")] = False,
    column: options.Column = None,
) -> None:
    """Measure how many accepted rows are right, or tighten the gate until enough are."""
    from verimill.auditing import api
    from verimill.commands.display import console, program
    from verimill.errors import UsageError

    screen, command = console(), f"{program()} audit {shlex.quote(str(run))}"
    if sample or contradicted:
        if gold or marks or column or reset_gate or target_precision is not None or (sample and contradicted):
            raise UsageError("--sample and --contradicted each write a sheet, and take no other option.")
        _write_sheet(run, sample, command)
        return
    chosen = options.shared_settings(column=column)
    columns = {name.removeprefix("columns."): str(value) for name, value in chosen.items() if value}
    result = api.audit(
        run, gold=gold, marks=marks, target_precision=target_precision, reset_gate=reset_gate, columns=columns
    )
    _show(result)
    if step := _next_step(result, command, f"{program()} view {shlex.quote(str(run))}"):
        screen.print(step, style="bold")
    raise Exit(1 if result["target"] and not result["target"]["gate"] else 0)


def _write_sheet(run: Path, sample: int | None, command: str) -> None:
    from verimill.auditing.kinds import ASKED
    from verimill.auditing.sheets import write_contradicted, write_sample
    from verimill.commands.display import console
    from verimill.running.folder import hold

    with hold(run) as store:
        sheet = write_sample(store, sample) if sample else write_contradicted(store)
        question = ASKED[store.get("graph")]
    screen = console()
    screen.print(f"Rows to mark: {sheet.rows:,}, in {sheet.path}. Their media are below {run}.")
    screen.print(f"{question} From the top, write yes or no under `correct`.")
    screen.print(f"Next: {command} --marks {shlex.quote(str(sheet.path))}", style="bold")


def _show(result: dict[str, Any]) -> None:
    from verimill.auditing.kinds import ANSWERING
    from verimill.auditing.statistics import percent
    from verimill.commands.display import console

    screen, target, gate = console(), result["target"], result["gate"]
    checks = [
        (c["check"], f"{c['stopped']:,}", f"{c['alone']:,}", _out_of(c["wrong"], c["graded"]))
        for c in result["checks"]
    ]
    if result["graph"] in ANSWERING:
        screen.print(_table(("check", "stopped", "by it alone", "wrong, of those graded"), checks))
    elif checks:
        screen.print(_table(("check", "stopped"), [check[:2] for check in checks]))
    if target and target["ladder"]:
        tests = {True: "passed", False: "failed", None: "not tested"}
        gates = [
            (g["gate"], f"{g['rows']:,}", _out_of(g["right"], g["labels"]), tests[g["passed"]])
            for g in target["ladder"]
        ]
        screen.print(_table(("gate", "keeps", "right", "test"), gates))
    for note in result["notes"]:
        screen.print(note)
    if gate:
        screen.print(f"Gate: `{gate['name']}`, for a target of {gate['target']}. --reset-gate undoes it.")
    screen.print(f"Yield: {result['accepted']:,} of {result['rows']:,} rows ({percent(result['yield'])}).")
    screen.print(result["statement"] or "No accepted row has a label that counts towards precision.")
    if target and not target["gate"]:
        screen.print(
            f"Target {target['precision']} not met; the gate is unchanged. {target['why']}", style="red"
        )
    elif gate and result["statement"] and not result["guaranteed"]:
        screen.print("These labels do not bear out that target. Choose the gate again.", style="red")


def _table(header: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> Table:
    from rich import box
    from rich.table import Column, Table

    table = Table(header[0], *(Column(name, justify="right") for name in header[1:]), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    return table


def _out_of(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}" if whole else "-"


def _next_step(result: dict[str, Any], command: str, view: str) -> str | None:
    from verimill.auditing.draws import FIRST_SAMPLE
    from verimill.auditing.kinds import ANSWERING

    target = result["target"] or {}
    more = target.get("more_labels")
    if not result["accepted"]:
        return None
    if not result["statement"]:
        size = max(FIRST_SAMPLE, more or 0)
        gold = "\nOr give gold answers: --gold FILE" if result["graph"] in ANSWERING else ""
        return f"Next, mark a random sample: {view}\nOr in a spreadsheet: {command} --sample {size}{gold}"
    if more and result["source"] == "marks":
        return f"Next, mark more rows: {command} --sample {more}"
    if more:
        return "Next, run more inputs that have known answers, and audit again."
    if result["contradicted"] and not target:
        return f"Next, review the contradicted rows, which exports leave out: {command} --contradicted"
    return None
