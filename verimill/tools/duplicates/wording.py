"""What a question says, without its options, markup, answer instructions and filler words."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

MAX_CHARACTERS = 20_000  # The rest of a longer question is not compared.

_FILLER = frozenset(
    """an the of in on at to for from by with as is are was were be been being do does did has have had it
    its this that these those there here what which who whose how many much and or if then so such also
    we you your us me my let suppose assume given know known please can could would will shall should must
    find compute calculate determine evaluate solve give work out tell state identify get obtain answer
    figure fig image picture diagram photo illustration drawing shown show shows showing see seen depicted
    pictured illustrated below above following adjoining accompanying according based using use look
    looking consider refer provided value measure degree degrees equal equals respectively when where
    while whether into""".split()
)
# Words that questions about any figure use. They count for little in telling one problem from another.
_COMMON = """number count total sum difference product ratio average mean median range percentage percent
    length width height area perimeter volume radius diameter distance size angle side point line segment
    circle triangle square rectangle parallelogram polygon shape arc chord center centre parallel
    perpendicular tangent graph chart plot table bar slice pie row column cell axis curve function slope
    limit period maximum minimum largest smallest highest lowest greatest least most more less greater
    larger smaller higher lower longest shortest biggest than same different between left right top bottom
    first second third last next color colour red green blue yellow black white orange purple gray grey
    missing part question mark denoted marked labeled label shaded region object item category option
    choice correct true false yes no not all each every one two three four round nearest tenth hundredth
    integer decimal place unit other any only year time pattern 角形 三角 面积 周长 长度 度数 大小 半径 直径
    阴影 部分 影部 图形 正确 下列 说法 选项 最大 最小 颜色"""
_CHINESE_FILLER = re.compile(
    r"如[下右左]?图(?:所示)?|[下右左]?图[中片]|所示|已知|请问|那么|多少|等于|分别|计算|试求|求出|其中|[的是为则若求请在和与且中了吗呢]"
)
_MARKUP = re.compile(
    r"<\|?/?(?:image|img|video)[^<>]{0,200}>|!\[[^\]]{0,200}\]\([^)]{0,500}\)|\[(?:image|img) ?\d*\]"
    r"|\\(?:left|right|displaystyle|text\w*|math[a-z]{2,4}|operatorname|overline|mbox|q?quad|[,;:! ()\[\]])"
    r"(?![a-z](?<=\w\w))|\^\s*\{?\s*\\circ\s*\}?|[$°]",
    re.IGNORECASE,
)
_NUMBERING = re.compile(r"^\s*(?:(?:question|problem|q) ?\d*[.:)]|\d{1,3}[.)](?=\s))", re.IGNORECASE)
_INSTRUCTION = re.compile(
    r"^\s*hint:.{0,400}?question:|(?:(?<=[.?!。\n])|^)\s*(?:please |then,? |first |in your response, )?"
    r"(?:answer (?:the question|with|using|in|directly)|(?:let's )?(?:think|reason) step by step"
    r"|(?:provide|put|give|write|output|return) (?:only )?(?:the|your|a) (?:final answer|answer|short expl)"
    r"|your (?:response|answer) should|do not include any|(?:choose|select) the correct (?:option|answer)\."
    r"|请?直接回答|请?(?:给出|输出)最终答案)[^.?。\n]{0,200}",
    re.IGNORECASE | re.DOTALL,
)
_OPTIONS = re.compile(
    r"(?:\b(?:answer )?(?:choices?|options?)|选项) ?:"
    r"|(?:\(a\)|(?<![^\s?)。])a ?[.):、]).{1,400}?(?:\(b\)|(?<![a-z])b ?[.):、])",
    re.IGNORECASE | re.DOTALL,
)
_SIGNS = {
    "∠": "angle", "△": "triangle", "⊙": "circle", "∥": "parallel", "⊥": "perpendicular", "π": "pi",
    "√": "sqrt", "×": "*", "·": "*", "÷": "/", "⁄": "/", "−": "-", "≤": "<", "≥": ">", "%": "percent",
    "α": "alpha", "β": "beta", "θ": "theta", "∞": "infty", "≅": "cong", "∼": "sim",
}  # fmt: skip
_COMMANDS = {
    "perp": "perpendicular", "bot": "perpendicular", "odot": "circle", "times": "*", "cdot": "*", "div": "/",
    "le": "<", "leq": "<", "ge": ">", "geq": ">", "frac": "", "dfrac": "", "tfrac": "", "circ": "",
}  # fmt: skip
_SYNONYMS = {
    "biggest": "largest", "greatest": "largest", "highest": "largest", "maximum": "largest",
    "lowest": "smallest", "minimum": "smallest", "least": "smallest", "colour": "color", "centre": "center",
    "grey": "gray", "percentage": "percent", "long": "length",
}  # fmt: skip
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[\u3400-\u9fff]+|[^\W\d_\u3400-\u9fff]+|[+*<>]|-(?![a-z]{2})")


@dataclass(frozen=True)
class Wording:
    numbers: tuple[str, ...]
    terms: frozenset[str]


def wording(question: str) -> Wording:
    tokens = [token.lower() for token in _TOKEN.findall(unicodedata.normalize("NFKC", question))]
    return Wording(tuple(t for t in tokens if t[0].isdigit()), frozenset(tokens) - _FILLER)
