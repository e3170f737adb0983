"""Answers written in words, in English and Chinese: numbers, yes and no, names, refusals."""

import re
from fractions import Fraction

from verimill.tools.answers.notation import CJK, rewrite, rules

_SMALL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen"
    "|seventeen|eighteen|nineteen"
)
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_ORDINALS = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
SCALES |= {"dozen": 12, "万": 10**4, "亿": 10**8}
_VALUES = {word: n for n, word in enumerate(_SMALL.split("|"))}
_VALUES |= {word: 10 * n for n, word in enumerate(_TENS.split("|"), 2)}
_VALUES |= {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_RANKS = {word: n for n, word in enumerate(_ORDINALS.split("|"), 1)}
_PARTS = {word: n for word, n in _RANKS.items() if n > 2} | {"half": 2, "halve": 2, "quarter": 4}
_MULTIPLIERS = SCALES | {"十": 10, "百": 100, "千": 1000}

_UNDER_100 = rf"(?:(?:{_TENS})(?:[ -](?:{'|'.join(_SMALL.split('|')[1:10])}))?|{_SMALL})\b"
_SCALE = r" (?:hundred|thousand|million|billion)\b"
_ENGLISH = re.compile(
    rf"(?i)\b(?:({_UNDER_100}(?:(?:{_SCALE}){{1,2}}(?: and)? {_UNDER_100}){{0,6}}(?:{_SCALE}){{0,2}})"
    rf"(?:[ -]({'|'.join(_PARTS)})s?\b)?)"
)
_HAN = "[零一二两三四五六七八九十][零一二两三四五六七八九十百千万亿]{0,15}"
_CHINESE = re.compile(
    rf"(?:^|(?<=[是为有共了于负]))(?:(百|{_HAN})分之)?({_HAN})(?![边角次样定般些致半共起直])"
)
_OPERATIONS = rules(
    (r"(?i)(?<=\d) and a half\b", ".5"),
    (r"(?<=\d) and (?=\d/\d)", " "),
    (r"(?i)^(?:a )?half$|^一半$", "1/2"),
    (r"(?i)(?:\bnegative |(?:^|(?<=is ))minus |负)(?=\d)", "-"),
    (r"(?i)(?:\bthe )?square root of (?=\d)", "√"),
    (r"(?<=\d) plus (?=\d)", " + "),
    (r"(?<=\d) minus (?=\d)", " - "),
    (r"(?<=\d) (?:times|multiplied by) (?=[\d√])", " * "),
    (r"(?<=\d) (?:over|divided by) (?=\d)", " / "),
    (r"(?<=\d) to the power of (?=\d)", "^"),
    (rf"(?<![\d.])(\d+) ({'|'.join(_PARTS)})s$", lambda m: f"{m[1]}/{_PARTS[m[2]]}"),
    (r"(?<=\d)个半", ".5个"),
    (r"(?<=\d)比(?=\d)", ":"),
    (r"(\d)[点时](\d\d?)分", lambda m: f"{m[1]}:{m[2]:0>2}"),
)

NEGATION = r"(?i:\b(?:not|never|neither|nor|cannot|no)\b|n't\b)|[不没非无]"
_REFUSAL = re.compile(
    r"(?i)\b(?:can ?not|can't|could not|couldn't|unable to|impossible to|not possible to|no way to) (?:be )?"
    r"(?:\w+ly )?(?:determin|answer|tell|say|see|calculat|comput|solv|provid|find|found|know|help|infer|read)"
    r"|\b(?:not enough|insufficient|more|additional) (?:info|data|context)|\b(?:do not|don't) know"
    r"|\bnot (?:sure|certain|determin|provided|given|specified|available|applicable)|\bno (?:answer|idea)"
    r"|\b(?:unsure|sorry|undetermined|unanswerable|to be determined)\b"
    r"|^(?:it is |it's )?(?:unknown|unclear|uncertain|n/a|null|nan|tbd|(?:it )?depends.*)$|^<[\w ]+>$"
    r"|(?:无法|不能|难以)(?:确定|判断|回答|计算|得出|求)|不知道|不确定|(?:信息|条件)不足|抱歉"
)
_TRUTHS = dict.fromkeys(re.split(" ", "yes true correct 是 是的 对 对的 正确 真 能 会 可以 有 存在"), True)
_TRUTHS |= dict.fromkeys(
    re.split(" ", "no false incorrect 否 不是 不对 错 错的 错误 不正确 假 不能 不会"), False
)
_TRUTHS |= dict.fromkeys(("not true", "not correct", "不可以", "没有"), False)

_EXTREMES = (
    r"\b(?:largest|highest|biggest|greatest|longest|tallest|maximum)\b|最[大高多长]",
    r"\b(?:smallest|lowest|fewest|shortest|minimum)\b|最[小低少短]",
)
_CALENDAR = (
    "january|february|march|april|june|july|august|september|october|november|december"
    "|monday|tuesday|wednesday|thursday|friday|saturday|sunday"
)
_SYNONYMS = {name[:3]: name for name in _CALENDAR.split("|") if name != "sunday"}
_SYNONYMS |= {"sept": "september", "grey": "gray", "anticlockwise": "counterclockwise", "&": "and"}
_SYNONYMS |= {"dne": "does not exist", "不存在": "does not exist", "无解": "no solution"}


def _integer(words: list[str]) -> int:
    parts: list[int] = []
    for word in words:
        if word in _MULTIPLIERS:
            scale, smaller = _MULTIPLIERS[word], 0
            while parts and parts[-1] < scale:
                smaller += parts.pop()
            parts.append((smaller or 1) * scale)
        else:
            parts.append(_VALUES.get(word, 0))
    return sum(parts)


def _english(found: re.Match[str]) -> str:
    number = _integer(re.split("[ -]", found[1].lower()))
    return str(Fraction(number, _PARTS.get((found[2] or "").lower(), 1)))


def _chinese(found: re.Match[str]) -> str:
    if re.search("[一二两三四五六七八九]{2}", found[0]):
        return found[0]
    number = _integer(list(found[2]))
    if found[1] == "百":
        return f"{number}%"
    return f"{number}/{_integer(list(found[1]))}" if found[1] else str(number)


def with_digits(text: str) -> str:
    """The text with numbers in words, such as "twenty-one" or "三分之二", turned into digits."""
    text = _ENGLISH.sub(_english, text)
    if not text.isascii():
        text = _CHINESE.sub(_chinese, text)
    return rewrite(text, _OPERATIONS) if " " in text or not text.isascii() or text.isalpha() else text


def truth(text: str) -> bool | None:
    """What a bare yes, no, true or false says."""
    return _TRUTHS.get(text.lower())


def refuses(text: str) -> bool:
    return _REFUSAL.search(text) is not None


def opposes(sentence: str, question: str) -> bool:
    """Whether the sentence speaks of the smallest where the question asks for the largest, or the reverse."""
    ours, theirs = ([bool(re.search(end, text)) for end in _EXTREMES] for text in (sentence, question))
    return ours[0] != ours[1] and ours == theirs[::-1]


def keywords(text: str) -> list[str]:
    """The words and signs of a text, without case, punctuation, articles or plural endings."""
    # The capital in "Solution A is ..." is no article.
    text = re.sub(r"(?:^A|\b(?:a|[Aa]n|[Tt]he|THE)) (?=[^\W\d]{2})", "", text)
    text = re.sub(r"(?<=[a-z])-(?=[a-z]{2})|'", " ", text.casefold())
    text = re.sub(r"\b(counter|anti) (?=clock)", r"\1", _SYNONYMS.get(text, text))
    tokens = re.findall(rf"\d+(?:\.\d+)?|[{CJK}]|[^\W\d_{CJK}]+|[^\w\s.,;:!?\"()]", text)
    kept = [_SYNONYMS.get(token, token) for token in tokens]
    return [re.sub(r"(?<=[a-z]{2}[^su])s$", "", token) for token in kept]


def rank(text: str) -> int | None:
    """The number that an ordinal such as "third" or "3rd" stands for."""
    found = re.fullmatch(r"(?i)(?:the )?(?:(\d{1,9})(?:st|nd|rd|th)|([a-z]+))", text)
    return found and (int(found[1]) if found[1] else _RANKS.get(found[2].lower()))
