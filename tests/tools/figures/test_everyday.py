"""Figures as libraries draw them by default, and the accidents that befall them."""

from dataclasses import replace

import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.support.figures import plot, read, table, values
from verimill.tools.algebra import lexicon
from verimill.tools.figures.read import read_figure
from verimill.tools.ocr import read_text
from verimill.tools.pictures import Picture

NAMES = ["North", "South", "East", "West", "Centre"]


def cells(text):
    return [row.split("|") for row in text.split(";")]


def default_table(text):
    header, *rows = cells(text)
    return plot(lambda axes: (axes.axis("off"), axes.table(rows, colLabels=header, loc="center")))


def pillow_table(text, size=20):
    rows, height = cells(text), 2 * size
    image = Image.new("RGB", (9 * size * len(rows[0]) + 20, height * len(rows) + 20), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(size)
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            left, top = 10 + 9 * size * x, 10 + height * y
            draw.rectangle((left, top, left + 9 * size, top + height), outline="black")
            draw.text((left + 8, top + size), cell, "black", font, "lm")
    return image


def test_centred_headers_over_right_aligned_cells_in_tight_rows():
    figure = read(default_table("Team|Units|Price;Finance|8|$4.50;Perth|19|$12.25;Support|6|$7.10"))
    assert values(figure) == {
        "Units": "Finance=8 Perth=19 Support=6",
        "Price": "Finance=4.50 Perth=12.25 Support=7.10",
    }
    assert figure.complete


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Fruit|Number;Pears|4;Plums|9;Figs|6", {"Number": "Pears=4 Plums=9 Figs=6"}),
        ("Quarter|Sold;Q1 2023|4;Q2 2023|9", {"Sold": "Q1 2023=4 Q2 2023=9"}),
        ("|Sold;2019|4;2020|9;2021|6", {"Sold": "2019=4 2020=9 2021=6"}),
        ("Size|In|Out;5|4|7;10|9|3;15|8|2;20|6|1", {"In": "5=4 10=9 15=8 20=6", "Out": "5=7 10=3 15=2 20=1"}),
        ("Shop|Sold;Store 1|4;Store2|9", {"Sold": "Store 1=4 Store 2=9"}),
    ],
)
def test_ordinary_headers_and_labels(rows, expected):
    assert values(read(table(rows))) == expected


def test_a_column_of_units_is_still_refused():
    assert read(table("Item|Amount|Unit;Flour|4|kg;Milk|9|litres;Eggs|6|boxes")) is None


@pytest.mark.parametrize(
    ("rows", "summary"),
    [
        ("Area|Sold;North|24;Chain|129;South|70;East|35", "Chain"),
        ("Area|Sold;North|4;South|7;Net|9", "Net"),
        ("Area|In|Out;North|4|2;South|7|3;Coast|11|5;East|6|9", "Coast"),
        ("Area|In|Out;North|4|2;South|9|3;East|5|7;Usual|6|4", "Usual"),
    ],
)
def test_a_summary_under_another_name_is_left_out(rows, summary):
    for series in read(table(rows)).series:
        assert not series.complete
        assert summary not in [reading.label for reading in series.readings]


def test_a_footnote_mark_is_no_digit():
    figure = read(table("Item|Sold;Tea|24;Rice|10¹;Oil|35"))
    assert values(figure) == {"Sold": "Tea=24 Oil=35"}


def test_a_table_cropped_through_a_row_is_incomplete():
    image = pillow_table("Item|Sold;Tea|24;Rice|7;Oil|35;Salt|12")
    assert read(image).series[0].complete
    assert not read(image.crop((0, 0, image.width, image.height - 40))).series[0].complete


def test_a_lost_space_in_tiny_type_is_no_name():
    figure = read(pillow_table("Plan|Sold;Adult education|5;Roads|12;Parks|31", 10))
    assert {r.label for r in figure.series[0].readings} <= {"Adult education", "Roads", "Parks"}


@pytest.mark.parametrize("heights", [[13, 19, 4, 8, 17], [37, 12, 49, 26, 8]])
def test_whole_numbers_between_ticks(heights):
    (series,) = read(plot(lambda axes: axes.bar(NAMES, heights))).series
    assert [reading.value for reading in series.readings] == heights


