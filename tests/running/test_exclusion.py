import base64
import gc
import json
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.duplicates import SPECIFIC, bars, png, saved
from verimill.errors import UsageError
from verimill.reading.benchmarks import read_benchmark
from verimill.running.exclusion import Exclusion

DATA = Path(__file__).parents[3] / "shared" / "data" / "math"


@pytest.fixture
def benchmark(tmp_path):
    folder = tmp_path / "bench"
    rows = [
        {"id": f"q{n}", "question": q, "image": f"{n}.png"} for n, q in enumerate([SPECIFIC, "What is x?"])
    ]
    for number in range(2):
        saved(bars(number), folder / f"{number}.png")
    (folder / "test.json").write_text(json.dumps(rows))
    return folder


def test_a_match_names_the_item(benchmark, tmp_path):
    exclusion = Exclusion([benchmark, benchmark / "test.json", benchmark / "0.png"])
    copy, other = saved(bars(1), tmp_path / "copy.jpg"), saved(bars(5), tmp_path / "other.png")
    assert (exclusion.images, exclusion.questions) == (2, 2)
    assert "q1 of bench/test.json" in exclusion.match([copy], "")
    assert exclusion.match([other, copy], "Anything?").startswith("Image 2")
    assert "q0 of bench/test.json" in exclusion.match([other], SPECIFIC.lower())
    assert exclusion.match([], SPECIFIC)
    assert exclusion.match([other], "What is x?") is None
    assert exclusion.match([], "") is None
    assert exclusion.match([saved(bars(0), other)], "")


def test_the_digest_follows_content_alone(benchmark, tmp_path):
    moved = shutil.copytree(benchmark, tmp_path / "elsewhere")
    digest = Exclusion([benchmark]).digest
    assert Exclusion([moved]).digest == digest
    saved(bars(9), moved / "1.png")
    assert Exclusion([moved]).digest != digest
    (benchmark / "test.json").write_text((benchmark / "test.json").read_text().replace("x?", "y?"))
    assert Exclusion([benchmark]).digest != digest


def test_embedded_images_leave_nothing_behind(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    (tmp_path / "b.csv").write_text(f"image\n{base64.b64encode(png(bars(0))).decode()}\n")
    assert Exclusion([tmp_path / "b.csv"]).match([saved(bars(0), tmp_path / "copy.jpg")], "")
    gc.collect()
    assert not list(scratch.iterdir())


def test_excluding_less_than_was_asked_is_refused(benchmark, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "other.json").write_text('[{"title": "x"}]')
    (tmp_path / "broken.png").write_text("text")
    for name, message in [
        ("missing", "no file or folder"),
        ("empty", "nothing to exclude"),
        ("other.json", "nothing to exclude"),
        ("broken.png", "cannot be excluded"),
    ]:
        with pytest.raises(UsageError, match=message):
            Exclusion([benchmark, tmp_path / name])


def test_a_benchmark_that_vanishes_stops_the_run(benchmark, tmp_path):
    exclusion = Exclusion([benchmark])
    shutil.rmtree(benchmark)
    with pytest.raises(UsageError, match="changed during the run"):
        exclusion.match([saved(bars(0), tmp_path / "copy.png")], "")


def test_threads(benchmark, tmp_path):
    exclusion = Exclusion([benchmark])
    paths = [saved(bars(number % 4), tmp_path / f"{number}.jpg") for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda path: bool(exclusion.match([path], "What is x?")), paths))
    assert found == [True, True, False, False] * 4


@pytest.mark.skipif(not DATA.exists(), reason="needs the published samples")
def test_published_layouts():
    for folder in (DATA / "native").iterdir():
        exclusion, entries = Exclusion([folder]), list(read_benchmark(folder))
        assert exclusion.images == exclusion.questions == len(entries) >= 5
        assert all(entry.question and exclusion.match(entry.images, "") for entry in entries)
    assert all(entry.question and entry.images for entry in read_benchmark(DATA / "seeds.jsonl"))
