"""`verimill run`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from verimill.commands import options

GRAPHS = (
    "verify: answer or audit questions. evolve: make harder questions and verify them. "
    "caption: caption videos. curate: collect images of text."
)
QUESTIONS, CAPTION, CURATE = "verify and evolve", "caption", "curate"


def run(
    graph: Annotated[Literal["verify", "evolve", "caption", "curate"], Argument(help=GRAPHS)],
    source: Annotated[
        str, Argument(metavar="INPUT", help="A folder, a media file, or a table that names them.")
    ],
    out: Annotated[
        Path | None, Option(metavar="RUN", help="The run folder. The same command again resumes.")
    ] = None,
    dry_run: Annotated[
        bool,
        Option("--dry-run", help="Check the input and estimate the cost. Calls no model, writes nothing."),
    ] = False,
    preset: options.Preset = None,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    config: options.Config = None,
    limit: options.Limit = None,
    concurrency: options.Concurrency = None,
    column: options.Column = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Work on a Ray cluster; `local` starts one here.")
    ] = None,
    exclude: Annotated[
        list[Path] | None, Option(metavar="PATH", help="A benchmark to keep out of the data. Repeatable.")
    ] = None,
    library: Annotated[
        Path | None,
        Option(metavar="PATH", help="An experience library, or an earlier run, to start from and add to."),
    ] = None,
    budget_tokens: Annotated[int | None, Option(metavar="N", help="Stop at this many tokens in all.")] = None,
    budget_cost: Annotated[
        float | None, Option(metavar="MONEY", help="Stop at this cost in all; prices go in the config.")
    ] = None,
    rounds: Annotated[
        int | None, Option(metavar="N", help="evolve: rounds of evolution.", rich_help_panel=QUESTIONS)
    ] = None,
    policy_model: Annotated[
        str | None,
        Option(metavar="NAME", help="Store this model's pass rate with each row.", rich_help_panel=QUESTIONS),
    ] = None,
    dimensions: Annotated[
        list[str] | None,
        Option(
            metavar="A,B",
            help="Of camera, short, background, main_object and detailed. By default all.",
            rich_help_panel=CAPTION,
        ),
    ] = None,
    principles: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your own principles for the judge.", rich_help_panel=CAPTION),
    ] = None,
    topics: Annotated[
        Path | None, Option(metavar="FILE", help="Your own topics.", rich_help_panel=CURATE)
    ] = None,
    target: Annotated[
        int | None,
        Option(metavar="N", help="Search and generate until N images are accepted.", rich_help_panel=CURATE),
    ] = None,
) -> None:
    """Run a graph over an input, or resume it."""
    from verimill.commands.display import live_progress, show_summary
    from verimill.commands.interrupts import interruptible
    from verimill.errors import UsageError
    from verimill.nodes.context import Context
    from verimill.running import api

    named = [name.strip() for names in dimensions or () for name in names.split(",") if name.strip()]
    particular = {
        "--rounds": (["evolve", "verify"], "evolve.rounds", rounds),
        "--policy-model": (["verify", "evolve"], "roles.policy.name", policy_model),
        "--library": (["caption", "curate"], "library", library),
        "--dimensions": (["caption"], "caption.dimensions", named if dimensions else None),
        "--principles": (["caption"], "caption.principles", principles),
        "--topics": (["curate"], "curate.topics", topics),
        "--target": (["curate"], "curate.target", target),
    }
    settings = options.shared_settings(preset, model, base_url, concurrency, column)
    settings |= {"exclude": exclude or None, "budget.tokens": budget_tokens, "budget.cost": budget_cost}
    settings |= options.particular_settings("run", graph, particular)
    context = Context(config=config, settings=settings)
    if dry_run:
        from verimill.commands.dry_run import dry_run as rehearse

        return rehearse(graph, source, context, limit)
    if out is None:
        raise UsageError("Name the run folder with --out RUN.")
    with live_progress() as watch:
        work = api.arun(graph, source, out, context, limit=limit, ray=ray, watch=watch)
        summary = api.blocking(interruptible(work))
    show_summary(summary, out, previewed=limit is not None and summary["inputs"] >= limit)
    raise Exit(1 if summary["failed"] or summary["pending"] else 0)
