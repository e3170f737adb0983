"""The worked steps behind a term: read the values, calculate, conclude."""

from fractions import Fraction

from verimill.tools.algebra import terms as t
from verimill.tools.algebra.numbers import places, shown
from verimill.tools.algebra.phrasing import Fields, Speaker
from verimill.tools.algebra.question import NARROWING, group_noun, place_phrase, selection_fields
from verimill.tools.algebra.terms import Group, Number, Term

# The arithmetic of each operation; numbered fields are its operands.
_SUMS = {
    "plus": "{0} + {1}",
    "difference": "{0} - {1}",
    "each_difference": "{0} - {1}",
    "change": "{1} - {0}",
    "shortfall": "{1} - {0}",
    "growth": "({1} - {0}) ÷ {0} × 100",
    "each_growth": "({1} - {0}) ÷ {0} × 100",
    "midpoint": "({0} + {1}) ÷ 2",
    "fall": "({0} - {1}) ÷ {0} × 100",
    "ratio": "{0} ÷ {1}",
    "each_ratio": "{0} ÷ {1}",
    "percent": "{0} ÷ {1} × 100",
    "transfer": "({0} - {1}) ÷ 2",
    "total": "{added}",
    "each_total": "{added}",
    "mean": "({added}) ÷ {n}",
    "each_mean": "({added}) ÷ {n}",
}


def explain(root: Term, answer: str, rounding: int | None, speaker: Speaker) -> str:
    say = speaker.say
    steps: list[str] = []
    for line, cells in t.inputs(root).items():
        entries = [
            say(
                "entry",
                label=speaker.label(label),
                value=speaker.amount(f"{fact.value:f}", line.quantity.unit),
            )
            for label, fact in cells.items()
        ]
        key = "work.read.more" if steps else "work.read"
        steps.append(say(key, entries=speaker.listed(entries), **speaker.noun(line)))
    needed = t.operations(root)
    if root.op == "branch":
        a, b, then, otherwise = root.args
        taken = then if a.value > b.value else otherwise
        steps += [_step(term, speaker) for term in dict.fromkeys(t.operations(a) + t.operations(b))]
        steps.append(_step(root, speaker))
        needed = [term for term in t.operations(taken) if term not in t.walk(a) + t.walk(b)]
    steps += [_step(term, speaker) for term in needed if term.op != "pool"]
    if isinstance(root, Number):
        result = speaker.amount(answer, root.quantity.unit)
    else:
        result = speaker.label(answer) if root.op == "which" else answer
    precision = None if rounding is None else say(f"places.{rounding}")
    steps.append(say("work.rounded" if precision else "work.answer", a=result, precision=precision))
    return speaker.sentences(steps)


def _equation(template: str, operands: list[Fraction], result: Fraction) -> str:
    numbers = [f"({shown(value)})" if value < 0 else shown(value) for value in operands]
    exact = all(places(value) is not None for value in (*operands, result))
    left = template.format(*numbers, added=" + ".join(numbers), n=len(numbers))
    return f"{left} {'=' if exact else '≈'} {shown(result)}"


def _step(term: Term, speaker: Speaker) -> str:
    fields = _group_fields(term, speaker) if isinstance(term, Group) else _number_fields(term, speaker)
    if isinstance(term.args[0], Group):
        narrowed = term.args[0].op in (*NARROWING, "restrict", "where")
        fields = group_noun(term.args[0], speaker) | fields
        fields["among"] = speaker.say("work.among" if narrowed else "work.overall")
    return speaker.say(f"work.{term.op}{fields.pop('variant', '')}", **fields)


def _entries(texts: dict[str, str], speaker: Speaker) -> str:
    return speaker.listed([speaker.say("entry", label=speaker.label(k), value=v) for k, v in texts.items()])


