"""Writes a term as Python that runs in the sandbox and outside it."""

from collections import Counter
from fractions import Fraction

from verimill.tools.algebra.numbers import fixed, shown
from verimill.tools.algebra.terms import Term, inputs, walk

# Each operation's variable name and expression; numbered fields are its arguments.
_STEPS = {
    "lookup": ("value", "{0}[{1}]"),
    "restrict": ("matching", "{{k: {0}[k] for k in {1}}}"),
    "keep": ("kept", "{{k: v for k, v in {0}.items() if v {sign} {1}}}"),
    "top": ("leading", "dict(sorted({0}.items(), key=lambda kv: kv[1]{order})[:{1}])"),
    "trim": ("middle", "dict(sorted({0}.items(), key=lambda kv: kv[1])[1:-1])"),
    "which": ("label", "sorted({0}, key=lambda k: {0}[k]{order})[{index}]"),
    "rank": ("ranked", "sorted({0}.values(){order})[{index}]"),
    "total": ("total", "sum({0}.values())"),
    "mean": ("mean", "sum({0}.values()) / len({0})"),
    "median": ("median", "median_of({0}.values())"),
    "spread": ("spread", "max({0}.values()) - min({0}.values())"),
    "count": ("count", "Decimal(len({0}))"),
    "plus": ("combined", "{0} + {1}"),
    "each_total": ("totals", "{{k: sum(line[k] for line in [{all}]) for k in {0}}}"),
    "each_mean": ("means", "{{k: sum(line[k] for line in [{all}]) / {n} for k in {0}}}"),
    "each_difference": ("differences", "{{k: {0}[k] - {1}[k] for k in {0}}}"),
    "each_growth": ("changes", "{{k: ({1}[k] - {0}[k]) * 100 / {0}[k] for k in {0}}}"),
    "each_ratio": ("ratios", "{{k: {0}[k] / {1}[k] for k in {0}}}"),
    "steps": ("changes", "{{new: {0}[new] - {0}[old] for old, new in zip(list({0}), list({0})[1:])}}"),
    "difference": ("difference", "{0} - {1}"),
    "change": ("change", "{1} - {0}"),
    "growth": ("growth", "({1} - {0}) * 100 / {0}"),
    "ratio": ("ratio", "{0} / {1}"),
    "percent": ("percentage", "{0} * 100 / {1}"),
    "newcomer": ("needed", "{1} * (len({0}) + 1) - sum({0}.values())"),
    "shortfall": ("needed", "{1} - {0}"),
    "baseline": ("target", "{0} * 100 / {scale}"),
    "whole": ("target", "{0} * 100 / {1}"),
    "transfer": ("moved", "({0} - {1}) / 2"),
    "suppose": ("supposed", "{{**{0}, {1}: {0}[{1}] * {scale} / 100}}"),
    "exceeds": ("verdict", "'Yes' if {0} > {1} else 'No'"),
    "pool": ("cells", "dict(enumerate([v for line in [{all}] for v in line.values()]))"),
    "where": ("kept", "{{k: v for k, v in {0}.items() if v {test} {1}}}"),
    "only": ("label", "list({0})[0]"),
    "extreme": ("extreme", "{end}({0}.values())"),
    "midpoint": ("mean", "({0} + {1}) / 2"),
    "mode": ("mode", "max({0}.values(), key=lambda v: list({0}.values()).count(v))"),
    "times": ("cost", "{0} * {1}"),
    "fall": ("fall", "({0} - {1}) * 100 / {0}"),
    "holds": ("verdict", "{3} if {0} {test} {1} else {4}"),
    "nearest": ("option", "min({1}.items(), key=lambda kv: abs(kv[1] - {0}))[0]"),
    "within": (
        "option",
        "[k for k, (lo, hi) in {1}.items() if (lo is None or lo < {0}) and (hi is None or {0} < hi)][0]",
    ),
    "branch": ("chosen", "{2} if {0} > {1} else {3}"),
}
_MEDIAN = """\
def median_of(numbers):
    ordered = sorted(numbers)
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
"""


def write_program(root: Term, digits: int | None) -> str:
    """`digits` is the number of decimal places in a numeric answer."""
    cells = inputs(root)
    terms = walk(root)
    code = [f"from decimal import {'' if digits is None else 'ROUND_HALF_UP, '}Decimal", ""]
    if any(term.op == "median" for term in terms):
        code.append(_MEDIAN)
    tables = {
        line: "{" + ", ".join(f"{k!r}: Decimal('{fact.value:f}')" for k, fact in facts.items()) + "}"
        for line, facts in cells.items()
    }
    if len(tables) == 1:
        code.extend(f"data = {table}" for table in tables.values())
    else:
        code += ["data = {", *(f"    {line.name!r}: {table}," for line, table in tables.items()), "}"]
    sources = {line: "data" if len(tables) == 1 else f"data[{line.name!r}]" for line in tables}

    names: dict[Term, str] = {}
    taken: Counter[str] = Counter()

    def assign(stem: str, expression: str) -> str:
        taken[stem] += 1
        name = stem if taken[stem] == 1 else f"{stem}{taken[stem]}"
        code.append(f"{name} = {expression}")
        return name

    for term in terms:
        match term.op, term.args:
            case "constant", _:
                names[term] = f"Decimal('{shown(term.value)}')"
            case "cell", (line, label):
                names[term] = f"{sources[line]}[{label!r}]"
            case "at", (group, label):
                names[term] = f"{names[group]}[{label!r}]"
            case "read", (line, labels) if list(labels) == list(cells[line]):
                names[term] = sources[line]
            case "read", (line, labels):
                names[term] = assign("named", f"{{k: {sources[line]}[k] for k in {list(labels)!r}}}")
            case _:
                names[term] = assign(_STEPS[term.op][0], _expression(term, names))

    result = names[root]
    if digits is not None:
        result += f".quantize(Decimal('{fixed(Fraction(1, 10**digits), digits)}'), ROUND_HALF_UP)"
        if not Fraction(fixed(root.value, digits)):
            result = f"abs({result})"  # Decimal has a negative zero.
    return "\n".join([*code, f"answer = {result}", "answer"])


def _literal(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))})"
    return f"Decimal('{shown(value)}')" if isinstance(value, Fraction) else repr(value)


def _expression(term: Term, names: dict[Term, str]) -> str:
    args = [names[arg] if isinstance(arg, Term) else _literal(arg) for arg in term.args]
    upward = term.args[-1] is True
    index = term.args[1] - 1 if term.op in ("rank", "which") else None
    template = _STEPS[term.op][1]
    if index == 0:
        extreme = "max" if upward else "min"
        template = extreme + ("({0}.values())" if term.op == "rank" else "({0}, key=lambda k: {0}[k])")
    return template.format(
        *args,
        all=", ".join(args),
        n=len(args),
        index=index,
        scale=100 + term.args[-1] if term.op in ("baseline", "suppose") else None,
        test=term.args[2] if term.op in ("where", "holds") else None,
        end="max" if upward else "min",
        sign=">" if upward else "<",
        order=", reverse=True" if upward else "",
    )
