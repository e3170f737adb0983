from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks.drawing.look import Look
from tests.support.figures import plot, table
from verimill.tools.ocr import MAX_SIDE, read_text
from verimill.tools.pictures import Picture


def texts(image):
    return [word.text for word in read_text(Picture.of(image))]


def test_keeps_lone_digits_signs_and_points():
    image = table("Item|Change;Tea|1;Rice|-7;Oil|0.5;Salt|−12.25;Figs|1")
    assert texts(image)[3::2] == ["1", "-7", "0.5", "-12.25", "1"]


def test_a_dash_is_never_a_digit():
    assert "1" not in texts(table("Item|Sold;Tea|24;Rice|-;Oil|35", look=Look(points=10)))


def test_reads_turned_and_slanted_text_without_tick_marks():
    def paint(axes):
        axes.set_xticks([0, 1], ["Northern coast", "Central valley"], rotation=40, ha="right")
        axes.set_yticks([0, 1], ["Low", "High"])
        axes.set_ylabel("Rainfall (mm)")

    angles = {word.text: word.angle for word in read_text(Picture.of(plot(paint)))}
    expected = {"Low": 0, "High": 0, "Rainfall (mm)": 90, "Northern coast": 40, "Central valley": 40}
    assert angles == pytest.approx(expected, abs=5)


@pytest.mark.parametrize("zoom", [1, MAX_SIDE // 300])
def test_boxes_are_tight_and_in_the_pictures_own_pixels(zoom):
    image, font = Image.new("RGB", (400 * zoom, 100 * zoom), "white"), Look().font(1.5 * zoom)
    pen = ImageDraw.Draw(image)
    pen.text((90 * zoom, 30 * zoom), "Harbour 42", "black", font)
    (word,) = read_text(Picture.of(image))
    assert word.text == "Harbour 42"
    assert word.box == pytest.approx(pen.textbbox((90 * zoom, 30 * zoom), word.text, font), abs=3 * zoom)


def test_finds_no_text_where_there_is_none():
    noise = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)
    assert texts(Image.new("RGB", (60, 3000), "white")) == texts(Image.fromarray(noise)) == []


def test_threads_get_the_same_words():
    picture = Picture.of(table("Item|Sold;Tea|24;Rice|7"))
    with ThreadPoolExecutor(4) as pool:
        results = set(pool.map(read_text, [picture] * 4))
    assert results == {read_text(picture)}
