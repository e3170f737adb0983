from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.drawing import draw
from benchmarks.drawing.content import invent
from benchmarks.drawing.look import Look
from benchmarks.drawing.others import other
from benchmarks.instruments import checks, picture_of
from tests.support.figures import plot, read, table, values
from verimill.tools.figures.read import read_figure
from verimill.tools.ocr import MAX_SIDE, Word, read_text
from verimill.tools.pictures import Picture

EXAMPLES = Path(__file__).parents[3] / "examples" / "charts"
KINDS = {"table": "table", "bars": "bar", "pie": "pie", "heatmap": "heatmap"}


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.png")), ids=lambda path: path.stem)
def test_examples_are_read_whole_or_refused(path):
    picture = Picture.open(path)
    figure = read_figure(picture, read_text(picture))
    assert (figure and figure.kind) == KINDS.get(path.stem.split("_")[-1])
    assert figure is None or (figure.complete and all(series.complete for series in figure.series))


def test_drawn_figures_are_read_without_a_false_claim():
    claims = []
    for drawn in map(draw, range(1000, 1012)):
        picture = picture_of(drawn)
        if figure := read_figure(picture, read_text(picture)):
            claims += [claim for claim in checks(drawn, figure) if claim[0] != "captions"]
    assert len(claims) > 60
    assert [claim for claim in claims if not claim[1]] == []


def test_a_seed_always_draws_the_same_figure():
    assert draw(7) == draw(7) != draw(8)


def test_heat_map():
    figure = read(Picture.open(EXAMPLES / "cafe_orders_heatmap.png").image)
    assert values(figure)["Noon"] == "Espresso=61 Latte=85 Tea=54 Cocoa=23"


@pytest.mark.parametrize("keyed", [False, True])
def test_a_share_that_its_slice_contradicts_is_dropped(keyed):
    def paint(axes):
        texts, names = iter(["40%", "25%", "28%", "15%"]), ["Rent", "Food", "Fuel", "Books"]
        axes.pie(
            [40, 25, 20, 15],
            labels=names,
            labeldistance=None if keyed else 1.1,
            autopct=lambda _: next(texts),
        )
        if keyed:
            axes.figure.legend(loc="outside right center")

    (series,) = read(plot(paint)).series
    assert {reading.label: reading.value for reading in series.readings} == {
        "Rent": 40,
        "Food": 25,
        "Books": 15,
    }
    assert not series.complete


@pytest.mark.parametrize("sort", ["line", "scatter", "matrix"])
def test_other_figures_are_refused(sort):
    content = invent(Random(3), "other", chinese=False, on_ticks=False)
    assert read(other(Random(3), content, Look(), sort)) is None


def test_boxes_are_in_the_pixels_of_a_large_picture():
    image = table("Item|Sold;Tea|24;Rice|7", look=Look(points=170))
    assert max(image.size) > MAX_SIDE
    figure = read(image)
    assert values(figure) == {"Sold": "Tea=24 Rice=7"}
    assert figure.series[0].readings[1].box[2] > 0.75 * image.width


BARS = Picture.open(EXAMPLES / "guided_tours_bars.png")
WORDS = st.builds(
    lambda text, x, y, width, height: Word(text, (x, y, x + width, y + height), 1),
    st.sampled_from(["0", "1", "2", "5%", "-3", "1e6", "Total", "Tea", "2020", "-"]),
    *(st.integers(0, 9).map(lambda step: 42 * step) for _ in "xy"),
    st.integers(1, 60),
    st.integers(1, 30),
)


@given(st.lists(WORDS, min_size=4, max_size=25))
@settings(derandomize=True, deadline=None, max_examples=40)
def test_text_that_is_not_in_the_pixels_never_gives_a_complete_figure(words):
    figure = read_figure(BARS, words)
    assert figure is None or not any(series.complete for series in figure.series)
