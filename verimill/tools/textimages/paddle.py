"""OCR by PaddleOCR, which uses a GPU if its engine has one."""

import json
import os
import threading
from functools import cache
from typing import Any

import numpy as np

from verimill.errors import UsageError
from verimill.tools.extras import require
from verimill.tools.textimages.lines import TextLine
from verimill.tools.textimages.reader import line_at

_using = threading.Lock()  # One pipeline is not safe in several threads.
_STAGES = ("use_doc_orientation_classify", "use_doc_unwarping", "use_textline_orientation")


def read_with_paddle(pixels: np.ndarray, options: dict[str, Any]) -> list[TextLine]:
    """As `reader.read_lines`. `options` go to `PaddleOCR`. Raises `UsageError` if it does not load."""
    with _using:
        (page,) = _load(json.dumps(options, sort_keys=True)).predict(np.ascontiguousarray(pixels[:, :, ::-1]))
    lines = []
    for text, confidence, outline in zip(
        page["rec_texts"], page["rec_scores"], page["rec_polys"], strict=True
    ):
        corners = np.asarray(outline, float)  # Clockwise from the top left.
        along, across = corners[1] - corners[0], corners[3] - corners[0]
        if np.hypot(*across) >= 1.5 * np.hypot(*along):  # It reads such a line from the top down.
            along, across = across, along
        angle = float(np.degrees(np.arctan2(-along[1], along[0])))
        lines.append(
            line_at(
                corners, pixels, " ".join(text.split()), float(confidence), float(np.hypot(*across)), angle
            )
        )
    return lines


@cache
def _load(options: str) -> Any:
    remedy = 'Or read with the built-in models: checks.ocr = "rapidocr".'
    require("paddle", "paddleocr", remedy=remedy)
    os.environ.setdefault("PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK", "True")
    try:
        from paddleocr import PaddleOCR

        return PaddleOCR(**_with_defaults(json.loads(options)))
    except Exception as error:  # Each engine has errors of its own.
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise UsageError(
            f"PaddleOCR cannot be loaded: {cause} Check its engine and `checks.paddle`. {remedy}"
        ) from error


def _with_defaults(options: dict[str, Any]) -> dict[str, Any]:
    import onnxruntime

    # The stages that turn or flatten a page would move its boxes. PaddlePaddle has no build for Python 3.14.
    options = dict.fromkeys(_STAGES, False) | {"engine": "onnxruntime"} | options
    if options["engine"] == "onnxruntime":  # PaddleOCR would choose a GPU that only PyTorch can use.
        cuda = "CUDAExecutionProvider" in onnxruntime.get_available_providers()
        options.setdefault("device", "gpu" if cuda else "cpu")
    return options
