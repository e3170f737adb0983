import ast
import re
import statistics
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from itertools import islice
from string import Formatter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.algebra import FIGURES, figure
from verimill.tools.algebra import chinese, compose, english
from verimill.tools.figures.figure import Figure, Reading, Series
from verimill.tools.sandbox import run_program

FAMILIES = {"select", "filter", "rank", "aggregate", "ratio", "change", "inverse", "conditional"}


def sample(drawn, count=40, language="en", depths=(2, 3, 4)):
    streams = (compose(drawn, seed="test", depth=depth, language=language) for depth in depths)
    return [composition for stream in streams for composition in islice(stream, count)]


def run_plainly(program):
    scope = {}
    exec(program, scope)
    return scope


@st.composite
def figures(draw):
    times = st.sampled_from([["Q1", "Q2", "Q3", "Q4"], [str(year) for year in range(2015, 2023)]])
    labels = draw(times | st.lists(st.text(max_size=8), min_size=2, max_size=7))
    names = draw(st.sampled_from([[""], ["Sales", "Hours"], ["Jan", "Feb", "Mar"], ["it's", '{"x"}\\']]))
    values = st.decimals(draw(st.sampled_from([1, -40])), 300, places=draw(st.integers(0, 3)))
    unit = draw(st.sampled_from(["", "$", "%", "kg", "°C"]))
    series = tuple(
        Series(name, tuple(Reading(label, draw(values)) for label in labels), unit, draw(st.booleans()))
        for name in names
    )
    kind = draw(st.sampled_from(["table", "bar", "heatmap"]))
    return Figure(kind, series, title=draw(st.text(max_size=6)), complete=draw(st.booleans()))


@settings(derandomize=True, deadline=None, max_examples=180)
@given(figures(), st.integers(0, 4), st.sampled_from(["en", "zh"]))
def test_programs_give_the_answer_from_exactly_their_facts(drawn, depth, language):
    printed = {(s.name, r.label): r.value for s in drawn.series for r in s.readings}
    for c in islice(compose(drawn, seed="property", depth=depth, language=language), 6):
        scope = run_plainly(c.program)
        assert str(scope["answer"]) == str(run_program(c.program).value) == c.answer
        assert ast.unparse(ast.parse(c.program).body[-1]) == "answer"
        assert c.depth == depth and len(c.operator.split("+")) == max(depth, 1)
        assert depth or [str(Decimal(c.answer).normalize())] == [str(f.value.normalize()) for f in c.facts]
        assert all(printed[fact.series, fact.row] == fact.value for fact in c.facts)
        assert all(fact.label.startswith(fact.row) and fact.label.endswith(fact.series) for fact in c.facts)
        held = [v for x in scope["data"].values() for v in (x.values() if isinstance(x, dict) else [x])]
        assert sorted(held) == sorted(fact.value for fact in c.facts)
        assert c.answer.lstrip("-") in c.reasoning
        if c.answer_type == "number":
            assert re.fullmatch(r"-?\d+(\.\d+)?", c.answer)
            assert abs(Decimal(c.answer)) not in (0, 1)
            assert c.answer not in re.findall(r"\d+(?:\.\d+)?", c.question)