def _group_fields(term: Group, speaker: Speaker) -> Fields:
    first = term.args[0]
    if term.op == "suppose":
        _, label, rise = term.args
        factor = Fraction(100 + rise, 100)
        return {
            "label": speaker.label(label),
            "sum": _equation("{0} × {1}", [first.value[label], factor], term.value[label]),
        }
    if term.op == "steps":
        pairs = zip(first.value.values(), term.value.items(), strict=False)
        texts = {k: _equation(_SUMS["change"], [old, first.value[k]], value) for old, (k, value) in pairs}
    elif term.op.startswith("each_"):
        texts = {
            k: _equation(_SUMS[term.op], [g.value[k] for g in term.args], v) for k, v in term.value.items()
        }
    else:
        texts = {label: shown(value) for label, value in term.value.items()}
    fields: Fields = {"entries": _entries(texts, speaker) if texts else speaker.say("nothing")}
    if term.op == "where":
        fields["beyond"] = speaker.say(f"sign.{term.args[2]}")
    if term.op in ("keep", "where"):
        fields["bound"] = shown(term.args[1].value)
    return fields | selection_fields(term, speaker)


def _number_fields(term: Term, speaker: Speaker) -> Fields:
    first = term.args[0]
    values = list(first.value.values()) if isinstance(first, Group) else []
    match term.op:
        case "rank" | "which":
            label = t.which(*term.args).value
            fields: Fields = {"label": speaker.label(label), "a": shown(first.value[label])}
            return fields | {"place": place_phrase(term, speaker)}
        case "extreme":
            return {"a": shown(term.value), "place": speaker.say("highest" if term.args[1] else "lowest")}
        case "only":
            return {"label": speaker.label(term.value)}
        case "nearest" | "within":
            return {"a": shown(first.value), "option": speaker.quoted(term.value)}
        case "times":
            return {"sum": _equation("{0} × {1}", [first.value, Fraction(term.args[1])], term.value)}
        case "holds":
            a, b = first.value, term.args[1].value
            sign = ">" if a > b else "<" if a < b else "=="
            return {"a": shown(a), "b": shown(b), "beyond": speaker.say(f"sign.{sign}")}
        case "lookup":
            return {"label": speaker.label(term.args[1].value), "a": shown(term.value)}
        case "count" | "mode":
            return {"a": shown(term.value)}
        case "median":
            values.sort()
            middle = values[(len(values) - 1) // 2 : len(values) // 2 + 1]
            result = _equation(_SUMS["mean"], middle, term.value) if len(middle) > 1 else shown(term.value)
            return {"ordered": speaker.listed([*map(shown, values)]), "sum": result}
        case "spread":
            return {"sum": _equation(_SUMS["difference"], [max(values), min(values)], term.value)}
        case "newcomer":
            size, target, present = len(values) + 1, term.args[1].value, sum(values, Fraction())
            return {
                "n": str(size),
                "needed": _equation("{0} × {1}", [target, Fraction(size)], target * size),
                "present": _equation(_SUMS["total"], values, present),
                "sum": _equation(_SUMS["difference"], [target * size, present], term.value),
            }
        case "baseline" | "whole":
            share = term.args[1] + 100 * (term.op == "baseline")
            equation = _equation(_SUMS["ratio"], [first.value, Fraction(share, 100)], term.value)
            return {"a": shown(first.value), "percent": f"{share}%", "sum": equation}
        case "change" | "growth" if first.op == "cell" and first.args[0] is term.args[1].args[0]:
            equation = _equation(_SUMS[term.op], [arg.value for arg in term.args], term.value)
            old, new = (speaker.label(arg.args[1]) for arg in term.args)
            return {"old": old, "new": new, "sum": equation, "variant": ".cells"} | group_noun(first, speaker)
        case "exceeds" | "branch":
            a, b = first.value, term.args[1].value
            wanted = _wanted(term.args[2 if a > b else 3], speaker) if term.op == "branch" else None
            return {"a": shown(a), "b": shown(b), "wanted": wanted, "variant": ".yes" if a > b else ".no"}
    return {"sum": _equation(_SUMS[term.op], values or [arg.value for arg in term.args], term.value)}


def _wanted(outcome: Term, speaker: Speaker) -> str:
    if outcome.op == "cell":
        return speaker.say("cell", label=speaker.label(outcome.args[1]), **group_noun(outcome, speaker))
    place = place_phrase(outcome, speaker) if outcome.op == "rank" else None
    return speaker.say(f"wanted.{outcome.op}", place=place, **group_noun(outcome.args[0], speaker))
