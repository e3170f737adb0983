"""What printed words say about a figure: which labels are times, which quantities add, what rows are."""

import re
from collections.abc import Sequence


def wordset(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _any_of(words: str, fragments: str) -> re.Pattern[str]:
    """Matches an English word, singular or plural, or a fragment anywhere."""
    return re.compile(rf"\b(?:{'|'.join(words.split())})s?\b|{'|'.join(fragments.split())}", re.IGNORECASE)


CURRENCIES = "$€£¥₹"
PERCENT = _any_of("percent percentage per.cent pct", "% ％ 百分")
# Zero is arbitrary or the scale is not linear, so "twice as much" means nothing.
NO_TRUE_ZERO = _any_of(
    "temperature temp celsius fahrenheit degree ph db decibel magnitude correlation latitude longitude iq",
    "° ℃ ℉ 温 纬度 经度 分贝",
)
NOT_ADDITIVE = _any_of(
    """rate ratio average avg mean median max maximum min minimum peak highest lowest per index price score
    grade(?!\\s?\\d) mark rating speed velocity pace age height depth altitude elevation density share proportion
    probability margin growth humidity pressure level concentration efficiency accuracy precision recall
    latency expectancy lifespan cumulative ytd running gpa bmi mph kph bpm rpm mpg fps ppm hz aqi""",
    "/ 率 均 每 价 比 指数 分数 得分 评分 成绩 速度 年龄 身高 海拔 密度 湿度 浓度 累计 最高 最低",
)
# Levels at a moment: they add over places or kinds, and not over time.
STOCK = _any_of(
    """population balance inventory stock employee staff headcount subscriber member user follower asset
    debt enrolment enrollment capacity weight mass resident size area""",
    "人口 余额 库存 员工 用户 资产 体重 面积",
)
IDENTIFIER = re.compile(
    r"(?:(?!.* per ).* )?(?:id|code|rank|ranking|position|year|date|no\.?)|#|(?!total ).* number|year \w+ed"
    r"|founded|established|born|.*(?:编号|序号|排名|年份)",
    re.IGNORECASE,
)
SUMMARY = re.compile(r"(?:grand |sub-?)?totals?|sum|average|mean|overall|合计|总计|平均", re.IGNORECASE)
METRIC_HEADER = _any_of(
    "metric measure measurement indicator statistic variable property parameter nutrient attribute spec",
    "指标 参数",
)
_UNIT_IN_BRACKETS = re.compile(
    rf"[(\[（]\s*([^()]*[%°{CURRENCIES}][^()]*|[kcm]?[gm]|m?l|m?s|h|hours?|min|years?|kcal|kwh|lbs?|ft|mph|km/h"
    r"|usd|eur|thousands?|millions?|billions?|万?元|千克|米)\s*[)\]）]",
    re.IGNORECASE,
)

# Headers that read as a noun in a sentence, as in "the highest price".
COUNT_NOUNS = wordset(
    """price cost score temperature height weight length width depth age speed rating salary population
    distance area volume amount quantity count frequency duration budget value mass percentage share"""
)
MASS_NOUNS = wordset(
    """revenue profit income rainfall snowfall precipitation attendance enrolment enrollment output
    production spending expenditure consumption turnover humidity"""
)
PLURAL_NOUNS = wordset("sales earnings expenses exports imports savings emissions")
MODIFIERS = wordset(
    "unit defect error growth interest success profit test exam ticket sale selling shipping delivery heart"
)
COUNTED = wordset(
    """hours days units items employees workers visitors students members customers orders tickets votes points
    goals wins losses games pages books calories downloads"""
)
DONE = wordset("sold ordered shipped returned produced made worked played scored won read")
_MEASURES = (
    COUNT_NOUNS
    | MASS_NOUNS
    | wordset(
        """sale hour unit expense employee margin rate calorie stock headcount accuracy latency throughput pressure
    density velocity"""
    )
)
CHINESE_NOUNS = (
    "销量",
    "销售额",
    "价格",
    "单价",
    "收入",
    "利润",
    "成本",
    "人数",
    "温度",
    "重量",
    "工时",
    "数量",
)

# Names for what a row is, as in "which city".
MEMBER_NOUNS = wordset(
    """product item store shop branch city town country state region district department team player student
    employee person class grade school subject course company brand model fruit vegetable animal pet sport
    activity genre book film movie game month year quarter day week category group type colour color flavour
    flavor crop plant farm factory site station route project channel platform device material planet river
    mountain park library club language sector industry source division office warehouse machine test exam
    round trial sample drink snack dish vehicle hospital airline continent village museum season"""
)
_FAMILIES = {
    "region": wordset("north south east west central northeast northwest southeast southwest"),
    "subject": wordset(
        "math maths mathematics science english history art music physics chemistry biology geography"
    ),
    "season": wordset("spring summer autumn fall winter"),
    "group": wordset("boys girls men women male female adults children"),
}


def plural(noun: str) -> str:
    if noun in ("person", "series"):
        return {"person": "people"}.get(noun, noun)
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "ch", "sh", "x")) else "s")


