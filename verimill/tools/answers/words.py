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
SCALES |= {"dozen": 12, "lakh": 10**5, "crore": 10**7}
SCALES |= {"万亿": 10**12, "亿": 10**8, "千万": 10**7, "百万": 10**6, "万": 10**4, "千": 1000, "百": 100}
_VALUES = {word: n for n, word in enumerate(_SMALL.split("|"))}
_VALUES |= {word: 10 * n for n, word in enumerate(_TENS.split("|"), 2)}
_VALUES |= {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_RANKS = {word: n for n, word in enumerate(_ORDINALS.split("|"), 1)}
_PARTS = {word: n for word, n in _RANKS.items() if n > 2} | {"half": 2, "halve": 2, "quarter": 4}
_PARTS |= {"hundredth": 100, "thousandth": 1000}
_MULTIPLIERS = SCALES | {"十": 10}
# After a number, these make it another number or a mere bound.
ALTERING = (
    r"(?i:or (?:more|less|fewer|so|higher|lower|greater|above|below|over|under|later|earlier)|onwards?"
    r"|factorial|doubled|tripled|halved|(?:at least|at most|squared|cubed)(?!,? ?\w))\b"
    rf"|[{CJK}]{{0,3}}以[上下内]|(?:(?<=\d{{4}})|(?<=\d{{4}} ))年[以之]?[前后]"
    r"|的(?:[平立]方|倍数|相反数|倒数|[\d一二两三四五六七八九十]+[倍半])"
)

_UNDER_100 = rf"(?:(?:{_TENS})(?:[ -](?:{'|'.join(_SMALL.split('|')[1:10])}))?|{_SMALL})\b"
_SCALE = r" (?:hundred|thousand|million|billion)\b"
_ENGLISH = re.compile(
    rf"(?i)\b(?:({_UNDER_100}(?:(?:{_SCALE}){{1,2}}(?: and)? {_UNDER_100}){{0,6}}(?:{_SCALE}){{0,2}})"
    rf"(?:[ -]({'|'.join(_PARTS)})s?\b)?)"
)
_HAN = "[零一二两三四五六七八九十][零一二两三四五六七八九十百千万亿]{0,15}"
_CHINESE = re.compile(
    rf"(?:^|(?<=[是为有共了于负]))(?:(百|{_HAN})分之)?({_HAN})(?![边角次样定般些致半共起直])"
    r"(?:点([零一二三四五六七八九]+)(?![十刻分]))?"
)
_DIGIT = "|".join(_SMALL.split("|")[:10])
_DECIMALS = re.compile(rf"(?ai)(?<=[a-z\d]) point((?: (?:{_DIGIT})\b)+)")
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
    (r"(?<=\d)倍的?(?=根号|√)", ""),
    (r"(?<![\d.])(\d+)分之((?:\d*根号)?\d+)", r"\2/\1"),
    (r"(?<=\d)又(?=\d+/\d)", " "),
    (r"(?<=\d)度(\d\d?)分", r"°\1'"),
    (r"(\d)[点时](?:(\d\d?)分|半)", lambda m: f"{m[1]}:{m[2] or 30:0>2}"),
    (r"(?:(上午|早上)|下午|晚上) ?(\d\d?:\d\d)", lambda m: f"{m[2]} {'am' if m[1] else 'pm'}"),
    (r"(?i)\bhalf past (\d\d?)\b", r"\1:30"),
    (r"(?i)\b(?:a )?quarter past (\d\d?)\b", r"\1:15"),
    (r"(?i)\b(?:a )?quarter to ([1-9]|1[0-2])\b", lambda m: f"{int(m[1]) - 1 or 12}:45"),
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
    if re.search("[一二两三四五六七八九]{2}", f"{found[1]} {found[2]}"):
        return found[0]
    # "一百五" is short for "一百五十".
    short = re.search("([百千万])[一二三四五六七八九]$", found[2])
    number = str(_integer([*found[2], *("十百千"["百千万".index(short[1])] if short else "")]))
    number += _decimals(list(found[3])) if found[3] else ""
    if found[1] == "百":
        return f"{number}%"
    return f"{number}/{_integer(list(found[1]))}" if found[1] else number


def _decimals(digits: list[str]) -> str:
    return "." + "".join(str(_VALUES[digit]) for digit in digits)


def with_digits(text: str) -> str:
    """The text with numbers in words, such as "twenty-one" or "三分之二", turned into digits."""
    text = _ENGLISH.sub(_english, _DECIMALS.sub(lambda m: _decimals(m[1].lower().split()), text))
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