def answer_by_reading(question, values):
    """Answers from the words and the values alone, sharing no code with the algebra.

    It knows the wordings for a chart of one unnamed series, and rewrites the question into numbers.
    """
    small = {"two": 2, "three": 3, "four": 4}
    number = r"(<[-\d/]+>|-?[\d.]+\d|\d)"
    groups = {"all": values}

    def value(text):
        return Fraction(text.strip("<>"))

    def ordered(group, word):
        return sorted(group, key=group.get, reverse=word in ("highest", "largest", "greatest"))

    def register(labels):
        groups[name := f"g{len(groups)}"] = {label: groups["all"][label] for label in labels}
        return f"[{name}]"

    def beyond(m):
        above = m[2] in ("above", "greater than")
        return register(k for k, v in groups[m[1]].items() if (v > value(m[3])) == above)

    def over(compute):
        return lambda m: f"<{compute(list(groups[m[1]].values()))}>"

    def ranked(m):
        return ordered(groups[m["g"]], m["end"])[{None: 0, "second-": 1, "third-": 2}[m["place"]]]

    place = r"(?P<place>second-|third-)?(?P<end>\w+est)"
    rewrites = [
        (r"all the bars( shown)?|(?<=Select )every bar|the bars(?= whose)", lambda m: "[all]"),
        (r"From \[(\w+)\], select those", lambda m: f"Select [{m[1]}]"),
        (r"Of these bars, keep only those", lambda m: f"Select {names['the selected bars']}"),
        (rf"\[(\w+)\] whose value is (above|below|greater than|less than) {number}", beyond),
        (
            r"the (two|three|four) bars (?:with the|whose value is) (\w+est)(?: values)?",
            lambda m: register(ordered(groups["all"], m[2])[: small[m[1]]]),
        ),
        (r"the value for ([A-H])\b", lambda m: f"<{groups['all'][m[1]]}>"),
        (r"the (?:total value|combined value|sum of the values) for \[(\w+)\]", over(sum)),
        (
            r"the (?:mean value for|average value across|mean of the values for) \[(\w+)\]",
            over(statistics.mean),
        ),
        (r"the median (?:value|of the values) for \[(\w+)\]", over(statistics.median)),
        (
            r"the (?:range \(.*\) of the values for|gap .* value among) \[(\w+)\]",
            over(lambda v: max(v) - min(v)),
        ),
        (rf"the {place} value among \[(?P<g>\w+)\]", lambda m: f"<{groups[m['g']][ranked(m)]}>"),
        (rf"(?:Which of \[(?P<g>\w+)\] has) the {place} value", lambda m: f"Label {ranked(m)}"),
    ]
    endings = [
        ("(?:What is|Find|Calculate|Work out|Then find|Next, work out|First find) #", lambda a: a),
        ("By how much does # exceed #|How much greater is # than #", lambda a, b: a - b),
        ("By how much is # less than #|How far does # fall short of a target of #", lambda a, b: b - a),
        ("By how much would # have to rise to reach #", lambda a, b: b - a),
        ("What is the absolute difference between # and #", lambda a, b: abs(a - b)),
        ("What is the sum of # and #|What do you get if you add # to #", lambda a, b: a + b),
        ("What is # divided by #|What is the ratio of # to #, as a single number", lambda a, b: a / b),
        ("How many times as large as # is #", lambda a, b: b / a),
        ("What is # as a percentage of #", lambda a, b: 100 * a / b),
        ("What percentage of # is #", lambda a, b: 100 * b / a),
        ("If # is #% above a target, what is the target", lambda a, p: a / (1 + p / 100)),
        ("If # is #% below a target, what is the target", lambda a, p: a / (1 - p / 100)),
        ("If # is #% of a target, what is the target", lambda a, p: a / (p / 100)),
        ("How much would have to be moved from # to # to make the two equal", lambda a, b: (a - b) / 2),
        ("If # is greater than #, give #; otherwise give #", lambda a, b, c, d: c if a > b else d),
    ]
    names, results, digits = {}, [], None
    for sentence in re.split(r"[.?](?: |$)", question)[:-1]:
        for name, meaning in names.items():
            sentence = re.sub(rf"\b{name}\b", meaning, sentence)
        for pattern, rewrite in rewrites * 2:
            sentence = re.sub(pattern, rewrite, sentence)
        if m := re.fullmatch(r"Select (\[\w+\])", sentence):
            names["the bars you kept" if "the selected bars" in names else "the selected bars"] = m[1]
        elif m := re.fullmatch(r"Let (\w) be (<.*>)", sentence):
            names[m[1]] = m[2]
        elif m := re.fullmatch(r"Label (\w)", sentence):
            return m[1]
        elif m := re.search(r"(one|two|three) decimal place|nearest whole number", sentence):
            digits = {"one": 1, None: 0, **small}[m[1]]
        elif not re.fullmatch(r"(Look at|Use|Study) the bar chart", sentence):
            matches = ((re.fullmatch(p.replace("#", number), sentence), compute) for p, compute in endings)
            m, compute = next((pair for pair in matches if pair[0]), (None, None))
            if not m:
                return None
            results.append(compute(*(value(text) for text in m.groups() if text)))
            names["this result"] = f"<{results[-1]}>"
            names["the second result" if len(results) > 1 else "the first result"] = f"<{results[-1]}>"
    exact = Decimal(results[-1].numerator) / results[-1].denominator
    return f"{exact if digits is None else exact.quantize(Decimal(10) ** -digits, ROUND_HALF_UP):f}"


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(-20, 400), min_size=6, max_size=8, unique=True))
def test_the_words_alone_lead_to_the_same_answer(numbers):
    values = dict(zip("ABCDEFGH", map(Fraction, numbers), strict=False))
    composed = sample(figure("bar", "|".join(values), {"": " ".join(map(str, numbers))}), 20, depths=range(5))
    read = [(c, answer_by_reading(c.question, values)) for c in composed]
    assert [(c.question, c.answer, answer) for c, answer in read if answer not in (None, c.answer)] == []
    assert sum(answer is not None for _, answer in read) > len(read) / 4


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("name", FIGURES)
def test_streams_are_varied_and_distinct(name, language):
    composed = sample(FIGURES[name], 20, language)
    assert len({c.question for c in composed}) == len(composed) == 60
    assert len({c.operator for c in composed}) >= 15
    for c in composed:
        assert not re.search(r"None|\{[a-w]+\}|  |\.\.", c.question + c.reasoning)


