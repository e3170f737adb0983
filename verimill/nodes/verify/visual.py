"""The visual channels: is what the solver says it saw really in the image? Each may return no finding."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from verimill.models.model import Model
from verimill.nodes.bench import Bench
from verimill.nodes.records import Record
from verimill.nodes.verify import prompts
from verimill.nodes.verify.claim import Claim, Finding
from verimill.nodes.verify.consensus import agree
from verimill.nodes.verify.measure import as_answer, measure
from verimill.nodes.verify.solvers import solve_blind
from verimill.nodes.verify.state import Task
from verimill.tools.answers import answers_match
from verimill.tools.eyes import Sight
from verimill.tools.figures.figure import KINDS
from verimill.tools.views import enlarged

TEXT_CHARS = 1200
FIGURE_CHARS = 900
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d*\.\d+|\d+")


def report(sights: Sequence[Sight]) -> str:
    """What the instruments found, for the refuter to read."""
    lines = []
    for sight in sights:
        lines.append("Text by OCR: " + (" | ".join(sight.text)[: TEXT_CHARS // len(sights)] or "none"))
        if figure := sight.figure:
            listed = (
                f"{series.name}: " * bool(series.name)
                + ", ".join(f"{r.label} = {r.value}" for r in series.readings)
                for series in figure.series
            )
            lines.append(f"Measured in the {KINDS[figure.kind]}: " + "; ".join(listed)[:FIGURE_CHARS])
        elif len(sights) == 1:
            lines.append(f"Pixels: {sight.regions}")
    return "\n".join(lines)


def _magnitudes(texts: Iterable[str]) -> set[Decimal]:
    return {Decimal(found.replace(",", "")) for text in texts for found in _NUMBER.findall(text)}


async def printed_values(
    bench: Bench, refuter: Model, claim: Claim, sights: Sequence[Sight]
) -> Finding | None:
    """Each number said to be printed is found by OCR or else, in an enlarged crop, by a reader who is not
    told what to look for."""
    cited = [(seen, _magnitudes([seen["value"]])) for seen in claim.observations if seen["printed"]]
    numbers = set().union(*(values for _, values in cited))
    found = {abs(n) for sight in sights for n in sight.numbers} | _magnitudes(
        t for s in sights for t in s.text
    )
    # Solvers count the question's own numbers as printed. They are no evidence either way.
    numbers -= _magnitudes([claim.question]) - found
    if not numbers:
        return None
    regions = tuple(sorted({seen["region"] for seen, values in cited if values & numbers - found}))
    if not regions:
        return Finding("supports", f"OCR finds all {len(numbers)} printed numbers that the solver used")
    crops = [await bench.eyes.view(enlarged, picture, regions) for picture in claim.pictures]
    read = await refuter.structured(prompts.Transcript, prompts.TRANSCRIBE, crops)
    if missing := numbers - found - _magnitudes(read.value.numbers):
        listed = ", ".join(map(str, sorted(missing)))
        return Finding("refutes", f"neither OCR nor a close look finds {listed} printed there", read.call)
    return Finding(
        "supports", "OCR and a close look find all the printed numbers that the solver used", read.call
    )


async def measured_answer(bench: Bench, task: Task, claim: Claim) -> Finding | None:
    program = await measure(bench, task)
    if program is None:
        return None
    result = program["answer"]
    same = agree(task, as_answer(task, result), claim.answer) or answers_match(result, claim.answer_text)
    return Finding("supports" if same else "refutes", f"measuring the figure gives {result}")


async def image_removed(bench: Bench, solver: Model, task: Task, claim: Claim, probability: float) -> Finding:
    """A small model's answer counts as seen only if the image made it more likely."""
    blind = await solve_blind(bench, solver, task, claim.answer)
    without = blind["probability"]
    seen = probability - without >= bench.settings.verify.min_gain
    detail = f"its probability is {probability:.2f} with the image and {without:.2f} without"
    return Finding("supports" if seen else "void", detail, blind["call"])


def measured_facts(program: Record, facts: list[Record]) -> Finding:
    """The program's numbers are those that OCR or pixels give."""
    for used, read in zip(program["facts"], facts, strict=True):
        if used["value"] != read["value"] or not read["instruments"]:
            return Finding("refutes", f"{used['label']} measures {read['value']}, not {used['value']}")
    instruments = " and ".join(sorted({name for fact in facts for name in fact["instruments"]}))
    return Finding("supports", f"all {len(facts)} facts were read by {instruments}")


async def users_findings(bench: Bench, claim: Claim) -> list[Finding | None]:
    """A channel that raises makes the input fail, so that nothing passes unchecked."""
    findings = []
    for channel in bench.channels:
        found = await asyncio.to_thread(channel, claim)
        found = await found if asyncio.iscoroutine(found) else found
        if not isinstance(found, Finding | None):
            raise TypeError(f"A channel returns a Finding or None, but {channel!r} returned {found!r}.")
        findings.append(found)
    return findings
