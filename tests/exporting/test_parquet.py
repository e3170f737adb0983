import tracemalloc

import numpy as np
import pyarrow.parquet as pq
from PIL import Image

from tests.support.exports import ids, read_split, stored_run
from verimill.exporting import export, parquet


def noise(path, seed, side=200):
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (side, side, 3), dtype=np.uint8)).save(path)
    return path


def groups(out):
    metadata = pq.read_metadata(out / "train.parquet")
    return [metadata.row_group(number) for number in range(metadata.num_row_groups)]


def test_row_groups_and_memory_stay_under_the_cap(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_BYTES", 500_000)
    images = [noise(tmp_path / f"{number}.png", number) for number in range(60)]
    run = stored_run(tmp_path, [{"images": [image]} for image in images])
    export(run, "easyr1", tmp_path / "loads-the-libraries")
    tracemalloc.start()
    export(run, "easyr1", tmp_path / "out", validation=0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert max(group.total_byte_size for group in groups(tmp_path / "out")) <= 500_000
    assert peak < sum(image.stat().st_size for image in images) / 3
    stored = [row["images"][0]["bytes"] for row in read_split(tmp_path / "out")]
    assert stored == [image.read_bytes() for image in images]


def test_a_row_over_the_cap_gets_a_group_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_BYTES", 50_000)
    run = stored_run(tmp_path, [{}, {}, {"images": [noise(tmp_path / "large.png", 0)]}, {}])
    export(run, "verl", tmp_path / "out", validation=0)
    assert [group.num_rows for group in groups(tmp_path / "out")] == [2, 1, 1]
    assert ids(tmp_path / "out") == ["q0", "q1", "q2", "q3"]


def test_rows_that_show_one_image_share_its_bytes(tmp_path):
    image = noise(tmp_path / "chart.png", 0, side=700)
    export(stored_run(tmp_path, [{"images": [image]}] * 8), "trl-grpo", tmp_path / "out")
    assert (tmp_path / "out" / "train.parquet").stat().st_size < 2 * image.stat().st_size
