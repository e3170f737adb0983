"""Parses one expression, in LaTeX or plain notation, into a tree of tuples. Nothing is evaluated here."""

import re
import unicodedata
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from verimill.tools.answers.notation import rewrite, rules

# A number, the name of a variable or constant, or `(operation, *operands)`.
Expression = Fraction | str | tuple[Any, ...]

MAX_DEPTH = 40
CONSTANTS = {"π", "e", "i", "∞"}
FUNCTIONS = (
    "arcsin|arccos|arctan|asin|acos|atan|sinh|cosh|tanh|sin|cos|tan|cot|sec|csc|exp|ln|lg|log|abs|floor|ceil"
)
GREEK = "alpha|beta|gamma|delta|epsilon|theta|lambda|mu|nu|rho|sigma|tau|phi|psi|omega|eta|pi"
NUMERAL = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3}(?!\d))?"

_GRAMMAR = rf"""
?sum: product | product (SIGN product)+ -> add
?product: signed | signed (TIMES signed | power)+ -> multiply
?signed: power | SIGN signed -> sign
?power: postfix | postfix "^" signed -> power
?postfix: atom | postfix "!" -> factorial | postfix "°" -> degrees
?atom: group | simple | call
?group: "(" sum ")" -> group | "{{" sum "}}" -> group | "[" sum "]" -> group
?simple: NUMBER -> number | NAME -> name
    | "÷" operand operand -> fraction | "¦" operand operand -> binomial
    | "√" operand -> root | "∛" operand operand -> root
?operand: group | simple
call: FUNCTION ["_" operand] ["^" operand] (group | bare)
bare: piece+ -> multiply
?piece: simple | simple "^" operand -> power | simple "°" -> degrees
FUNCTION.2: /{FUNCTIONS}/
NAME: /[a-zA-Zα-ωΑ-Ω∞](_(\{{[^{{}}]+\}}|\d+|[a-zA-Z]))?'*/
NUMBER: /{NUMERAL}/
SIGN: "+" | "-"
TIMES: "*" | "/"
%ignore " "
"""


def _greek(found: re.Match[str]) -> str:
    name = found[1].upper().replace("LAMBDA", "LAMDA")
    return unicodedata.lookup(f"GREEK {'SMALL' if found[1].islower() else 'CAPITAL'} LETTER {name}")


def _repeating(found: re.Match[str]) -> str:
    whole, fixed, period = found.groups()
    return f"({whole}.{fixed}0+{period}/{'9' * len(period)}{'0' * len(fixed)})"


_SPELLING = rules(
    (r"\b(?:[Mm]ath|np|numpy)\.(PI|E)?", lambda m: (m[1] or "").lower()),
    (rf"(?:\\(?:var)?|(?<![a-zA-Z]))((?i:{GREEK}))(?![a-z])", _greek),
    (r"\\infty|\b(?i:infinity|inf|oo)\b", "∞"),
    (r"\\(?:times|cdot|ast)|[×·]|(?<=\d) x (?=\d)|(?<=\d)x(?=10\^)", "*"),
    (r"\\div|÷", "/"),
    (r"\*\*", "^"),
    (r" squared\b", "^2"),
    (r" cubed\b", "^3"),
    (r"(?<![\d.])(\d+)\.(\d*) ?\\(?:overline|bar|dot) ?\{?(\d+)\}?", _repeating),
    (r"\\(frac|binom) ?(\d) ?(\d)?", lambda m: f"\\{m[1]}{{{m[2]}}}" + (f"{{{m[3]}}}" if m[3] else "")),
    (r"(\\frac ?\{[^{}]*\}) ?(\d)", r"\1{\2}"),
    (
        r"(?<![\w.^}/])(\d+)(?: ?\\frac ?\{ ?(\d+) ?\} ?\{ ?(\d+) ?\}| (\d+)/(\d+))",
        lambda m: f"({m[1]}+{m[2] or m[4]}/{m[3] or m[5]})",
    ),
    (r"\\frac", "÷"),
    (r"\\[dt]?binom", "¦"),
    (r"\bC ?\((\d+), ?(\d+)\)", r"¦{\1}{\2}"),
    (r"∛|\bcbrt", "∛{3}"),
    (r"\\sqrt ?\[([^\]]+)\]", r"∛{\1}"),
    (r"\\?sqrt|根号", "√"),
    (r"\\[lr]?vert", "|"),
    (r"\|([^|]+)\|", r"(abs(\1))"),
    (r"\\lfloor|⌊", "(floor("),
    (r"\\lceil|⌈", "(ceil("),
    (r"\\r(?:floor|ceil)|[⌋⌉]", "))"),
    (r"\blog(2|10)\(", r"log_{\1}("),
    (rf"\\({FUNCTIONS})", r" \1"),
    (r"\\(?:vec|hat|overline|overrightarrow) ?(?=\{)|\$", ""),
    (r"\\([{}])", r"\1"),
)
# Letters that spell a word are not a product of variables.
_WORD = re.compile(
    rf"[a-zA-Z]{{5}}|[a-zA-Z]{{3}} [a-zA-Z]{{2}}|{FUNCTIONS}"
    r"|\b(?:or|and|not|is|to|of|if|so|we|it|the|but|are|for|get)\b"
)
_CALLS = re.compile(rf"_\{{[^{{}}]*\}}|(?:(?:{FUNCTIONS})[xyzabnABC]?){{1,4}}(?![a-zA-Z])")


