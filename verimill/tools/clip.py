"""Pictures and texts as vectors in one space, from a CLIP model."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from verimill.errors import UsageError
from verimill.tools.extras import require
from verimill.tools.pictures import Picture

BATCH = 32
_loading = threading.Lock()


class Clip:
    """Both methods block, take at least one item, and return a float32 row of length 1 for each."""

    def __init__(self, name: str) -> None:
        require("clip", "open_clip", remedy='Or do without it: sources.clip_model = "".')
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        import open_clip
        import torch

        architecture, weights = _parts(name)
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        try:
            # Unlike `create_model`, this refuses to go on with random weights.
            model, self._prepare = open_clip.create_model_from_pretrained(
                architecture, weights, device=self._device
            )
            self._tokenise = open_clip.get_tokenizer(architecture)
        except Exception as error:  # Each checkpoint format has errors of its own.
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise UsageError(
                f"The CLIP model {name!r} cannot be loaded. `sources.clip_model` takes ARCHITECTURE:WEIGHTS, "
                f"hf-hub:OWNER/NAME, or a folder with open_clip_config.json and the weights. ({cause})"
            ) from error
        self._model = model.eval()
        self._tokenising = threading.Lock()

    def pictures(self, pictures: Sequence[Picture]) -> np.ndarray:
        import torch

        return self._embed(
            pictures,
            lambda batch: torch.stack([self._prepare(picture.image) for picture in batch]),
            self._model.encode_image,
        )

    def texts(self, texts: Sequence[str]) -> np.ndarray:
        """A text is cut at the model's context length."""
        with self._tokenising:  # Some tokenisers fail when two threads use them.
            return self._embed(texts, lambda batch: self._tokenise(list(batch)), self._model.encode_text)

    def _embed(self, items: Sequence[Any], prepare: Callable[[Any], Any], encode: Any) -> np.ndarray:
        import torch

        with torch.inference_mode():
            batches = map(prepare, batched(items, BATCH, strict=False))
            vectors = [encode(batch.to(self._device), normalize=True) for batch in batches]
            return torch.cat(vectors).float().cpu().numpy()


def load_clip(name: str) -> Clip:
    """The model of this name, loaded once in a process. Blocks. Raises `UsageError` if it does not load."""
    with _loading:
        return _load(name)


_load = cache(Clip)


def _parts(name: str) -> tuple[str, str | None]:
    if name.startswith("hf-hub:"):
        return name, None
    if (folder := Path(name).expanduser()).is_dir():
        return f"local-dir:{folder}", None
    architecture, _, weights = name.partition(":")
    return architecture, weights or None
