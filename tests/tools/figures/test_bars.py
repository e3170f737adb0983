import pytest

from tests.support.figures import plot, read, values

NAMES = ["North", "South", "East", "West"]


def labelled(heights, texts=None, names=NAMES):
    return read(plot(lambda axes: axes.bar_label(axes.bar(names, heights), texts, padding=2)))


def test_printed_values_are_checked_against_the_axis():
    def paint(axes):
        axes.bar_label(axes.barh(NAMES, [42, -17, 33, 58]), padding=3)
        axes.set(title="Balance", xlabel="Change (t)", ylabel="Region", xlim=(-30, 70))

    figure = read(plot(paint))
    (series,) = figure.series
    assert values(figure) == {"": "West=58 East=33 South=-17 North=42"}
    assert {reading.channels for reading in series.readings} == {("ocr", "pixels")}
    assert (figure.title, figure.measure, figure.category) == ("Balance", "Change (t)", "Region")
    assert (series.unit, series.complete) == ("t", True)


def test_a_printed_value_that_its_bar_contradicts_is_dropped():
    figure = labelled([42, 17, 33, 58], ["42", "71", "33", "58"])
    assert values(figure) == {"": "North=42 East=33 West=58"}
    assert not figure.series[0].complete


def test_zero_and_total_bars():
    figure = labelled([40, 0, 25, 65], names=["North", "South", "East", "Total"])
    assert values(figure) == {"": "North=40 South=0 East=25"}
    assert figure.totals == ("Total",)


@pytest.mark.parametrize(
    ("heights", "limits"),
    [([3, 7, 2, 9], (0, 10)), ([55, 70, 85, 60], (50, 90)), ([1000000, 2500000, 4000000, 1500000], (0, 5e6))],
)
def test_bars_on_ticks_are_read_from_the_axis(heights, limits):
    (series,) = read(plot(lambda axes: (axes.bar(NAMES, heights), axes.set_ylim(limits)))).series
    assert [(reading.value, reading.channels) for reading in series.readings] == [
        (h, ("pixels",)) for h in heights
    ]
    assert series.complete


def test_a_name_without_a_bar_leaves_the_series_incomplete():
    assert not read(plot(lambda axes: axes.bar(NAMES, [4, 2, 6, 0]))).series[0].complete


def test_grouped_bars_take_their_names_from_the_legend():
    def paint(axes):
        axes.bar([-0.2, 0.8, 1.8], [3, 7, 2], 0.4, label="2023")
        axes.bar([0.2, 1.2, 2.2], [5, 1, 8], 0.4, label="2024")
        axes.set_xticks(range(3), ["Old town", "Harbour", "Hills"], rotation=35, ha="right")
        axes.figure.legend(loc="outside right upper")

    figure = read(plot(paint))
    assert values(figure) == {"2023": "Old town=3 Harbour=7 Hills=2", "2024": "Old town=5 Harbour=1 Hills=8"}
    assert figure.complete


def test_a_wrapped_name_is_never_cut_short():
    figure = labelled([42, 17, 33], names=["Oslo", "New\nYork", "Riga"])
    assert {reading.label for reading in figure.series[0].readings} <= {"Oslo", "New York", "Riga"}


REFUSED = {
    "between ticks": lambda axes: axes.bar(NAMES, [423, 171, 338, 587]),
    "log": lambda axes: axes.bar(NAMES, [100, 10000, 1000, 100000], log=True),
    "stacked": lambda axes: (axes.bar(NAMES, [4, 2, 3, 6]), axes.bar(NAMES, 2, bottom=[4, 2, 3, 6])),
    "overlaid": lambda axes: (axes.bar(NAMES, [5, 4, 3, 6]), axes.bar(NAMES, [3, 2, 1, 4], 0.4)),
    "two axes": lambda axes: (axes.bar(NAMES, [4, 2, 3, 6]), axes.twinx().plot([10, 40, 70, 90])),
    "histogram": lambda axes: axes.hist([1, 2, 2, 3, 3, 3, 4, 4, 4, 4], 4, edgecolor="black"),
    "shares over counts": lambda axes: axes.bar_label(
        axes.bar(NAMES, [8, 4, 2, 6]), ["40%", "20%", "10%", "30%"]
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name):
    assert read(plot(REFUSED[name])) is None
