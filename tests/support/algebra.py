"""Figures written out by hand, for the tests of the composing algebra."""

from decimal import Decimal

from verimill.tools.figures.figure import Figure, Reading, Series


def figure(kind, labels, columns, *, units=None, rows_complete=True, complete=True, **fields):
    """`labels` is separated by bars; `columns` maps each series name to its values, separated by spaces."""
    series = tuple(
        Series(
            name,
            tuple(map(Reading, labels.split("|"), map(Decimal, values.split()), strict=True)),
            units if isinstance(units, str) else (units or {}).get(name, ""),
            rows_complete,
        )
        for name, values in columns.items()
    )
    return Figure(kind, series, complete=complete, **fields)


FIGURES = {
    "shop": figure(
        "table",
        "Lamp|Desk|Chair|Shelf|Rug|Mirror",
        {"Price": "24.50 180 75.25 62 48.90 33", "Sales": "140 36 88 51 73 19", "Hours": "12 45 30 22 9 16"},
        units={"Price": "$"},
        category="Product",
    ),
    "quarters": figure(
        "table",
        "Oslo|Lima|Cairo|Perth|Quito",
        {
            "Q1": "120 95 143 78 101",
            "Q2": "132 91 150 86 117",
            "Q3": "128 104 139 99 125",
            "Q4": "155 110 162 83 94",
        },
        units="t",
        title="Parcels shipped",
        category="City",
        totals=("Total",),
    ),
    "visitors": figure(
        "bar",
        "Jan|Feb|Mar|Apr|May|Jun|Jul",
        {"": "310 280 455 520 498 640 715"},
        measure="Number of visitors",
    ),
    "grouped": figure(
        "bar",
        "2019|2020|2021|2022|2023",
        {"Online": "12.5 18.1 24.6 27.3 31.8", "In store": "40.2 29.4 33.7 36.9 35.5"},
        units="$ million",
        measure="Revenue ($ million)",
        title="Revenue by channel",
    ),
    "pie": figure("pie", "Rent|Food|Travel|Savings|Other", {"": "38 22 9 17 14"}, units="%", title="Budget"),
    "weather": figure(
        "heatmap",
        "Riga|Turin|Accra|Sapporo",
        {"Jan": "-4 3 27 -6", "Apr": "7 13 29 8", "Jul": "19 24 25 21"},
        units="°C",
        title="Average temperature",
    ),
    "partial": figure(
        "table",
        'salt and pepper|it\'s "new"|10-19|{x}|Tea, green',
        {"Mass (kg)": "14 9 31 26 5", "Defect rate": "2.5 4.1 1.2 3.3 6.8"},
        units={"Mass (kg)": "kg", "Defect rate": "%"},
        rows_complete=False,
        complete=False,
    ),
    "bare": figure("bar", "A|B|C|D|E", {"": "7 3 9 4 12"}),
    "marks": figure(
        "table",
        "Student A|Student B|Student C|Student D",
        {"Math": "85 72 91 64", "Science": "78 88 69 95", "English": "92 81 74 70", "History": "66 90 83 77"},
        title="Scores",
    ),
    "metrics": figure(
        "table",
        "Revenue|Employees|Margin (%)",
        {"2020": "410 52 11", "2021": "465 58 14", "2022": "530 71 9", "2023": "505 66 16"},
        category="Metric",
    ),
    "chinese": figure(
        "table",
        "苹果|香蕉|橙子|葡萄|西瓜",
        {"单价": "8.5 4 6.2 12 3.6", "销量": "120 260 95 70 310"},
        units={"单价": "元", "销量": "千克"},
        category="产品",
        title="水果销售情况",
    ),
}
