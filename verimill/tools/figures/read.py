"""Read the numbers of a table or chart from its pixels and its text, or abstain."""

from collections.abc import Sequence

import numpy as np

from verimill.tools.figures.bars import read_bars
from verimill.tools.figures.figure import Figure
from verimill.tools.figures.heatmaps import read_heatmap
from verimill.tools.figures.page import Page
from verimill.tools.figures.pies import read_pie
from verimill.tools.figures.rectangles import find_bars
from verimill.tools.figures.tables import read_table
from verimill.tools.figures.text import printed_numbers
from verimill.tools.ocr import Word
from verimill.tools.pictures import Picture

__all__ = ["printed_numbers", "read_figure"]


def read_figure(picture: Picture, words: Sequence[Word]) -> Figure | None:
    """The figure that a picture shows, given its text; None for anything else, and when in doubt."""
    if len(words) < 4:
        return None
    page = Page(np.asarray(picture.image), words)
    charts = [chart for along in (1, 0) if (chart := find_bars(page, along))]
    for chart in charts:
        if figure := read_bars(page, chart):
            return figure
    return read_heatmap(page) or read_pie(page) or read_table(page)
