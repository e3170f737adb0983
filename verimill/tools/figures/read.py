"""Read the numbers of a table or chart from its pixels and its text, or abstain."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from verimill.tools.boxes import scaled
from verimill.tools.figures.bars import read_bars
from verimill.tools.figures.figure import Figure, Series
from verimill.tools.figures.heatmaps import read_heatmap
from verimill.tools.figures.page import Page
from verimill.tools.figures.pies import read_pie
from verimill.tools.figures.rectangles import find_bars
from verimill.tools.figures.tables import read_table
from verimill.tools.ocr import MAX_SIDE, Word
from verimill.tools.pictures import Picture


def read_figure(picture: Picture, words: Sequence[Word]) -> Figure | None:
    """The figure that a picture shows, given its text; None for anything else, and when in doubt."""
    if len(words) < 4:
        return None
    small = picture.fit(MAX_SIDE)
    scale = small.size[0] / picture.size[0]
    figure = _read(Page(np.asarray(small.image), [replace(w, box=scaled(w.box, scale)) for w in words]))
    return figure and replace(figure, series=tuple(_scaled(series, 1 / scale) for series in figure.series))


def _read(page: Page) -> Figure | None:
    for along in (1, 0):
        if (chart := find_bars(page, along)) and (figure := read_bars(page, chart)):
            return figure
    return read_heatmap(page) or read_pie(page) or read_table(page)


def _scaled(series: Series, factor: float) -> Series:
    readings = tuple(
        replace(reading, box=scaled(reading.box, factor), label_box=scaled(reading.label_box, factor))
        for reading in series.readings
    )
    return replace(series, readings=readings, name_box=series.name_box and scaled(series.name_box, factor))