_SINGULAR = {plural(noun): noun for noun in MEMBER_NOUNS}
_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_ZH_NUMBERS = "一 二 三 四 五 六 七 八 九 十 十一 十二"
_NAMED_TIMES = {
    spelling: (kind, position)
    for kind, names in (("month", _MONTHS), ("day", _DAYS))
    for position, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3], name[:4], name[:5])
}
_NUMBERED_TIMES = (
    ("year", r"(?:fy ?)?((?:1[89]|2[01])\d\d)年?|year (\d+)"),
    ("quarter", r"q([1-4])|quarter ([1-4])|第?([1-4一二三四])季度"),
    ("month", r"month (\d+)|(\d\d?|十?[一二三四五六七八九十])月份?"),
    ("week", r"week (\d+)|第(\d+)周"),
    ("day", r"day (\d+)|第(\d+)天|(?:周|星期)([一二三四五六七])"),
)


def _time(label: str) -> tuple[str, int] | None:
    text = re.sub("(周|星期)[日天]", r"\1七", label.casefold().rstrip("."))
    if text in _NAMED_TIMES:
        return _NAMED_TIMES[text]
    for kind, pattern in _NUMBERED_TIMES:
        if match := re.fullmatch(pattern, text):
            number = match[match.lastindex or 0]
            if number.isdecimal() or number in _ZH_NUMBERS.split():
                return kind, int(number) if number.isdecimal() else _ZH_NUMBERS.split().index(number) + 1
    dated = re.fullmatch(r"(\w+)[ -]((?:19|20)\d\d)|((?:19|20)\d\d)[ 年-](\w+)", text)
    part = _time(dated[1] or dated[4]) if dated else None
    if dated and part and part[0] in ("month", "quarter"):
        return part[0], int(dated[2] or dated[3]) * (12 if part[0] == "month" else 4) + part[1]
    return None


def timeline(labels: Sequence[str]) -> tuple[str, dict[str, int]]:
    """The kind of period and each label's place in time; empty unless all are periods of one kind."""
    times = {label: time for label in labels if (time := _time(label))}
    kinds = {kind for kind, _ in times.values()}
    if len(kinds) != 1 or len({place for _, place in times.values()}) < len(labels):
        return "", {}
    kind, places = kinds.pop(), [place for _, place in times.values()]
    # Nov, Dec, Jan run on into the next year.
    start, cycle = places[0], {"month": 12, "day": 7, "quarter": 4}.get(kind, 0)
    unwrapped = [place + cycle * (place < start) for place in places]
    if len(places) > 2 and max(places) <= cycle and unwrapped == sorted(unwrapped):
        places = unwrapped
    return kind, dict(zip(times, places, strict=True))


def spellings(label: str) -> set[str]:
    """`label` and, for a month or a weekday, its full and short names."""
    time = _NAMED_TIMES.get(label.casefold().rstrip("."))
    return {label, *(name for name, other in _NAMED_TIMES.items() if other == time)}


def numbered_stem(labels: Sequence[str]) -> str:
    """`store` for Store A, Store B and so on; otherwise empty."""
    matches = [re.fullmatch(r"(.+?) ?(?:(?<= )[A-Z]|\d+)", label) for label in labels]
    stems = {match[1].casefold() if match else "" for match in matches}
    return stems.pop() if len(stems) == 1 and len(labels) > 1 else ""


def member_noun(labels: Sequence[str], header: str = "") -> str:
    """An English noun for any one of `labels`, or empty if none is known."""
    if any(re.match(r"(?i)others?\b|rest of\b|其[他它]", label) for label in labels):
        return ""  # "Other" is not one more city.
    for word in (header.casefold().removesuffix(" name"), timeline(labels)[0], numbered_stem(labels)):
        if (noun := _SINGULAR.get(word, word)) in MEMBER_NOUNS:
            return noun
    words = {label.casefold() for label in labels}
    return next((noun for noun, family in _FAMILIES.items() if len(words) > 1 and words <= family), "")


def bracketed_unit(name: str) -> str:
    match = _UNIT_IN_BRACKETS.search(name)
    return match[1].strip() if match else ""


def measures(name: str) -> frozenset[str]:
    """The well-known quantities that `name` mentions."""
    words = re.findall(r"[a-z]+", name.casefold())
    english = _MEASURES & {form for word in words for form in (word, word.removesuffix("s"))}
    return english | {word for word in CHINESE_NOUNS if word in name}


def name_unlike_quantities(names: Sequence[str]) -> bool:
    """Whether these names, such as Revenue and Hours, speak of different quantities."""
    found = {*map(measures, names)} - {frozenset()}
    departments = found == {frozenset(["sale"]), frozenset(["production"])} and len(names) > 2
    return (len(found) > 1 and not departments) or len({*map(bracketed_unit, names)}) > 1
