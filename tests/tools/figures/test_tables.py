import pytest
from PIL import ImageDraw

from benchmarks.drawing.look import Look
from benchmarks.drawing.tables import RULINGS
from tests.support.figures import read, table, values
from verimill.tools.figures.read import read_figure
from verimill.tools.ocr import read_text
from verimill.tools.pictures import Picture

PLAIN = "Item|Sold;Tea|24;Rice|7;Oil|35;Salt|12"


@pytest.mark.parametrize("ruling", RULINGS)
def test_wrapped_cells_units_and_title(ruling):
    look = Look(points=13, theme="dark_background" if ruling == "rows" else "default")
    rows = "Product|Net\nchange|Mass (kg);Kettle|-$1,200|1.5;Air\npurifier|$340|4;Fan|$75|2.25"
    figure = read(table(rows, ruling, "Spring stock", look))
    assert values(figure) == {
        "Net change": "Kettle=-1200 Air purifier=340 Fan=75",
        "Mass (kg)": "Kettle=1.5 Air purifier=4 Fan=2.25",
    }
    assert [(series.unit, series.complete) for series in figure.series] == [("$", True), ("kg", True)]
    assert (figure.kind, figure.title, figure.category, figure.complete) == (
        "table",
        "Spring stock",
        "Product",
        True,
    )


def test_totals_are_kept_apart():
    figure = read(table("Shop|2022|2023|Total;North|4|5|9;South|7|1|8;Sum|11|6|17"))
    assert values(figure) == {"2022": "North=4 South=7", "2023": "North=5 South=1"}
    assert figure.totals == ("Sum", "Total")


def test_a_quantity_called_total_is_a_series():
    assert list(values(read(table("Shop|Total sales|Hours;North|400|35;South|720|41")))) == [
        "Total sales",
        "Hours",
    ]


def test_identifiers_text_and_mixed_units_are_no_series():
    figure = read(table("Rank|Crop|State|Year|Load|Area;1|Rye|Sown|2019|4 kg|12;2|Oats|Cut|2021|90 g|30"))
    assert values(figure) == {"Area": "Rye=12 Oats=30"}
    assert not figure.complete


@pytest.mark.parametrize(
    "rows",
    [
        "Item|Sold;Tea|24;Rice|n/a;Oil|35",
        "Item|Sold;Tea|?;Rice|7;Oil|35",
        "Item|Sold;Tea|24;Rice|7;Oil|",
        "Item|Sold;Tea|;Rice|7;Oil|35;Salt|12",
        "Item|Sold;Tea|24;Rice|70;Oil|35;Everything|129",
    ],
)
def test_a_blank_cell_or_an_unnamed_total_leaves_the_series_incomplete(rows):
    assert not read(table(rows, "bare")).series[0].complete


@pytest.mark.parametrize("missed", [("Rice", "7"), ("Salt", "12")])
def test_a_row_that_the_ocr_missed_is_noticed_in_the_pixels(missed):
    picture = Picture.of(table(PLAIN, "bare"))
    words = read_text(picture)
    assert read_figure(picture, words).series[0].complete
    figure = read_figure(picture, [word for word in words if word.text not in missed])
    assert figure is None or not figure.series[0].complete


def test_boxes_point_at_the_printed_text():
    image = table(PLAIN)
    (series,) = read(image).series
    ImageDraw.Draw(image).rectangle(series.readings[1].box, "white")
    assert values(read(image)) == {"Sold": "Tea=24 Oil=35 Salt=12"}
    assert series.name_box[3] < series.readings[0].label_box[1]


@pytest.mark.parametrize(
    "rows",
    [
        "Item|Value;Mass (kg)|12;Depth (m)|3;Time (s)|40",
        "Mon|Tue|Wed;1|2|3;8|9|10;15|16|17",
        "4|9|2;3|5|7;8|1|6",
        "Land|Wert|Preis;Bayern|1.234|2,50;Hessen|12.500|3,75",
        "Region|Item|Sold;North|Tea|4;North|Rice|7;South|Tea|2;South|Rice|5",
        "Team|Wins;Reds|4;Blues|7;Club|Losses;Greens|2;Whites|5",
    ],
)
def test_refused(rows):
    assert read(table(rows)) is None
