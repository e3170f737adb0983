"""`verimill run --dry-run`."""

from typing import TYPE_CHECKING

from verimill.errors import UsageError

if TYPE_CHECKING:
    from rich.console import Console

    from verimill.nodes.context import Context
    from verimill.preparing.rehearsal import Rehearsal
    from verimill.preparing.survey import Survey
    from verimill.settings import Budget

LABELS = {"calls": "model calls", "prompt_tokens": "prompt tokens", "completion_tokens": "completion tokens"}


def dry_run(graph: str, source: str, context: Context, limit: int | None) -> None:
    """Print the input's faults and the run's cost. Raises `UsageError` if the run could do nothing."""
    from verimill.commands.display import console
    from verimill.preparing.rehearsal import rehearse

    with console(stderr=True).status("Reading the input…") as status:
        found = rehearse(graph, source, context, limit, lambda n: status.update(f"{n:,} inputs checked…"))
    screen = console()
    if found.survey:
        _show_faults(screen, found.survey)
        if not found.survey.usable.count:
            raise UsageError("No input can be used.")
    else:
        screen.print("The source is a search service. It was not contacted.")
    _show_estimate(screen, found)
    _show_budget(screen, found.estimate, context.resolved.budget)
    if found.lacking:
        raise UsageError(" ".join(["The run could not start.", *found.lacking]))
    screen.print(
        "No model was called, and nothing was written. Next, run it without --dry-run.", style="bold"
    )


def _show_faults(screen: Console, survey: Survey) -> None:
    from verimill.reporting.reasons import explain

    unseen = f" {survey.unseen:,} of those are on the web, and were not fetched." if survey.unseen else ""
    screen.print(f"{survey.usable.count:,} of {survey.count:,} inputs can be used.{unseen}")
    for reason, count in survey.faults.most_common():
        screen.print(f"{count:,} {reason}: {explain(reason)}", style="red")
        for example in survey.examples[reason]:
            screen.print(f"    {example}")


def _show_estimate(screen: Console, found: Rehearsal) -> None:
    from rich import box
    from rich.table import Column, Table

    ends = (Column(name, justify="right") for name in ("least", "likely", "most"))
    table = Table("estimate", *ends, box=box.SIMPLE_HEAD)
    for name, label in LABELS.items():
        table.add_row(label, *(f"{float(f'{round(n):.3g}'):,.0f}" for n in found.estimate[name]))
    if any(cost := found.estimate["cost"]):
        table.add_row("cost", *(f"{n:,.2f}" if cost[1] >= 0.1 else f"{n:.4f}" for n in cost))
    screen.print(table, soft_wrap=False)
    if found.unpriced:
        screen.print(
            "To count a served model's cost, set its prompt_price and completion_price in a --config."
        )


def _show_budget(screen: Console, estimate: dict[str, list[float]], budget: Budget) -> None:
    tokens = [*map(sum, zip(estimate["prompt_tokens"], estimate["completion_tokens"], strict=True))]
    for kind, limit, (_, likely, most) in (
        ("token", budget.tokens, tokens),
        ("money", budget.cost, estimate["cost"]),
    ):
        if limit is not None and limit < most:
            screen.print(
                f"The {kind} budget {'is likely to' if limit < likely else 'may'} stop the run early."
            )
