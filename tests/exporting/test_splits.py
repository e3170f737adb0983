import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.exports import TRAINING, ids, stored_run
from verimill.exporting import export
from verimill.exporting.splits import splitter
from verimill.memory.store import Store


def sides(image_lists, share=0.5):
    with tempfile.TemporaryDirectory() as folder, Store(folder, create=True) as store:
        store.begin_pass()
        store.save(store.see("all", ""), [{"id": "q", "images": images} for images in image_lists])
        split = splitter(store, share)
    return {image: split(image) for images in image_lists for image in images}


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from("abcdefghijklmnop"), min_size=1, max_size=3), min_size=1, max_size=12)
)
def test_rows_that_share_an_image_stay_together_and_stay_put(rows):
    before = sides(rows)
    assert all(len({before[image] for image in images}) == 1 for images in rows)
    later = [[f"new-{image}", image] for image in before] + [["x", "y"], []]
    assert sides(rows + later).items() >= before.items()


@pytest.mark.parametrize("size", [1, 4])
def test_the_share_holds_whatever_the_size_of_the_groups(size):
    found = sides([[f"{row}-{n}" for n in range(size)] for row in range(2000)], share=0.2)
    assert list(found.values()).count("validation") / len(found) == pytest.approx(0.2, abs=0.03)


def test_every_format_holds_out_the_same_images(tmp_path):
    rows = [
        {"images": [number // 2], "label": "contradicted" if number == 5 else None} for number in range(24)
    ]
    run, held = stored_run(tmp_path, rows), []
    for format in TRAINING:
        export(run, format, tmp_path / format, validation=0.5)
        held.append(ids(tmp_path / format, "validation"))
        train, validation = (
            {int(name[1:]) // 2 for name in names} for names in (ids(tmp_path / format), held[-1])
        )
        assert train and validation and not train & validation
    assert all(names == held[0] for names in held)


def test_train_is_never_empty(tmp_path):
    summary = export(stored_run(tmp_path, [{}, {}]), "trl-sft", tmp_path / "out", validation=0.999999)
    assert summary["rows"] == {"train": 2}
    assert not (tmp_path / "out" / "validation.parquet").exists()
