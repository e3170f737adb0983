"""The programmatic channel: code that must hold for the answer, and fail for wrong ones."""

import asyncio
import re
from collections.abc import Iterator

from verimill.nodes.records import Record
from verimill.nodes.verify import prompts
from verimill.nodes.verify.claim import Claim, Finding
from verimill.nodes.verify.tasks import LETTERS
from verimill.tools.answers import as_number, same_answer
from verimill.tools.answers.magnitude import as_float
from verimill.tools.sandbox import MAX_CODE_CHARS, Answer, check_assertions, run_program

MAX_RIVALS = 25
OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}


def as_variable(claim: Claim) -> tuple[Answer, str]:
    """The value that `answer` has in the sandbox, and advice on testing it."""
    if claim.options:
        return claim.answer, prompts.HINT_OPTION
    if (exact := as_number(claim.answer)) is not None and exact.denominator == 1:
        return int(exact), prompts.HINT_NUMBER
    if (value := as_float(claim.answer)) is not None:
        return value, prompts.HINT_NUMBER
    return claim.answer.lower() if claim.answer.lower() in OPPOSITES else claim.answer, prompts.HINT_TEXT


def wrong_values(claim: Claim, value: Answer, code: str) -> list[Answer]:
    """Near misses, which assertions that really fix the answer must refuse."""
    if claim.options:
        return [letter for letter in LETTERS[: len(claim.options)] if letter != value]
    if isinstance(value, int):
        return [value - 1, value + 1, value + 2, 10 * value or 10]
    if isinstance(value, float):
        step = max(2 * 10.0 ** -len(repr(value).partition(".")[2]), abs(value) / 50)
        return [value - step, value + step, 10 * value or 10.0]
    return [OPPOSITES[value]] if value in OPPOSITES else [*_rivals(value, code)] or ["something else"]


def _rivals(value: str, code: str) -> Iterator[str]:
    """The other names in each of the code's lists or dicts that holds this one."""
    for collection in re.findall(r"[\[{(]([^\[\]{}()]*)", code[:MAX_CODE_CHARS]):
        pattern = r"""(["'])([^"']*)\1\s*:""" if ":" in collection else r"""(["'])([^"']*)\1"""
        names = [name for _, name in re.findall(pattern, collection)]
        if value.casefold() in map(str.casefold, names):
            yield from [name for name in names if not same_answer(name, value)]


async def check_claim(claim: Claim, code: str) -> Finding:
    value, _ = as_variable(claim)
    wrong = wrong_values(claim, value, code)[:MAX_RIVALS]
    checked = await asyncio.to_thread(check_assertions, code, value, wrong)
    if checked.status == "void":
        return Finding("void", checked.detail)
    return Finding("supports" if checked.status == "passed" else "refutes", checked.detail)


async def check_program(program: Record) -> Finding:
    """The program is run apart from the code that wrote it, and must give the same answer."""
    outcome = await asyncio.to_thread(run_program, program["source"])
    same = outcome.error is None and str(outcome.value) == program["answer"]
    return Finding("supports" if same else "refutes", f"the program gives {outcome.error or outcome.value}")
