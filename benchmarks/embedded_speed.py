"""The embedded back end against plain `generate`, on the requests of a real run, at one tiling and precision.

The requests are recorded from `evolve` on the given images. The back end gets them as the graph issued them,
in waves; `generate` gets them one at a time. Neither loading nor OCR is timed.
"""

import asyncio
import math
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

import verimill
from benchmarks.runs import parser, share, workspace
from verimill.models.backend import Reply, Request
from verimill.models.embedded import EmbeddedBackend
from verimill.models.embedded.engine import Engine
from verimill.models.embedded.loading import conversation, load
from verimill.settings.model import CPU_MODEL, ModelSettings


def record(graph: str, source: Path, run: Path, limit: int | None, dtype: str) -> list[list[Request]]:
    """The requests of a run, in the waves in which the engine took them in."""
    waves: list[list[Request]] = []
    add = Engine.add

    def noting(engine: Engine[Any], request: Request, ticket: Any) -> None:
        if not engine.busy:
            waves.append([])
        waves[-1].append(request)
        add(engine, request, ticket)

    with patch.object(Engine, "add", noting):
        verimill.run(graph, source, run, verimill.Context(settings={"model.dtype": dtype}), limit=limit)
    return waves


async def embedded(settings: ModelSettings, waves: list[list[Request]]) -> tuple[float, list[Reply]]:
    backend = EmbeddedBackend(settings)
    await backend.start()
    start = time.perf_counter()
    replies = [reply for wave in waves for reply in await asyncio.gather(*map(backend.complete, wave))]
    seconds = time.perf_counter() - start
    await backend.close()
    return seconds, replies


@torch.inference_mode()
def plain(processor: Any, model: Any, request: Request) -> Reply:
    """Options take a single forward pass, which is cheaper than `generate`, and one more if they are long."""
    text = processor.apply_chat_template(
        conversation(len(request.images), request.prompt), add_generation_prompt=True
    )
    images = [picture.image for picture in request.images] or None
    if not request.options:
        inputs = processor(text=text, images=images, return_tensors="pt").to(model.device, model.dtype)
        made = model.generate(**inputs, max_new_tokens=request.max_tokens, do_sample=False, use_cache=True)
        return Reply(
            processor.decode(made[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True).strip()
        )
    spellings = [
        processor.tokenizer.encode(" " + option, add_special_tokens=False) for option in request.options
    ]
    longest = max(spellings, key=len)
    inputs = processor(text=text + processor.decode(longest), images=images, return_tensors="pt")
    logits = model(**inputs.to(model.device, model.dtype), logits_to_keep=len(longest) + 1).logits[0]
    scores = logits.float().log_softmax(-1)
    weights = tuple(math.exp(sum(float(scores[i, t]) for i, t in enumerate(tokens))) for tokens in spellings)
    return Reply(request.options[weights.index(max(weights))], probabilities=weights)


def same(ours: Reply, theirs: Reply) -> bool:
    pairs = zip(ours.probabilities or (), theirs.probabilities or (), strict=True)
    return ours.text == theirs.text and all(abs(a - b) < 0.05 for a, b in pairs)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("source", type=Path, nargs="?", default=Path("examples/charts"))
    options.add_argument("--graph", default="evolve")
    options.add_argument("--limit", type=int)
    options.add_argument("--dtype", default="auto")
    arguments = options.parse_args()
    settings = ModelSettings(name=CPU_MODEL, dtype=arguments.dtype)
    waves = record(
        arguments.graph, arguments.source, workspace(arguments) / "run", arguments.limit, arguments.dtype
    )
    requests = [request for wave in waves for request in wave]
    fast, ours = asyncio.run(embedded(settings, waves))
    processor, model = load(settings)
    start = time.perf_counter()
    theirs = [plain(processor, model, request) for request in requests]
    slow = time.perf_counter() - start
    print(f"{len(requests)} requests in {len(waves)} waves, {model.dtype}")
    print(f"embedded {fast:.1f} s, generate {slow:.1f} s: {slow / fast:.1f} times as fast")
    print(f"same answers: {share(sum(map(same, ours, theirs, strict=True)), len(requests))}")
    for mine, other in zip(ours, theirs, strict=True):
        if not same(mine, other):
            print(
                f"  {mine.text!r} {mine.probabilities or ''} against {other.text!r} {other.probabilities or ''}"
            )


if __name__ == "__main__":
    main()
