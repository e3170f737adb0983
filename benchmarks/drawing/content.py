"""What a drawn figure says: its subject, its names and its numbers."""

import random
from dataclasses import dataclass, field
from decimal import Decimal


@dataclass(frozen=True)
class Quantity:
    name: str
    values: dict[str, Decimal]
    """By label. A label that is absent has a blank cell."""
    unit: str = ""
    inline: bool = True
    """The unit is printed beside each number, not in the header."""
    grouped: bool = True
    """Thousands are separated by commas."""

    def show(self, value: Decimal) -> str:
        digits = f"{abs(value):,f}" if self.grouped else f"{abs(value):f}"
        unit = self.unit if self.inline else ""
        text = unit + digits if unit in "$€£" else digits + (unit if unit == "%" else f" {unit}")
        return f"-{text}" if value < 0 else text


@dataclass(frozen=True)
class Content:
    title: str
    category: str
    labels: list[str]
    series: list[Quantity]
    measure: str = ""
    totals: list[str] = field(default_factory=list)
    """The names of the total row and the total column."""
    total_row: str = ""
    total_column: str = ""
    distractors: dict[str, list[str]] = field(default_factory=dict)
    """Columns that are no series: text, identifiers and mixed units."""


# The category and its labels; then the name, unit, range and decimal places of each thing measured.
_SUBJECTS = [
    ("Fruit", "Apples,Pears,Plums,Cherries,Mangoes,Figs,Kiwis,Lemons,Blood oranges,Grapes",
     [("Harvest", "kg", 40, 980, 0), ("Price", "$", 1, 9, 2), ("Crates sold", "", 3, 95, 0)]),
    ("City", "Oslo,Lima,Cairo,New York,Perth,Hanoi,Cape Town,Lisbon,Quito,San Diego,Riga",
     [("Rainfall", "mm", 20, 1900, 0), ("Visitors", "", 1200, 98000, 0), ("Growth", "%", -6, 12, 1)]),
    ("Month", "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec",
     [("Orders", "", 80, 900, 0), ("Profit", "€", -400, 2500, 0), ("Temperature", "°C", -9, 28, 1)]),
    ("Product", "Desk lamp,Kettle,Toaster,Blender,Air purifier,Fan,Coffee grinder,Iron,Heater",
     [("Units sold", "", 12, 640, 0), ("Revenue", "$", 900, 48000, 0), ("Return rate", "%", 1, 14, 1)]),
    ("Department", "Sales,Legal,Research,Customer support,Design,Finance,IT,Human resources",
     [("Staff", "", 2, 60, 0), ("Budget", "£", 15000, 420000, 0), ("Open roles", "", 0, 9, 0)]),
    ("Day", "Monday,Tuesday,Wednesday,Thursday,Friday,Saturday,Sunday",
     [("Tickets", "", 15, 320, 0), ("Distance", "km", 2, 42, 1), ("Calls answered", "", 1, 30, 0)]),
    ("Year", "2015,2016,2017,2018,2019,2020,2021,2022,2023,2024",
     [("Exports", "t", 120, 1700, 0), ("Members", "", 30, 700, 0), ("Margin", "%", -8, 24, 1)]),
    ("Crop", "Wheat,Barley,Oats,Rye,Maize,Sugar beet,Rice,Soybeans",
     [("Area", "ha", 10, 450, 0), ("Yield", "t", 2, 12, 2), ("Seed cost", "€", 40, 900, 2)]),
    ("Route", "Line A,Line B,Line C,Line D,Line E,Line F,Line G",
     [("Passengers", "", 200000, 4800000, 0), ("Stops", "", 4, 38, 0), ("Delay", "min", 1, 19, 1)]),
]  # fmt: skip
_CHINESE_SUBJECTS = [
    ("城市", "北京,上海,广州,深圳,成都,杭州,武汉,西安",
     [("销量", "台", 20, 900, 0), ("降水量", "毫米", 300, 1900, 0), ("增长率", "%", -5, 15, 1)]),
    ("水果", "苹果,香蕉,西瓜,葡萄,橙子,草莓,桃子",
     [("产量", "吨", 10, 400, 0), ("单价", "元", 2, 30, 1), ("库存", "", 5, 90, 0)]),
]  # fmt: skip
_SPLITS = [
    "North,South,East,West",
    "2021,2022,2023,2024",
    "Q1,Q2,Q3,Q4",
    "Plan,Actual",
    "Spring,Summer,Autumn",
]
_CHINESE_SPLITS = ["一季度,二季度,三季度,四季度", "线上,线下"]


