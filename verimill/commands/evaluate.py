"""`verimill eval`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from verimill.commands import options

TASKS = "math: accuracy on questions. caption: VDCscore of video captions. ocr: the text in generated images."
MODEL = "A model or an adapter. caption: or a file of captions. ocr: a pipeline, or a folder of images."


def evaluate(
    task: Annotated[Literal["math", "caption", "ocr"], Argument(help=TASKS)],
    source: Annotated[
        str,
        Argument(metavar="INPUT", help="A table of questions, videos or asked texts; for ocr, or a folder."),
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="By default below evals/. The same command again resumes.")
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME", help=MODEL)] = None,
    against: Annotated[
        str | None, Option(metavar="NAME", help="A second one, to compare with it pair by pair.")
    ] = None,
    preset: options.Preset = None,
    base_url: options.BaseUrl = None,
    config: options.Config = None,
    limit: options.Limit = None,
    concurrency: options.Concurrency = None,
    column: options.Column = None,
    trained_on: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="An adapter, run or export whose training rows are refused. Repeatable."),
    ] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", help="math, caption: limit on a reply.")] = None,
    short_answers: Annotated[
        bool, Option("--short-answers", help="math: ask for the answer alone, with no working.")
    ] = False,
    judge: Annotated[str | None, Option(metavar="NAME", help="caption: the model that judges.")] = None,
    videos: Annotated[Path | None, Option(metavar="DIR", help="caption: where the videos are.")] = None,
    dimension: Annotated[
        str | None,
        Option(metavar="NAME", help="caption: camera, short, background, main_object or detailed."),
    ] = None,
) -> None:
    """Measure a model, or compare two pair by pair."""
    from verimill import evaluating
    from verimill.commands.display import live_progress
    from verimill.commands.interrupts import interruptible
    from verimill.commands.scoreboard import show_result
    from verimill.nodes.context import Context
    from verimill.running.api import blocking

    particular = {
        "--base-url": (["math", "caption"], "model.base_url", " ".join(base_url or ()) or None),
        "--max-tokens": (["math", "caption"], "eval.max_tokens", max_tokens),
        "--short-answers": (["math"], "eval.short_answers", short_answers or None),
        "--judge": (["caption"], "roles.judge.name", judge),
        "--videos": (["caption"], "eval.videos", videos),
        "--dimension": (["caption"], "eval.dimension", dimension),
    }
    settings = options.shared_settings(preset, model, None, concurrency, column)
    settings["eval.trained_on"] = trained_on or None
    settings |= options.particular_settings("eval", task, particular)
    context = Context(config=config, settings=settings)
    with live_progress("scored") as watch:
        work = evaluating.aevaluate(task, source, out, context, against=against, limit=limit, watch=watch)
        result = blocking(interruptible(work))
    show_result(result)
    raise Exit(0 if result["complete"] else 1)