def test_fractions_are_not_rounded():
    assert read(plot(lambda axes: axes.bar(NAMES, [13.4, 18.8, 4.1, 8.6, 17]))) is None


@pytest.mark.parametrize("heights", [[0, 4, 2, 6, 7], [4, 2, 6, 7, 0]])
def test_a_sideways_name_without_a_bar_leaves_the_series_incomplete(heights):
    image = plot(lambda axes: (axes.barh(NAMES, heights), axes.set_ylim(-0.6, 4.6)))
    assert not read(image).series[0].complete


def test_a_chart_cropped_between_bars_is_incomplete():
    image = plot(lambda axes: axes.barh(NAMES, [3, 4, 2, 6, 7], 0.5))
    top = read(image).series[0].readings[1].box[1]
    assert not read(image.crop((0, top - 12, *image.size))).series[0].complete


def test_names_cut_by_the_edge_are_dropped():
    image = plot(lambda axes: axes.barh(["Oil", "Tea", "Sunflowers", "Rye"], [3, 4, 2, 6]))
    left = min(reading.label_box[0] for reading in read(image).series[0].readings)
    assert values(read(image.crop((left + 14, 0, *image.size)))) == {"": "Rye=6 Tea=4 Oil=3"}


def test_names_on_the_lowest_row_of_pixels_do_not_crash():
    image = plot(lambda axes: axes.bar(NAMES, [3, 4, 2, 6, 7]))
    bottom = read(image).series[0].readings[0].label_box[3]
    assert read(image.crop((0, 0, image.width, bottom))) is None


def test_a_turned_name_keeps_its_first_letter():
    names = ["Finance", "Legal", "IT", "Sales"]
    figure = read(plot(lambda axes: (axes.bar(names, [3, 4, 2, 6]), axes.tick_params("x", rotation=90))))
    assert {reading.label for reading in figure.series[0].readings} <= set(names)


def test_a_thick_base_line_is_no_bar():
    def paint(axes):
        axes.barh(NAMES, [3, 4, 2, 6, 7], 0.5, zorder=3)
        axes.spines["left"].set(color="#ccc", linewidth=4)

    assert values(read(plot(paint))) == {"": "Centre=7 West=6 East=2 South=4 North=3"}


def test_only_the_bar_under_a_legend_is_dropped():
    def paint(axes):
        axes.bar([-0.15, 0.85, 1.85, 2.85], [3, 7, 2, 4], 0.3, label="Men")
        axes.bar([0.15, 1.15, 2.15, 3.15], [5, 1, 6, 10], 0.3, label="Women")
        axes.set_xticks(range(4), NAMES[:4])
        axes.legend(loc="upper right")

    assert values(read(plot(paint))) == {
        "Men": "North=3 South=7 East=2 West=4",
        "Women": "North=5 South=1 East=6",
    }


def test_other_is_not_one_more_city():
    assert lexicon.member_noun(["Oslo", "Lima"], "City") == "city"
    assert lexicon.member_noun(["Oslo", "Lima", "Other"], "City") == ""


@pytest.mark.parametrize(
    ("misread", "expected"),
    [("lvan", "Carol=4 Ivan=9 Bob=6"), ("-", "Carol=4 Bob=6"), ("Iil", "Carol=4 Bob=6")],
)
def test_a_misread_name_is_mended_or_dropped(misread, expected):
    picture = Picture.of(table("Name|Sold;Carol|4;Evan|9;Bob|6"))
    words = [replace(word, text=word.text.replace("Evan", misread)) for word in read_text(picture)]
    assert values(read_figure(picture, words)) == {"Sold": expected}


def test_a_range_without_its_dash_is_dropped():
    assert values(read(table("Age|Sold;40-49|4;5059|9;60-69|6"))) == {"Sold": "40-49=4 60-69=6"}


def test_a_turned_name_cut_between_letters_is_dropped():
    names = ["Tea", "Corn", "Sunflowers", "Oats"]
    image = plot(lambda axes: (axes.bar(names, [3, 4, 2, 6]), axes.tick_params("x", rotation=90)))
    words = read_text(Picture.of(image))
    cut = image.crop((0, 0, image.width, max(word.box[3] for word in words) + 1))
    assert values(read_figure(Picture.of(cut), words)) == {"": "Tea=3 Corn=4 Oats=6"}