def invent(rng: random.Random, kind: str, *, chinese: bool, on_ticks: bool) -> Content:
    category, names, measures = rng.choice(_CHINESE_SUBJECTS if chinese else _SUBJECTS)
    split = rng.choice(_CHINESE_SPLITS if chinese else _SPLITS).split(",")
    counts = {"table": (1, 2, 3, 4), "bar": (1, 1, 1, 2, 3), "heatmap": (3, 4), "pie": (1,), "other": (2, 3)}
    split = split[: rng.choice(counts[kind])]
    pool = names.split(",")
    labels = pool[: rng.randint(3, min(len(pool), 12 if len(split) == 1 or kind == "table" else 5))]
    if category not in ("Month", "Day", "Year", "Route"):
        labels = rng.sample(pool, min(len(labels), 6 if kind == "pie" else 12))
    name, unit, low, high, places = rng.choice(measures)
    title = f"各{category}{name}" if chinese else f"{name} by {category.lower()}"
    if kind == "pie":
        return Content(title, category, labels[:6], [Quantity("", _shares(rng, labels[:6]), "%")])
    inline, grouped = unit in "$€£%" and rng.random() < 0.75, rng.random() < 0.7
    if kind == "table" and (len(split) == 1 or rng.random() < 0.55):
        series = []
        for name, unit, low, high, places in rng.sample(measures, min(len(split), 3)):
            inline = rng.random() < 0.6
            values = _values(rng, labels, low, high, places)
            series.append(Quantity(name if inline else _with_unit(name, unit), values, unit, inline, grouped))
        title = f"{category}统计表" if chinese else f"Figures by {category.lower()}"
        return _with_traps(rng, Content(title, category, labels, series), chinese, additive=False)
    step = next(m * 10**e for e in range(9) for m in (1, 2, 5) if m * 10**e * 10 >= high)
    series = [
        Quantity(part if len(split) > 1 else "", values, unit, inline, grouped)
        for part in split
        for values in [
            _on_ticks(rng, labels, step, low < 0) if on_ticks else _values(rng, labels, low, high, places)
        ]
    ]
    measure = name if inline else _with_unit(name, unit)
    content = Content(title if inline else _with_unit(title, unit), category, labels, series, measure)
    return _with_traps(rng, content, chinese, additive=True) if kind == "table" else content


def _with_unit(name: str, unit: str) -> str:
    return f"{name}{' ' * name.isascii()}({unit})" if unit else name


def _values(rng: random.Random, labels: list[str], low: int, high: int, places: int) -> dict[str, Decimal]:
    values = [Decimal(rng.randint(low * 10**places, high * 10**places)).scaleb(-places) for _ in labels]
    if rng.random() < 0.15:
        values[rng.randrange(1, len(values))] = values[0]
    return dict(zip(labels, values, strict=True))


def _on_ticks(rng: random.Random, labels: list[str], step: int, signed: bool) -> dict[str, Decimal]:
    counts = [count for count in range(-4 if signed else 1, 11) if count]
    return {label: Decimal(step * rng.choice(counts)) for label in labels}


def _shares(rng: random.Random, labels: list[str]) -> dict[str, Decimal]:
    weights = [rng.uniform(1, 4) for _ in labels]
    places = rng.choice((0, 1))
    return {k: round(Decimal(100 * w / sum(weights)), places) for k, w in zip(labels, weights, strict=True)}


def _with_traps(rng: random.Random, content: Content, chinese: bool, *, additive: bool) -> Content:
    labels, distractors = content.labels, {}
    if rng.random() < 0.15:
        rng.choice(content.series).values.pop(rng.choice(labels))
    row = rng.choice(["合计", "总计"] if chinese else ["Total", "Total", "Sum", "Overall", "All", "Average"])
    row = row if rng.random() < 0.3 else ""
    column = ("小计" if chinese else "Total") if additive and rng.random() < 0.3 else ""
    if not chinese and rng.random() < 0.35:
        distractors = dict([rng.choice([
            ("Status", [rng.choice(["Open", "Closed", "On hold"]) for _ in labels]),
            ("Rank", [str(rank + 1) for rank in rng.sample(range(len(labels)), len(labels))]),
            ("ID", [str(rng.randint(100, 999)) for _ in labels]),
            ("Load", [f"{rng.randint(2, 900)} {('kg', 'g', 't')[i % 3]}" for i in range(len(labels))]),
        ])])  # fmt: skip
    totals = [name for name in (row, column) if name]
    return Content(
        content.title,
        content.category,
        labels,
        content.series,
        content.measure,
        totals,
        row,
        column,
        distractors,
    )
