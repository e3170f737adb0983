"""Draw a figure and read it back."""

from PIL import Image

from benchmarks.drawing.look import Look, canvas, render
from benchmarks.drawing.tables import typeset
from verimill.tools.figures.read import read_figure
from verimill.tools.ocr import read_text
from verimill.tools.pictures import Picture


def plot(paint, look=None) -> Image.Image:
    """A matplotlib figure; `paint` is given its axes."""
    with canvas(look or Look(), 5.4, 3.6) as figure:
        paint(figure.subplots())
        return render(figure)


def table(text, ruling="grid", title="", look=None) -> Image.Image:
    """Rows are parted by `;` and cells by `|`."""
    rows = [row.split("|") for row in text.split(";")]
    return typeset(rows, title, look or Look(points=13), ruling, "r", 0.5)


def read(image):
    picture = Picture.of(image)
    return read_figure(picture, read_text(picture))


def values(figure):
    """Each series' readings as text, by name: `{"Sold": "Tea=4 Rice=7"}`."""
    return {one.name: " ".join(f"{r.label}={r.value}" for r in one.readings) for one in figure.series}
