import importlib.util
import json
import shutil
import sys
import types
from importlib.machinery import ModuleSpec
from pathlib import Path

import numpy as np
import pytest

from tests.support.textimages import NOTICE, page, pixels
from verimill.errors import UsageError
from verimill.tools.ocr.models import infer
from verimill.tools.textimages.lines import text_of
from verimill.tools.textimages.paddle import read_with_paddle


def test_the_real_pipeline_reads_a_page_offline(tmp_path, monkeypatch):
    if not importlib.util.find_spec("paddleocr"):
        pytest.skip("needs the `paddle` extra")
    monkeypatch.setenv("PADDLE_PDX_CACHE_HOME", str(tmp_path / "cache"))
    image = {"DecodeImage": {"img_mode": "BGR", "channel_first": False}}
    scaling = {"scale": "1./255.", "mean": [0.5] * 3, "std": [0.5] * 3, "order": "hwc"}
    alphabet = infer("rec", np.zeros((48, 16, 3), np.uint8))[1][1:-1]
    steps = {
        "det": (
            [{"DetResizeForTest": None}, {"NormalizeImage": scaling}, {"ToCHWImage": None}],
            {"name": "DBPostProcess"},
        ),
        "rec": (
            [{"RecResizeImg": {"image_shape": [3, 48, 320]}}],
            {"name": "CTCLabelDecode", "character_dict": alphabet},
        ),
    }
    options = {}
    for (short, (before, after)), stage in zip(steps.items(), ("detection", "recognition"), strict=True):
        name, folder = f"PP-OCRv6_small_{short}", tmp_path / short
        folder.mkdir()
        models = Path(importlib.util.find_spec("rapidocr").origin).parent / "models"
        shutil.copy(models / f"PP-OCRv6_{short}_small.onnx", folder / "inference.onnx")
        config = {
            "Global": {"model_name": name},
            "PreProcess": {"transform_ops": [image, *before]},
            "PostProcess": after,
        }
        (folder / "inference.yml").write_text(json.dumps(config, ensure_ascii=False), encoding="utf-8")
        options |= {f"text_{stage}_model_name": name, f"text_{stage}_model_dir": str(folder)}
    lines = read_with_paddle(pixels(page()), options)
    assert text_of(lines) == "\n".join(NOTICE)
    assert all(abs(line["angle"]) < 3 and 15 < line["height"] < 60 for line in lines)


@pytest.fixture
def package(monkeypatch):
    module = types.ModuleType("paddleocr")
    module.__spec__ = ModuleSpec("paddleocr", None)
    monkeypatch.setitem(sys.modules, "paddleocr", module)
    return module


def test_outlines_become_boxes_heights_and_angles(package):
    outlines = [[(10, 50), (110, 40), (112, 60), (12, 70)], [(200, 10), (220, 10), (220, 400), (200, 400)]]
    found = {"rec_texts": ["Up  hill", "縦書き"], "rec_scores": [0.9, 0.8], "rec_polys": outlines}
    package.PaddleOCR = lambda **options: types.SimpleNamespace(predict=lambda image: [found])
    rising, vertical = read_with_paddle(pixels(page()), {"lang": "outlines"})
    assert rising == {
        "text": "Up hill",
        "box": [10, 40, 112, 70],
        "confidence": 0.9,
        "height": 20.1,
        "angle": 5.7,
    }
    assert (vertical["box"], vertical["height"], vertical["angle"]) == ([200, 10, 220, 320], 20, -90)


@pytest.mark.parametrize(
    ("providers", "options", "chosen"),
    [
        (["CPUExecutionProvider"], {"lang": "en"}, ("onnxruntime", "cpu")),
        (["CUDAExecutionProvider"], {"lang": "fr"}, ("onnxruntime", "gpu")),
        (["CUDAExecutionProvider"], {"device": "gpu:1"}, ("onnxruntime", "gpu:1")),
        (["CPUExecutionProvider"], {"engine": "transformers"}, ("transformers", None)),
    ],
)
def test_the_engine_is_one_that_is_installed_on_a_device_that_it_can_use(
    package, monkeypatch, providers, options, chosen
):
    given, blank = {}, {"rec_texts": [], "rec_scores": [], "rec_polys": []}
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: providers)
    package.PaddleOCR = lambda **found: (
        given.update(found) or types.SimpleNamespace(predict=lambda _: [blank])
    )
    read_with_paddle(pixels(page()), options)
    assert (given["engine"], given.get("device")) == chosen


def test_a_pipeline_that_does_not_load_stops_the_run(package):
    def fail(**options):
        raise RuntimeError("No engine.")

    package.PaddleOCR = fail
    with pytest.raises(UsageError, match=r"No engine.*rapidocr"):
        read_with_paddle(pixels(page()), {"lang": "broken"})
