"""Draw the project's examples: `python -m benchmarks.drawing examples/charts`. Their numbers are made up."""

import argparse
from decimal import Decimal
from pathlib import Path
from random import Random

from PIL import Image

from benchmarks.drawing import charts, others, tables
from benchmarks.drawing.content import Content, Quantity
from benchmarks.drawing.look import PALETTES, Look


def examples() -> dict[str, Image.Image]:
    plain, large = Look(points=13), Look(points=15)
    serif, dark = Look("DejaVu Serif", 15), Look(points=15, theme="dark_background")
    teal, warm = Look(points=13, colours=PALETTES[1][1:]), Look(points=13, colours=PALETTES[3])
    bakery = _content(
        "Bakery sales on Saturday", "Item", "Baguette,Croissant,Rye loaf,Bagel,Muffin",
        ("Sold", "84 126 37 58 71", ""), ("Price", "2.40 1.80 4.50 1.25 2.10", "$"),
    )  # fmt: skip
    library = _content(
        "Library loans by branch", "Branch", "Harbour,Old Town,Hillside,Riverside",
        ("Spring", "412 655 238 519", ""), ("Summer", "376 702 194 463", ""), ("Autumn", "448 617 281 540", ""),
        total="Total",
    )  # fmt: skip
    trails = _content(
        "Hiking trails", "Trail", "Pine Ridge,Lake Loop,Eagle Peak,Mill Creek,Fern Valley",
        ("Length (km)", "12.5 6.8 17.2 9.4 4.1", ""), ("Climb (m)", "640 120 1150 310 85", ""),
    )  # fmt: skip
    servers = _content(
        "Support tickets", "Team", "Billing,Shipping,Accounts,Returns",
        ("Opened", "148 263 97 185", ""), ("Closed", "131 240 92 156", ""),
    )  # fmt: skip
    rain = _content(
        "Monthly rainfall",
        "Month",
        "Jan,Feb,Mar,Apr,May,Jun",
        ("", "78 64 52 91 43 27", ""),
        measure="Rainfall (mm)",
    )
    harvest = _content(
        "Orchard harvest (kg)", "Fruit", "Apples,Pears,Plums,Cherries,Figs", ("", "860 540 415 290 135", "")
    )
    bikes = _content(
        "Bicycles sold", "Type", "Road,City,Mountain,Cargo",
        ("2023", "46 82 57 14", ""), ("2024", "53 75 68 29", ""), measure="Bicycles",
    )  # fmt: skip
    museum = _content("Guided tours", "Day", "Mon,Tue,Wed,Thu,Fri", ("", "3 6 4 9 7", ""), measure="Tours")
    budget = _content(
        "Household budget", "Item", "Rent,Food,Transport,Savings,Leisure", ("", "38 23 14 16 9", "%")
    )
    cafe = _content(
        "Cups sold", "Drink", "Espresso,Latte,Tea,Cocoa",
        ("Morning", "96 132 48 17", ""), ("Noon", "61 85 54 23", ""), ("Evening", "22 39 73 45", ""),
    )  # fmt: skip
    pool = _content(
        "Pool visitors", "Month", "May,Jun,Jul,Aug,Sep",
        ("Outdoor", "310 520 740 690 360", ""), ("Indoor", "220 190 130 150 240", ""), measure="Visitors",
    )  # fmt: skip
    return {
        "bakery_sales_table": tables.typeset(tables.cells(bakery), bakery.title, large, "striped", "r", 0.6),
        "library_loans_table": tables.typeset(tables.cells(library), library.title, large, "grid", "m", 0.6),
        "hiking_trails_table": tables.typeset(
            tables.cells(trails), trails.title, serif, "booktabs", "r", 0.5
        ),
        "support_tickets_table": tables.typeset(tables.cells(servers), servers.title, dark, "rows", "r", 0.7),
        "rainfall_bars": charts.plotted_bars(Random(5), rain, plain, printed=True, upright=True),
        "orchard_harvest_bars": charts.flat_bars(harvest, teal),
        "bicycle_sales_grouped_bars": charts.plotted_bars(
            Random(6), bikes, plain, printed=True, upright=True
        ),
        "guided_tours_bars": charts.plotted_bars(Random(3), museum, teal, printed=False, upright=True),
        "household_budget_pie": charts.pie(Random(0), budget, warm),
        "cafe_orders_heatmap": charts.heatmap(Random(7), cafe, large),
        "pool_visitors_lines": others.other(Random(0), pool, Look(), "line"),
        "right_triangle": others.other(Random(1), pool, plain, "triangle"),
    }


def _content(
    title: str, category: str, names: str, *columns: tuple[str, str, str], measure: str = "", total: str = ""
) -> Content:
    labels = names.split(",")
    series = [
        Quantity(name, dict(zip(labels, map(Decimal, values.split()), strict=True)), unit)
        for name, values, unit in columns
    ]
    return Content(title, category, labels, series, measure, total_row=total)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, image in examples().items():
        image.save(folder / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
