"""`verimill run`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option


def run(
    graph: Annotated[
        Literal["verify", "evolve"],
        Argument(help="verify: answer or audit questions. evolve: make harder questions and verify them."),
    ],
    source: Annotated[
        Path, Argument(metavar="INPUT", help="A JSONL file of questions or, for evolve, a folder of images.")
    ],
    out: Annotated[Path, Option(metavar="RUN", help="The run folder. The same command again resumes.")],
    preset: Annotated[
        Literal["cpu", "gpu"] | None, Option(help="cpu (default): a small model here. gpu: a 7B on vLLM.")
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="The model, in place of the preset's.")] = None,
    base_url: Annotated[
        str | None, Option(metavar="URL", help="An OpenAI-compatible server; key in VERIMILL_API_KEY.")
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE.toml", help="Settings; options override it.")] = None,
    limit: Annotated[int | None, Option(min=1, metavar="N", help="Only the first N inputs.")] = None,
    concurrency: Annotated[int | None, Option(metavar="N", help="The most model calls in flight.")] = None,
    rounds: Annotated[int | None, Option(metavar="N", help="evolve: rounds of evolution.")] = None,
    exclude: Annotated[
        list[Path] | None, Option(metavar="PATH", help="A benchmark to keep out of the data. Repeatable.")
    ] = None,
    policy_model: Annotated[
        str | None, Option(metavar="NAME", help="Store this model's pass rate with each accepted row.")
    ] = None,
    budget_tokens: Annotated[int | None, Option(metavar="N", help="Stop at this many tokens in all.")] = None,
    budget_cost: Annotated[
        float | None, Option(metavar="MONEY", help="Stop at this cost in all; prices go in the config.")
    ] = None,
) -> None:
    """Run a graph over an input, or resume it."""
    from verimill.commands.display import live_progress, show_summary
    from verimill.nodes.context import Context
    from verimill.running import api

    options = {
        "preset": preset,
        "model.name": model,
        "model.base_url": base_url,
        "concurrency": concurrency,
        "exclude": exclude or None,
        "evolve.rounds": rounds,
        "roles.policy.name": policy_model,
        "budget.tokens": budget_tokens,
        "budget.cost": budget_cost,
    }
    context = Context(config=config, settings=options)
    with live_progress() as watch:
        summary = api.run(graph, source, out, context, limit=limit, watch=watch)
    show_summary(summary, out, previewed=limit is not None and summary["inputs"] >= limit)
    raise Exit(1 if summary["failed"] or summary["pending"] else 0)
