import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from verimill.tools import pixels
from verimill.tools.pictures import Picture


def shapes():
    image = Image.new("RGB", (200, 100), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((10, 20, 39, 79), "red")
    pen.rectangle((60, 50, 89, 79), "red")
    pen.ellipse((120, 20, 179, 79), "blue")
    pen.line((0, 60, 200, 60), "grey")
    return image


@given(st.lists(st.booleans(), max_size=30))
@settings(derandomize=True, deadline=None)
def test_runs_cover_exactly_the_true_values(flags):
    found = pixels.runs(np.array(flags, bool))
    assert [i for start, end in found for i in range(start, end)] == [i for i, f in enumerate(flags) if f]
    assert not {start for start, _ in found} & {end for _, end in found}


def test_profiles_and_components():
    mask = np.array([[1, 1, 0, 0], [1, 0, 0, 1]])
    assert pixels.profile(mask, 0).tolist() == [1, 0.5, 0, 0.5]
    assert pixels.components(mask) == [((0, 0, 2, 2), 3), ((3, 1, 4, 2), 1)]


def test_a_grid_line_does_not_divide_a_region():
    found = [region for region in pixels.regions(np.asarray(shapes())) if region.colour != (255, 255, 255)]
    assert [(pixels.colour_name(region.colour), region.rectangular) for region in found] == [
        ("blue", False),
        ("red", True),
        ("red", True),
    ]
    assert [region.box for region in found[1:]] == [(10, 20, 40, 80), (60, 50, 90, 80)]


def test_marks_are_curves_and_not_long_lines():
    found = pixels.marks(np.asarray(shapes()), 8)
    assert found[20:45, 120:150].any()
    assert not found[:, 95:115].any()


def test_describe_names_colours_and_counts_regions():
    text = pixels.describe(Picture.of(shapes()))
    assert "white background" in text
    assert "red: 13.3% of area, 2 regions (10,20,40,80) (60,50,90,80)" in text
    assert pixels.describe(Picture.of(Image.new("RGB", (80, 80)))).endswith("No solid regions.")


@given(st.integers(0, 1000), st.integers(1, 20))
@settings(derandomize=True, deadline=None, max_examples=12)
def test_descriptions_are_short(seed, cells):
    mosaic = np.random.default_rng(seed).integers(0, 3, (cells, cells, 3), np.uint8) * 120
    image = Image.fromarray(mosaic).resize((1100, 300), Image.Resampling.NEAREST)
    assert len(pixels.describe(Picture.of(image))) <= pixels.MAX_DESCRIPTION