class _Builder:
    """The parser calls one method for each rule that it completes."""

    def number(self, items: list[Any]) -> Expression:
        return Fraction(str(items[0]))

    def name(self, items: list[Any]) -> Expression:
        return re.sub(r"[{} ]", "", items[0])

    def group(self, items: list[Any]) -> Expression:
        return ("add", items[0])

    def sign(self, items: list[Any]) -> Expression:
        return ("negate", items[1]) if items[0] == "-" else items[1]

    def add(self, items: list[Any]) -> Expression:
        return ("add", items[0], *(self.sign(items[i : i + 2]) for i in range(1, len(items), 2)))

    def multiply(self, items: list[Any]) -> Expression:
        factors = []
        for before, item in zip([None, *items], items, strict=False):
            if isinstance(item, Fraction) and isinstance(before, Fraction):
                raise ValueError("two numbers in a row are not a product")
            if item not in ("*", "/"):
                factors.append(("power", item, Fraction(-1)) if before == "/" else item)
        return ("multiply", *factors)

    def power(self, items: list[Any]) -> Expression:
        return ("power", *items)

    def factorial(self, items: list[Any]) -> Expression:
        return ("factorial", *items)

    def binomial(self, items: list[Any]) -> Expression:
        return ("binomial", *items)

    def degrees(self, items: list[Any]) -> Expression:
        return ("multiply", items[0], "π", Fraction(1, 180))

    def fraction(self, items: list[Any]) -> Expression:
        return self.multiply([items[0], "/", items[1]])

    def root(self, items: list[Any]) -> Expression:
        return ("root", items[-1], items[0] if len(items) == 2 else Fraction(2))

    def call(self, items: list[Any]) -> Expression:
        name, base, exponent, argument = str(items[0]), *items[1:]
        if name == "lg":
            name, base = "log", Fraction(10)
        if exponent == ("add", ("negate", 1)) and name in ("sin", "cos", "tan"):
            name, exponent = f"a{name}", None
        name = {"ln": "log"}.get(name, name.replace("arc", "a"))
        value: Expression = (name, argument)
        if base is not None:
            value = self.fraction([value, (name, base)])
        return value if exponent is None else ("power", value, exponent)


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(_GRAMMAR, start="sum", parser="lalr", transformer=_Builder())


def spell(text: str) -> str:
    """The text with one character or name for each operation, as the grammar expects."""
    return rewrite(text, _SPELLING)


@lru_cache(maxsize=4096)
def parse(text: str) -> Expression | None:
    """The tree of the whole text, or None: there are no partial parses."""
    if found := re.fullmatch(rf"([-+]?) ?({NUMERAL})(?: ?/ ?([1-9]\d*))?", text):
        return Fraction(found[1] + found[2]) / int(found[3] or 1)
    if re.fullmatch("[a-zA-Z]", text):
        return text
    text = spell(text)
    if _WORD.search(_CALLS.sub("*", text)) or "!!" in text:
        return None
    from lark import LarkError

    try:
        tree = _parser().parse(text)
    except LarkError, ValueError:
        return None
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level if isinstance(node, tuple) for child in node[1:]]
    return None if level else tree


def variables(tree: Expression) -> set[str]:
    if isinstance(tree, tuple):
        return set().union(*map(variables, tree[1:]))
    return {tree} - CONSTANTS if isinstance(tree, str) else set()
