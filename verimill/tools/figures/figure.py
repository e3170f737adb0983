"""What the instruments read from a table or chart: named numbers, grouped into series."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from verimill.tools.pictures import Box

Kind = Literal["table", "heatmap", "bar", "pie"]
KINDS = {"table": "table", "heatmap": "heat map", "bar": "bar chart", "pie": "pie chart"}


@dataclass(frozen=True)
class Reading:
    """One number, and where it is."""

    label: str
    """The printed name of its row, bar or slice. Unique within the series."""
    value: Decimal
    """As printed, without unit or separators: `$1,200.50` is 1200.50 and `12%` is 12."""
    channels: tuple[str, ...] = ()
    """The independent channels that gave this value: `ocr`, `pixels`, and later `model`."""
    box: Box = (0, 0, 0, 0)
    """The printed number, or the bar where none is printed."""
    label_box: Box = (0, 0, 0, 0)


@dataclass(frozen=True)
class Series:
    """Numbers of one quantity in one unit, in printed order: a column, or the bars of one colour."""

    name: str
    """The printed column header or legend entry; empty for a chart with one series."""
    readings: tuple[Reading, ...]
    unit: str = ""
    """As printed beside the numbers, or in brackets in the header or axis title: `$`, `%`, `kg`."""
    complete: bool = False
    """Every row or bar that the image shows is in `readings`, total rows aside."""
    name_box: Box | None = None


@dataclass(frozen=True)
class Figure:
    kind: Kind
    series: tuple[Series, ...]
    title: str = ""
    category: str = ""
    """What the labels are, as printed: the first column's header or the category axis's title."""
    measure: str = ""
    """What a chart's numbers are, as printed: the value axis's title."""
    totals: tuple[str, ...] = ()
    """The printed names of summary rows, bars and columns (Total, Average), which no series holds."""
    complete: bool = False
    """Every series that the image shows is in `series`, total columns aside."""
