"""Strips presentation (Markdown, LaTeX layout, Unicode variants) and splits text around brackets."""

import re
import unicodedata
from collections.abc import Callable

Rules = list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]]

MAX_LENGTH = 1_000
OPENING, CLOSING = "([{", ")]}"
SIGNS = tuple("<>=≤≥≠")
CJK = "\u4e00-\u9fff"


def rules(*pairs: tuple[str, str | Callable[[re.Match[str]], str]]) -> Rules:
    return [(re.compile(pattern), replacement) for pattern, replacement in pairs]


def rewrite(text: str, steps: Rules) -> str:
    for pattern, replacement in steps:
        text = pattern.sub(replacement, text)
    return text


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


_GLYPHS = str.maketrans("−–—‐‑⁄∕∶“”‘’。、º˚⩽⩾≦≧∙⋅′", "-----//:\"\"''.,°°≤≥≤≥··'", "\u200b\ufeff")
_RAISED = rules(
    (r"[⁰¹²³⁴-⁹⁺⁻ⁿˣ]+", lambda m: f"^{{{_fold(m[0])}}}"),
    (r"[₀-₉ₙ]+", lambda m: f"_{{{_fold(m[0])}}}"),
    (r"[¼-¾⅐-⅞]", lambda m: "\\frac{{{}}}{{{}}}".format(*_fold(m[0]).split("⁄"))),
    (r"[①-⑳]{2,}", lambda m: ", ".join(m[0])),
    ("ℝ", r"\\mathbb{R}"),
)
_LAYOUT = rules(
    (r"<sup>([^<]*)</sup>", r"^{\1}"),
    (r"</?(?:b|i|p|em|strong|br|code)>|`", ""),
    (r"(?<!\\)\\[()\[\]]|\\(?:left|right|[bB]igg?[lr]?)(?![a-zA-Z])\.?|\\(?:display|text)style|\\!", ""),
    (r"\\(?:begin|end)\{(?:equation|align|aligned|gather)\*?\}|&(?= ?=)|\\(?:rm|bf)\b", ""),
    (r"(?<=\d)\\[, ](?=\d{3}\b)", ""),
    (r"(?<!\\)\\(?:[,;: ]|q?quad\b)|(?<!\d)~|~(?!\d)", " "),
    (r"\\(?:text)?color ?\{\w+\}|\\(?:[lL]arge|[hH]uge|small)\b", ""),
    (r"\\[dtc]frac", r"\\frac"),
    (r"\{([^{}]+)\\over\b([^{}]+)\}", r"\\frac{\1}{\2}"),
    (r"\{,\}", ","),
    (r"\\%", "%"),
    (r"\^ ?\{ ?(?:\\circ|°|o) ?\}|\^ ?(?:\\circ|°)|\\(?:text)?degree\b|(?<=\d)\\circ\b", "°"),
    (r"\\(?:leq?(?:slant)?)(?![a-zA-Z])|<=", "≤"),
    (r"\\(?:geq?(?:slant)?)(?![a-zA-Z])|>=", "≥"),
    (r"\\neq?(?![a-zA-Z])|(?<= )!=", "≠"),
    (r"\\lt\b", "<"),
    (r"\\gt\b", ">"),
    (r"\\approx", "≈"),
    (r"\\parallel", "∥"),
    (r"\\perp", "⊥"),
    (r"\\cap\b", "∩"),
)
_WRAPPER = re.compile(
    r"\\(?:text(?:bf|it|rm|normal)?|math(?:rm|bf|it|sf)|mbox|operatorname|boldsymbol|underline|boxed|fbox)"
    r" ?\{((?:[^{}]|\{[^{}]*\})*)\}"
)
_BOLD = re.compile(r"(?<![\w)])\*\*(\S[^*]*)\*\*|\*\*(?![\d( -])([^*]+)\*\*")
_STARS = re.compile(r"(?<![\w)}*])\*+(?=[^\s*\d(])|(?<=[^\s*])\*+(?![\w(\\√*-])(?! [\w(])|^\*+|\b__|__\b")


def tidy(text: str) -> str:
    """The same content on one line, with layout removed and one spelling for each symbol."""
    if not text.isascii():
        text = _fold(rewrite(text, _RAISED).translate(_GLYPHS))
    text = " ".join(text.split())
    if "\\\\" in text and ("\\begin" not in text or "\\\\begin" in text):
        text = re.sub(r"\\\\(?=\S)", r"\\", text)
    text = text.replace("\\textdollar", "\\$")
    if "$" in text:
        # A lone dollar sign before a digit is money; the others delimit mathematics.
        money = r"|(?<!\S)-?\$(?=\d)" if text.count("$") == 1 else ""
        text = re.sub(rf"(\\\${money})|\$", lambda m: (m[1] or "").lstrip("\\"), text)
    if re.search(r"[\\<>`~^!{]", text):
        text = rewrite(text, _LAYOUT)
        for _ in range(3):
            text = _WRAPPER.sub(r" \1", text)
    if "*" in text or "__" in text:
        text = _STARS.sub("", _BOLD.sub(r"\1\2", text).replace(":** ", ": "))
    return " ".join(text.split())


def trim(text: str) -> str:
    """Drops the quotes, closing punctuation and unpaired braces around an answer."""
    quoted = text.lstrip(' "').startswith("'")
    while text != "=":
        short = text.lstrip(" \"':,;=≈").rstrip(' ".,;:')
        if short.endswith("'") and quoted:
            short = short[:-1]
        if short.endswith("!") and re.search(r"[^\W\d]{2}!+$", short):
            short = short.rstrip("!")
        if short.endswith("}") and short.count("}") > short.count("{"):
            short = short[:-1]
        if short == text:
            break
        text = short
    return text


def split(text: str, separator: str) -> list[str]:
    """Like `re.split`, but only outside brackets, and with the parts stripped."""
    parts, start, depth, seen = [], 0, 0, 0
    for found in re.finditer(separator, text):
        between = text[seen : found.start()]
        depth += sum(map(between.count, OPENING)) - sum(map(between.count, CLOSING))
        seen = found.start()
        if depth <= 0:
            parts += [text[start : found.start()].strip(), *found.groups()]
            start = found.end()
    return [*parts, text[start:].strip()]


def closing(text: str, start: int, opening: str = OPENING, closers: str = CLOSING) -> int | None:
    """Where the bracket at `start` closes. Any kind closes any other, as in `[0, 1)`."""
    depth = 0
    for index in range(start, len(text)):
        depth += (text[index] in opening) - (text[index] in closers)
        if depth <= 0:
            return index if index > start else None
    return None
