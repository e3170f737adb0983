import pytest

from verimill.tools.algebra import lexicon


@pytest.mark.parametrize(
    ("labels", "kind", "earliest_first"),
    [
        ("2021|2019|2020", "year", "2019|2020|2021"),
        ("Nov|Dec|Jan|Feb", "month", "Nov|Dec|Jan|Feb"),
        ("March|February|January", "month", "January|February|March"),
        ("Sun|Mon|Tue", "day", "Sun|Mon|Tue"),
        ("Q1 2021|Q4 2020", "quarter", "Q4 2020|Q1 2021"),
        ("十月|二月|十一月", "month", "二月|十月|十一月"),
    ],
)
def test_periods_are_put_in_order(labels, kind, earliest_first):
    found, places = lexicon.timeline(labels.split("|"))
    assert (found, "|".join(sorted(places, key=places.get))) == (kind, earliest_first)


@pytest.mark.parametrize("labels", ["May|Tom", "2020|Q1", "Jan|January", "10|20"])
def test_other_labels_are_no_timeline(labels):
    assert lexicon.timeline(labels.split("|")) == ("", {})


@pytest.mark.parametrize(
    ("names", "unlike"),
    [
        ("Sales|Hours", True),
        ("Fat (g)|Sodium (mg)", True),
        ("Online sales|Store sales", False),
        ("Sales|Production|Legal", False),
        ("Paris (FR)|Rome (IT)", False),
    ],
)
def test_unlike_quantities_are_told_by_name(names, unlike):
    assert lexicon.name_unlike_quantities(names.split("|")) is unlike
