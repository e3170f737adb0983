"""What printed text means: numbers, units, and the names of totals and identifiers."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from verimill.tools.ocr import Word

_DASHES = str.maketrans(dict.fromkeys("−–—‒﹣", "-"))
_DIGITS = r"(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?: \d{3})+|[1-9]\d{0,17}|0)(?:\.\d{1,12})?|\.\d{1,12}"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>(?:US|HK|[ACR])?\$|[€£¥₹₩]|)(?: ?(?P<late>-))? ?(?P<digits>{_DIGITS})"
    r" ?(?P<suffix>[%‰$€£]|°[CF]?|[A-Za-zµμ]{1,9}[23]?(?:/[A-Za-z]{1,5}[23]?)?|[\u4e00-\u9fff]{1,3}|)",
    re.ASCII,
)
# After digits, these are dates, ordinals or misread digits rather than units.
_NOT_UNITS = re.compile(
    r"(?i:st|nd|rd|th|am|pm|q\d?|jan\w*|feb\w*|mar\w*|apr\w*|may|june?|july?|aug\w*|sep\w*|oct\w*|nov\w*"
    r"|dec\w*)|[oOIlS]+|[年月日号]|季度|年级|月份"
)
_MULTIPLIERS = {"k": 3, "K": 3, "M": 6, "mn": 6, "B": 9, "bn": 9, "千": 3, "万": 4, "亿": 8}
_SUMMARY = re.compile(
    r"\b(?:(?:sub-?|grand )?totals?|sum|averages?|avg|mean|median|overall|combined)\b"
    r"|^all\b|^(?:world|both|ytd|full year|whole year)$"
    r"|合计|总计|小计|共计|总和|总数|总分|总额|平均|均值|全部|总体|全年",
    re.IGNORECASE,
)
_PERHAPS_SUMMARY = re.compile(
    r"net|gross|every(?:one|body|thing|where)|national|nationwide|global|worldwide|company(?:[- ]?wide)?|altogether"
    r"|aggregate|cumulative|typical|benchmark|target|goal|summary|tot|ttl|(?:whole|entire) .+|m(?:in|ax)imum|std",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(
    r"\b(?:year|rank|ranking|id|code|zip|phone|position|pos|sku)$"
    r"|^(?:no|nr|#|number|index|week|day|month|quarter|place|room|grade|round|trial|level)\.?$"
    r"|\w (?:no\.?|number|#)$|^year (?:of|[a-z]+ed)\b|年份|年度|排名|名次|序号|编号|学号|代码|月份",
    re.IGNORECASE,
)
_MEASURE = re.compile(
    r"(\b(?:revenue|profit|income|margin|employee|headcount|price|rate|ratio|population|area|density|height"
    r"|weight|mass|length|width|volume|speed|temperature|age|count|asset|calorie)(?=s?\b)|收入|利润|人数|面积|单价|率$)",
    re.IGNORECASE,
)
_CATEGORY = re.compile(
    r"(?:day|week|month|quarter|year|date|time|categor(?:y|ie)|type|group|class|name|item|product|model|cit(?:y|ie)"
    r"|countr(?:y|ie)|region|team|department|subject|colou?r|brand)s?",
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"[(\[（]\s*(?:in )?([^()\[\]（）]{1,24}?)\s*[)\]）]\s*$")
_BLANK = re.compile(r"[-.…_?*x×一]*|n/?a|n\.a\.?|none|null|nan|tbd|无", re.IGNORECASE)
_CHINESE = re.compile(r"[\u4e00-\u9fff]")


@dataclass(frozen=True)
class Number:
    value: Decimal
    currency: str = ""
    suffix: str = ""

    @property
    def unit(self) -> str:
        return self.currency + self.suffix

    @property
    def precision(self) -> float:
        """The worth of its last printed digit."""
        return 10.0 ** int(self.value.as_tuple().exponent)

    def expanded(self) -> Number:
        """With a multiplier worked in: 10k becomes 10000."""
        if self.suffix not in _MULTIPLIERS:
            return self
        return Number(self.value.scaleb(_MULTIPLIERS[self.suffix]), self.currency)


def parse_number(text: str) -> Number | None:
    """The number that is the whole of `text`, such as `-$1,200.50`, `(300)` or `12 kg`."""
    text = _plain(text).strip()
    if bracketed := re.fullmatch(r"(\$?)\(([^-+()]+)\)", text):
        text = f"-{bracketed[1]}{bracketed[2]}"
    text = re.sub(r"(?<=\d) ?([.,]) ?(?=\d)", r"\1", text)
    match = _NUMBER.fullmatch(text)
    if not match or _NOT_UNITS.fullmatch(match["suffix"]):
        return None
    value = Decimal(re.sub("[, ]", "", match["digits"]))
    negative = "-" in (match["sign"], match["late"])
    suffix = re.sub("2", "²", re.sub("3", "³", match["suffix"]))
    return Number(value.copy_negate() if negative and value else value, match["currency"], suffix)


def printed_numbers(words: Iterable[Word]) -> set[Decimal]:
    """Every number in the text. A dash between two numbers or after a letter is not a minus sign."""
    pattern = r"((?<![\w%)])-[$€£¥]?)?(\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<!\w)\.\d+)"
    found = set()
    for word in words:
        for sign, digits in re.findall(pattern, _plain(word.text), re.ASCII):
            found.add(Decimal(sign[:1] + digits.replace(",", "")))
        if number := parse_number(word.text):
            found.add(number.value)
    return found


def bracketed_unit(text: str) -> str:
    """The unit at the end of a header or axis title: `kg` in `Mass (kg)`. A year is not one."""
    match = _BRACKETS.search(text)
    if match and not re.search(r"(?:19|20)\d\d|=|^\d+$", match[1]):
        return match[1]
    return "%" if text.endswith("%") else ""


def names_different_measures(labels: Sequence[str]) -> bool:
    """Whether the labels are not comparable: `Mass (kg)` and `Length (m)`, or `Revenue` and `Employees`."""
    units = [bracketed_unit(label) for label in labels]
    mixed = len(set(units)) > 1 and (len(set(units) - {""}) > 1 or any(map(_looks_like_unit, units)))
    return mixed or len({match[1].lower() for label in labels if (match := _MEASURE.search(label))}) > 1


def has_decimal_comma(text: str) -> bool:
    return bool(re.search(r"\d,\d{1,2}\b|\.\d{3}[.,]\d", text))


def is_category_noun(text: str) -> bool:
    """Whether a word says what an axis lists, as `Month` does."""
    return bool(_CATEGORY.fullmatch(text))


def is_summary(text: str) -> bool:
    return bool(_SUMMARY.search(text))


def may_be_summary(text: str) -> bool:
    return bool(_PERHAPS_SUMMARY.fullmatch(text.rstrip(".:")))


def is_identifier(header: str) -> bool:
    return bool(_IDENTIFIER.search(header)) and not re.search(r"(?i)\b(?:per|this|last|a) year$", header)


def is_blank(text: str) -> bool:
    return bool(_BLANK.fullmatch(_plain(text)))


def is_year(text: str) -> bool:
    return bool(re.fullmatch(r"1[89]\d\d|20\d\d", text))


def join(pieces: Iterable[str]) -> str:
    """Wrapped lines as one: with a space between them, except after a hyphen and in Chinese."""
    text = ""
    for piece in pieces:
        glued = not text or re.search(r"\w-$", text) or (_CHINESE.match(text[-1]) and _CHINESE.match(piece))
        text += piece if glued else f" {piece}"
    return text


def _looks_like_unit(text: str) -> bool:
    return bool(re.search(r"[%$€£¥°/]|USD|EUR|GBP|^[a-z]|^[\u4e00-\u9fff]{1,3}$", text))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_DASHES)