def test_every_family_is_used():
    assert {family for c in sample(FIGURES["quarters"]) for family in c.operator.split("+")} == FAMILIES


def test_the_seed_alone_decides_the_stream():
    def first(seed):
        return list(islice(compose(FIGURES["shop"], seed=seed, depth=3), 10))

    assert first("a") == first("a") != first("b")


def test_a_small_figure_runs_out():
    composed = list(compose(figure("bar", "A|B|C", {"": "12 30 21"}), seed="s", depth=2))
    assert len({c.signature for c in composed}) == len(composed) > 10


@pytest.mark.parametrize(
    "drawn",
    [
        Figure("table", ()),
        figure("bar", "A", {"": "5"}),
        figure("bar", "A|a|A", {"": "5 6 7"}),
        figure("bar", "A|B|C", {"": "NaN 1e40 1e-9"}),
        figure("table", "Ann|Bo|Cy", {"Year": "1990 1985 2001", "Student ID": "14 93 27"}),
        figure("table", "Weight (kg)|Height (cm)|Age", {"Value": "70 180 31"}),
        figure("heatmap", "A|B|C", {"A": "9 1 2", "B": "3 8 4", "C": "5 6 7"}),
        figure("bar", "|".join(map(str, range(6000))), {"": "1 " * 6000}),
    ],
)
def test_figures_with_nothing_sound_to_ask_give_no_question(drawn):
    assert sample(drawn, depths=range(5)) == []


@pytest.mark.parametrize("wrong", [{"depth": -1}, {"depth": 5}, {"language": "fr"}])
def test_wrong_arguments_are_refused_at_once(wrong):
    with pytest.raises(ValueError, match="must be"):
        compose(FIGURES["shop"], **{"seed": "s", "depth": 2} | wrong)


def test_an_incomplete_series_is_asked_about_by_name():
    for c in sample(FIGURES["partial"]):
        assert c.answer_type == "number"
        assert all(fact.row in c.question for fact in c.facts)
        assert "all the" not in c.question


def test_the_series_of_an_incomplete_figure_are_named():
    for c in sample(replace(FIGURES["quarters"], complete=False)):
        assert all(fact.series in c.question for fact in c.facts)
        assert "all the quarters" not in c.question


def test_totals_are_left_out_wherever_rows_or_series_go_unnamed():
    for c in sample(FIGURES["quarters"]):
        if any(fact.row not in c.question or fact.series not in c.question for fact in c.facts):
            assert "“Total”" in c.question


def test_a_total_row_that_was_read_as_data_is_still_left_out():
    composed = sample(figure("table", "Ann|Bo|Cy|Di|Total", {"Sales": "12 30 21 44 107"}))
    assert composed
    assert all(fact.row != "Total" for c in composed for fact in c.facts)


@pytest.mark.parametrize(
    "drawn",
    [
        FIGURES["weather"],
        figure("bar", "A|B|C|D|E", {"": "7 3 9 4 12"}, units="%"),
        figure("table", "A|B|C|D|E", {"Urban": "7 3 9 4 12"}, title="Unemployment rate"),
        figure("table", "A|B|C", {"Speed 1": "7 3 9", "Speed 2": "8 5 14", "Speed 3": "2 11 6"}),
        figure("bar", "2019|2020|2021|2022", {"": "70 73 79 84"}, measure="Population"),
    ],
)
def test_quantities_that_do_not_add_are_never_summed(drawn):
    composed = sample(drawn)
    assert composed
    assert not any(re.search(r"^(totals?|combined|moved)\d* =", c.program, re.MULTILINE) for c in composed)


def test_unlike_columns_meet_only_in_a_ratio_or_a_selection():
    for c in sample(FIGURES["shop"]):
        assert not re.search(r"^(totals|means|differences|changes) =", c.program, re.MULTILINE)
        assert "change" not in c.question.replace("nothing else changes", "")


def test_units_and_rounding_are_stated():
    composed = sample(FIGURES["pie"])
    differences = [c for c in composed if c.operator.endswith("change")]
    assert differences
    assert all(c.unit == "percentage points" and c.unit in c.question for c in differences)
    for c in composed:
        unrounded = run_plainly(re.sub(r"\.quantize\(.*", "", c.program))["answer"]
        if c.answer_type == "number" and abs(unrounded - Decimal(c.answer)) > Decimal("1e-20"):
            assert re.search("decimal place|nearest whole number", c.question)


def test_both_languages_have_every_wording():
    def fields(wordings):
        return {name for wording in wordings for _, name, _, _ in Formatter().parse(wording) if name}

    assert english.PHRASES.keys() <= chinese.PHRASES.keys()
    operands = {"a", "b", "c", "d", "sum", "entries", "bound", "group", "percent", "target", "names"}
    for key in english.PHRASES.keys() - {"each_change", "each_growth"}:
        assert fields(english.PHRASES[key]) & operands == fields(chinese.PHRASES[key]) & operands, key
