import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from benchmarks.copies import IMAGE_EDITS
from tests.support.duplicates import bars, saved, table
from verimill.tools.duplicates.images import ImageIndex, same_image
from verimill.tools.pictures import Picture

VALUES = [418, 736, 905, 283, 561]
EDITS = [title for title in IMAGE_EDITS if "nearest" not in title]


def texture(seed):
    noise = np.random.default_rng(seed).integers(0, 256, (12, 16, 3), np.uint8)
    return Image.fromarray(noise).resize((320, 240), Image.Resampling.BICUBIC)


def index_of(folder, images):
    index = ImageIndex()
    for name, image in images.items():
        index.add(name, saved(image, folder / f"{name}.png"))
    return index


def find(index, image):
    return index.find(Picture.of(image.convert("RGB")))


ORIGINALS = {"table": table(VALUES), "bars": bars(0), "photo": texture(0)}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return index_of(tmp_path_factory.mktemp("index"), ORIGINALS)


@pytest.mark.parametrize("name", ORIGINALS)
@pytest.mark.parametrize("edit", EDITS)
def test_copies_are_found(index, name, edit):
    assert find(index, IMAGE_EDITS[edit](ORIGINALS[name], random.Random(edit))) == name


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 4), st.integers(100, 999), st.integers(1, 10**6))
def test_other_figures_from_the_template_are_not(index, row, value, seed):
    values = [*VALUES[:row], value, *VALUES[row + 1 :]]
    assert find(index, table(values)) == ("table" if values == VALUES else None)
    assert find(index, bars(seed)) is None
    assert find(index, texture(seed)) is None


def test_colours_of_one_brightness_are_told_apart(tmp_path):
    index = index_of(tmp_path, {"bars": bars(0, ("green", "#8c148c"))})
    assert find(index, bars(0, ("#8c148c", "green"))) is None


def test_grey_by_the_mean_of_the_channels(index):
    assert find(index, Image.fromarray(np.asarray(bars(0)).mean(axis=2).astype(np.uint8))) == "bars"


def test_the_indexed_image_may_be_the_cropped_one(tmp_path):
    index = index_of(tmp_path, {"part": ImageOps.crop(texture(0), (18, 0, 0, 12))})
    assert find(index, texture(0)) == "part"


@pytest.mark.parametrize("backdrop", ["white", "black", None])
def test_flattened_transparency(tmp_path, backdrop):
    clear = bars(0, background=(200, 220, 200, 0))
    flat = Image.alpha_composite(Image.new("RGBA", clear.size, backdrop), clear) if backdrop else clear
    assert find(index_of(tmp_path, {"clear": clear}), flat) == "clear"


def test_one_of_many_tables_of_a_template(tmp_path):
    rng = random.Random(0)
    images = {str(number): table([rng.randint(100, 999) for _ in range(5)]) for number in range(150)}
    index = index_of(tmp_path, images)
    for name in ("0", "64", "149"):
        assert find(index, IMAGE_EDITS["JPEG, quality 40-90"](images[name], rng)) == name


def test_images_with_next_to_no_content(tmp_path):
    def box(right):
        image = Image.new("RGB", (200, 200), "white")
        ImageDraw.Draw(image).rectangle((30, 40, right, 150), outline="black", width=2)
        return image

    plain = {"box": box(170), "red": Image.new("RGB", (80, 80), "red"), "dot": Image.new("RGB", (1, 1))}
    index = index_of(tmp_path, plain)
    assert [find(index, image) for image in plain.values()] == list(plain)
    assert find(index, box(90)) is None
    assert find(index, Image.new("RGB", (80, 80), "green")) is None
    assert find(ImageIndex(), box(90)) is None


def test_same_image(tmp_path):
    first = saved(bars(0), tmp_path / "a.png")
    assert same_image(first, saved(bars(0), tmp_path / "b.jpg"))
    assert not same_image(first, saved(bars(1), tmp_path / "c.png"))
