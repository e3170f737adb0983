"""The programmatic channel: code that must hold for the answer, and fail for wrong ones."""

import asyncio

from verimill.nodes.verify import prompts
from verimill.nodes.verify.claim import Claim, Finding
from verimill.nodes.verify.state import Record
from verimill.nodes.verify.tasks import LETTERS, OPPOSITES
from verimill.tools.answers import as_number
from verimill.tools.answers.magnitude import as_float
from verimill.tools.sandbox import Answer, check_assertions, run_program


def as_variable(claim: Claim) -> tuple[Answer, list[Answer], str]:
    """The value that `answer` has in the sandbox, wrong values to compare, and advice on testing it."""
    if claim.options:
        others: list[Answer] = [letter for letter in LETTERS[: len(claim.options)] if letter != claim.answer]
        return claim.answer, others, prompts.HINT_OPTION
    if (exact := as_number(claim.answer)) is not None and exact.denominator == 1:
        return int(exact), [int(exact) - 1, int(exact) + 1], prompts.HINT_NUMBER
    if (value := as_float(claim.answer)) is not None:
        decimals = len(repr(value).partition(".")[2])
        step = max(2 * 10.0**-decimals, abs(value) / 50)
        return value, [value - step, value + step], prompts.HINT_NUMBER
    if opposite := OPPOSITES.get(claim.answer.lower()):
        return claim.answer.lower(), [opposite], prompts.HINT_TEXT
    return claim.answer, ["something else"], prompts.HINT_TEXT


async def test_assertions(claim: Claim, code: str) -> Finding:
    value, wrong, _ = as_variable(claim)
    checked = await asyncio.to_thread(check_assertions, code, value, wrong)
    if checked.status == "void":
        return Finding("void", checked.detail)
    return Finding("supports" if checked.status == "passed" else "refutes", checked.detail)


async def test_program(program: Record) -> Finding:
    """The program is run apart from the code that wrote it, and must give the same answer."""
    outcome = await asyncio.to_thread(run_program, program["source"])
    same = outcome.error is None and str(outcome.value) == program["answer"]
    return Finding("supports" if same else "refutes", f"the program gives {outcome.error or outcome.value}")
