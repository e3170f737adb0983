"""Separates a unit from its number, and tells whether two spellings name one unit."""

import re
import threading
from collections import Counter
from functools import cache, lru_cache
from typing import Any

from verimill.tools.answers.expressions import FUNCTIONS, GREEK
from verimill.tools.answers.notation import CJK, rewrite, rules
from verimill.tools.answers.words import ALTERING, SCALES

_SYMBOL = (
    r"(?:[kcdmμn]?m|[kmμ]?g|[mμn]?s|[mdk]?[lL]|[kMGmμ]?(?:Wh?|J|N|V|A|Hz|Pa|Ω|eV)|[mμnp][FCHT]|[kKMGT]B"
    r"|[hKCFT]|Nm|in|ft|yd|mi|lb|oz|hr|yr|sq|cu|cc|dB|°[ ]?[CF]?|%|‰|[$€£¥])"
)
# Words that change the number before them, or start a new thought, are no unit.
_NOT_UNITS = (
    "or|and|not|nor|but|than|then|plus|minus|over|squared|cubed|factorial|root|sqrt|cbrt|half|halves"
    "|maybe|perhaps|possibly|wrong|incorrect|the|are|was|were|has|have|had|for|from|with|that|which|when"
    r"|(?:sin|cos|tan|log|ln)[xy]\w*"
    f"|above|below|under|between|because|since|after|before|into|can|will|would|could|might|may|does"
    f"|inf|infinity|{FUNCTIONS}|{GREEK}"
)
# With no vowel, these would pass for products of variables.
_ABBREVIATIONS = "[mk]ph|kmh|[rbwpg]pm|ppb|mpg|[fm]ps|[kKMG]?bps|lbs|hrs|yrs|pts|pcs|px|mmHg|USD|EUR|GBP|RMB"
_NOUN = rf"(?!(?i:{_NOT_UNITS})\b)(?:(?=[A-Za-z]*[aeiouy])[A-Za-z][a-z]{{2,}}|{_ABBREVIATIONS})"
_POWER = r"(?: ?\^ ?(?:-?\d|\{ ?-?\d ?\})|(?<=m)[23]| squared| cubed)?"
_TERM = (
    rf"(?!{ALTERING})(?:(?:{_NOUN}|{_SYMBOL})\.?(?![A-Za-z])"
    rf"|(?:(?![或和与至到不半根成是错])[{CJK}]){{1,6}}(?![{CJK}])){_POWER}"
)
UNIT = re.compile(rf"{_TERM}(?: ?[/·*-]? ?{_TERM}){{0,4}}")
_MEASURE = re.compile(
    rf"(?:square |cubic )?(?:{_SYMBOL}|{_ABBREVIATIONS}|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re))s?"
    r"|inch(?:es)?|f(?:oo|ee)t|(?:yard|mile|pound|ounce|gallon|second|minute|hour|day|week|month|year|degree"
    r"|radian|dollar|cent|percent)s?)(?![A-Za-z])"
)
_START = re.compile(r"(?<=[\d)}\]π])(?=[ -]?[^\d\s.,^_(){}+=*/\\-])|(?<=pi)(?= )")

_SPELLING = rules(
    (r"\\(?:Omega|ohm)", "Ω"),
    (r"\\mu ?", "μ"),
    (r"(?<=\d) ?\\frac\{ ?(k?[mg]|N|J) ?\}\{ ?([smh](?:\^\{?\d\}?)?) ?\}$", r" \1/\2"),
    (r"^(USD|EUR|RMB) ?(.+)", r"\2 \1"),
    (r"(?<=[a-zA-Z]) ?\\cdot ?(?=[a-zA-Z])", "·"),
    (r"\{ ?([a-zA-Z]{1,3}) ?\}(?= ?\^)", r" \1"),
)
_CHINESE = {
    "平方": " square ", "立方": " cubic ", "每": "/", "毫米": "mm", "厘米": "cm", "分米": "dm", "千米": "km",
    "公里": "km", "米": "m", "千克": "kg", "公斤": "kg", "克": "g", "吨": "ton", "毫升": "mL", "升": "L",
    "小时": "h", "分钟": "min", "秒": "s", "天": "day", "年": "year", "岁": "year", "摄氏度": "°C",
    "英尺": "ft", "英寸": "in", "英里": "mi", "时": "h", "分": "min",
    "弧度": "rad", "度": "°", "美元": "$", "元": "¥", "牛": "N", "个": "", "单位": "",
}  # fmt: skip
_NAMES = rules(
    ("|".join(_CHINESE), lambda m: _CHINESE[m[0]]),
    (r"(?i)(?:°|degrees?|deg) ?(c|f)(?:elsius|ahrenheit)?\b", lambda m: f"deg{m[1].upper()}"),
    ("‰", " permille "),
    (r"(?i)°|\bdeg(?:rees?)?\b", " degree "),
    (r"(?i)%|\bper ?cent(?:age)?(?: points?)?", " percent "),
    (r"(?i)\$|\busd\b", " dollar "),
    (r"(?i)€|\beur\b", " euro "),
    (r"(?i)¥|\brmb\b", " yuan "),
    ("£", " pound "),
    (r"\bmph\b", "mile/hour"),
    (r"\bkph\b", "km/hour"),
    (r"\bNm\b", "N m"),
    (r"\b(?:per|every)\b", "/"),
    (r"\b(?:square|sq)\b\.? *([^\s/]+)", r"\1^2"),
    (r"\b(?:cubic|cu)\b\.? *([^\s/]+)", r"\1^3"),
    (" squared", "^2"),
    (" cubed", "^3"),
    (r"\b(?:long|wide|tall|high|old|away|left|total|remaining|each|more|units?)\b(?:\^\d)?|[{}.]", ""),
)
_TEMPERATURES = [{f"deg{scale}", short} for scale in "CF" for short in (scale, "degree")]
_CURRENCIES = [{"dollar"}, {"euro"}, {"yuan"}]
_LOCK = threading.Lock()


