"""Each graph as a LangChain tool. The calling model chooses the arguments, so it is held to one folder."""

import asyncio
import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langgraph.constants import TAG_NOSTREAM
from pydantic import BaseModel, ConfigDict, Field

from verimill.errors import UsageError, VerimillError
from verimill.nodes.context import Context

Output = dict[str, Any]

SHOWN_ROWS = 10
SHOWN_CHARS = 600
MAX_IMAGES = 200
"""That one call of `curate` may ask for, or check without a target."""
# Or a host that streams its own model's messages would also show every solver's.
QUIET: RunnableConfig = {"tags": [TAG_NOSTREAM]}


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _Evolve(_Arguments):
    images: list[str] = Field(min_length=1, description="Relative paths of the image files; usually one.")
    question: str | None = Field(None, description="An easy question to start from.")


class _Verify(_Evolve):
    question: str = Field(description="A question with one short answer.")
    choices: list[str] | None = Field(None, description="Its options, if it has any.")
    answer: str | None = Field(None, description="An answer to check.")


class _Caption(_Arguments):
    video: str = Field(description="The relative path of a video file.")
    dimensions: list[str] | None = Field(
        None, description="Some of camera, short, background, main_object and detailed. By default all."
    )


class _Curate(_Arguments):
    source: str = Field(description="The relative path of a folder of images.")
    target: int | None = Field(
        None, ge=1, le=MAX_IMAGES, description="Search and generate until this many images are accepted."
    )


def _verdict(row: Output) -> Output:
    shown = ("answer", "answer_text", "label", "reasoning") if row["accepted"] else ("reason", "detail")
    return _short(row, "accepted", *shown)


def _listing(*fields: str) -> Callable[[Output], Output]:
    return lambda output: {
        "accepted": len(output["accepted"]),
        "rejected": Counter(row["reason"] for row in output["rejected"]),
        "rows": [_short(row, *fields) for row in output["accepted"][:SHOWN_ROWS]],
        **({"note": f"Only the first {MAX_IMAGES} were checked."} if output.get("ended") == "limit" else {}),
    }


def _short(row: Output, *fields: str) -> Output:
    values = {name: row[name] for name in fields if row.get(name) is not None}
    return {
        k: f"{v[:SHOWN_CHARS]}…" if isinstance(v, str) and v[SHOWN_CHARS:] else v for k, v in values.items()
    }


class _Offer(NamedTuple):
    name: str
    description: str
    arguments: type[_Arguments]
    answer: Callable[[Output], Output]


_OFFERS = {
    "verify": _Offer(
        "verify_answer",
        "Answer a question about an image, or check a given answer. It declines if the evidence is too weak.",
        _Verify,
        _verdict,
    ),
    "evolve": _Offer(
        "evolve_questions",
        "Write hard questions about an image, each with a verified answer.",
        _Evolve,
        _listing("question", "answer"),
    ),
    "caption": _Offer(
        "caption_video",
        "Describe a video, in captions whose claims are checked against its frames.",
        _Caption,
        _listing("dimension", "caption", "score"),
    ),
    "curate": _Offer(
        "curate_images",
        "Pick out the images with legible text in a folder, sort them by topic and caption them.",
        _Curate,
        _listing("id", "topic", "subtopic", "caption"),
    ),
}


def as_tool(
    graph: str, root: str | Path, context: Context | Output | None = None, *, sources: Sequence[str] = ()
) -> BaseTool:
    """A tool that reads only below `root`. The model gets a short answer; its `artifact` is the whole output.

    `sources` are further sources that `curate` may be given, such as `commons`.
    """
    if graph not in _OFFERS:
        raise UsageError(f"There is no graph `{graph}`. Choose from: {', '.join(_OFFERS)}.")
    folder, offer = Path(root).expanduser().resolve(), _OFFERS[graph]
    if not folder.is_dir():
        raise UsageError(f"`root` must be the folder whose files the tool may read, and {root} is no folder.")
    compiled = import_module(f"verimill.graphs.{graph}").graph
    ours = None if context is None else Context.model_validate(context)

    def answered(output: Output) -> tuple[str, Output]:
        return json.dumps(offer.answer(output), ensure_ascii=False), output

    def failed(error: VerimillError) -> ToolException:
        return ToolException(str(error).replace(f"{folder}{os.sep}", "")[:SHOWN_CHARS])

    def call(**arguments: Any) -> tuple[str, Output]:
        try:
            return answered(compiled.invoke(_confined(arguments, folder, sources), QUIET, context=ours))
        except VerimillError as error:
            raise failed(error) from error

    async def acall(**arguments: Any) -> tuple[str, Output]:
        try:
            given = await asyncio.to_thread(_confined, arguments, folder, sources)
            return answered(await compiled.ainvoke(given, QUIET, context=ours))
        except VerimillError as error:
            raise failed(error) from error

    further = f" The source may also be: {', '.join(sources)}." if sources else ""
    return StructuredTool(
        name=offer.name,
        description=offer.description + further,
        args_schema=offer.arguments,
        func=call,
        coroutine=acall,
        response_format="content_and_artifact",
        handle_tool_error=True,
        handle_validation_error=str,
    )


def _confined(arguments: Output, root: Path, sources: Sequence[str]) -> Output:
    given = {name: value for name, value in arguments.items() if value is not None}
    if "images" in given:
        given["images"] = [_below(root, name, "file") for name in given["images"]]
    if "video" in given:
        given["video"] = _below(root, given["video"], "file")
    if "source" in given and given["source"] not in sources:
        # A folder's tables lead nowhere else, whereas a table given as the source may name any path or URL.
        given["source"] = _below(root, given["source"], "folder")
    if "source" in given and "target" not in given:
        given["limit"] = MAX_IMAGES
    return given


def _below(root: Path, name: str, kind: str) -> str:
    """One message for what is absent and what is out of bounds, so that it says nothing about the latter."""
    try:
        path = (root / name).resolve(strict=True)
        if path.is_relative_to(root) and (path.is_file() if kind == "file" else path.is_dir()):
            return str(path)
    except OSError, ValueError:
        pass
    raise UsageError(f"There is no {kind} {name!r} in this tool's folder. Give a path relative to it.")