def split_unit(text: str) -> tuple[str, str]:
    """The text before a trailing unit or counted noun, and that unit. A currency sign may lead."""
    text = rewrite(text, _SPELLING)
    currency = ""
    if found := re.match(r"(-?) ?(?:US)?([$€£¥]) ?", text):
        text, currency = found[1] + text[found.end() :], found[2]
    for start in _START.finditer(text):
        head, tail = text[: start.end()], text[start.end() :]
        unit = tail.lstrip(" -")
        # In `2πh` or `2xy`, letters that touch the number are variables.
        is_factor = not head[-1].isdigit() and (
            re.fullmatch("[a-zA-Z]", tail) or re.fullmatch("[ghlsACFT]", unit)
        )
        is_difference = "-" in tail[:2] and len(unit) < 4
        is_decade = tail == "s" and re.fullmatch(r"(?:19|20)\d0", head)
        if UNIT.fullmatch(text, len(text) - len(unit)) and not (is_factor or is_difference or is_decade):
            return head, _with_currency(unit, currency)
    return text, currency


def _with_currency(unit: str, currency: str) -> str:
    """Before a unit of its own, a dollar sign is a stray delimiter of mathematics."""
    if re.match(r"(?:per|every) (?!cent)", unit):
        return f"{currency} {unit}".strip()
    return unit if currency == "$" and unit.lower() not in SCALES else f"{unit} {currency}".strip()


def split_scale(unit: str) -> tuple[str, str]:
    """A leading word such as "million", and the unit after it."""
    found = re.match(rf"(?ai:({'|'.join(SCALES)}))(?:s?\b|(?<=[万亿])) ?", unit)
    return (found[1].lower(), unit[found.end() :]) if found else ("", unit)


def starts_with_measure(text: str) -> bool:
    """Whether the first word is a scale or a unit of measure, and not just any noun."""
    return bool(split_scale(text)[0] or _MEASURE.match(text))


def is_percent(unit: str) -> bool:
    return re.match(r"(?i)%|per ?cent", unit) is not None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@lru_cache(maxsize=1024)
def _canonical(name: str) -> str:
    """pint's name for a unit; for any other noun, its singular."""
    name = name.lower() if len(name) > 3 and name not in ("degC", "degF") else name
    with _LOCK:
        readings = _registry().parse_unit_name(name)
    return "".join(readings[0][:2]) if readings else re.sub(r"(?:ie|e)?s$|[ey]$", "", name)


def _powers(unit: str) -> list[tuple[str, int]]:
    above, *below = rewrite(unit, _NAMES).split("/")
    return [
        (name, sign * int(power or 1))
        for part, sign in [(above, 1), *((part, -1) for part in below)]
        for name, power in re.findall(r"([^\W\d]+) ?\^? ?(-?\d)?", part)
    ]


def same_unit(a: str, b: str) -> bool:
    """A unit on one side only is ignored. Nothing is converted: metres are not centimetres."""
    if a == b or not a or not b:
        return True
    first, second = _powers(a), _powers(b)
    if first == second or not first or not second:
        return True
    # A price is the same with or without its "per day".
    if {side[0][0].rstrip("s") for side in (first, second)} in _CURRENCIES and 1 in (len(first), len(second)):
        return True
    if {first[0][0], second[0][0]} in _TEMPERATURES and len(first) == len(second) == 1:
        return True
    ours, theirs = (Counter((_canonical(name), n) for name, n in side) for side in (first, second))
    # "Small cubes" are "cubes": adjectives may be left out, but not parts of a compound unit.
    extra = (ours - theirs) + (theirs - ours)
    adjectives = all(n == 1 and len(name) > 2 and not _is_unit(name) for name, n in extra)
    return adjectives and (ours <= theirs or theirs <= ours)


def _is_unit(name: str) -> bool:
    with _LOCK:
        return bool(_registry().parse_unit_name(name))
