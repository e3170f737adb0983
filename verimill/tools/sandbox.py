"""Runs model-written Python in pydantic-monty: no files, no network, no host functions, bounded work."""

import ast
import atexit
import re
import sys
import textwrap
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, Any, Literal

from verimill.tools.dataflow import Flow

if TYPE_CHECKING:
    from pydantic_monty import Monty

MAX_CODE_CHARS = 50_000
MAX_SECONDS = 1.0
MAX_MEMORY_BYTES = 32 * 2**20
MAX_RECURSION = 200
MAX_OUTPUT_CHARS = 100_000
MAX_WORKERS = 2
_STUCK_SECONDS = 30.0

Answer = int | float | str


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    error: str | None = None


@dataclass(frozen=True)
class Checked:
    status: Literal["passed", "failed", "void"]
    detail: str


_starting = threading.Lock()


@cache
def _pool() -> Monty:
    from pydantic_monty import Monty

    # Counting CPU time keeps a busy machine from changing a verdict; only Linux offers it.
    pool = Monty(
        max_processes=MAX_WORKERS,
        request_timeout=_STUCK_SECONDS,
        execution_clock="cpu" if sys.platform == "linux" else "wall",
    ).__enter__()
    atexit.register(pool.__exit__, None, None, None)
    return pool


def run_program(code: str, /, **inputs: Any) -> Outcome:
    """The value of the last expression of `code`, which sees `inputs` as variables; or why there is none."""
    from pydantic_monty import MontyError, MontyRuntimeError, MontySyntaxError

    if len(code) > MAX_CODE_CHARS:
        return Outcome(error=f"the code is longer than {MAX_CODE_CHARS:,} characters")
    try:
        value = _evaluate(code, inputs)
    except (MontyRuntimeError, MontySyntaxError) as error:
        return Outcome(error=error.display("type-msg")[:500])
    except (MontyError, UnicodeError) as error:
        return Outcome(error=f"{type(error).__name__}: {error}"[:500])
    if _too_large(value):
        return Outcome(error=f"the result is longer than {MAX_OUTPUT_CHARS:,} characters")
    return Outcome(value)


def _evaluate(code: str, inputs: dict[str, Any], retries: int = MAX_WORKERS) -> Any:
    """Workers that were killed from outside, by Ctrl-C or for lack of memory, say nothing about the code."""
    from pydantic_monty import CollectString, MontyCrashedError

    with _starting:
        pool = _pool()
    try:
        with pool.checkout(
            limits={
                "max_feed_duration_secs": MAX_SECONDS,
                "max_memory": MAX_MEMORY_BYTES,
                "max_recursion_depth": MAX_RECURSION,
            },
            os_policy={"sleep": "zero", "random_start": {"seed": 0}},
        ) as session:
            return session.feed_run(code, inputs=inputs, print_callback=CollectString(MAX_OUTPUT_CHARS))
    except MontyCrashedError as crash:
        if crash.timed_out or not retries:
            raise
    return _evaluate(code, inputs, retries - 1)


def _too_large(value: Any) -> bool:
    """Walks with a budget, since shared references let a small heap hold a value too large to print."""
    room, pending = MAX_OUTPUT_CHARS, [value]
    while pending and room >= 0:
        item = pending.pop()
        if isinstance(item, dict | list | tuple | set | frozenset):
            pending.extend(item.items() if isinstance(item, dict) else item)
        if isinstance(item, int):
            room -= item.bit_length() // 3
        else:
            room -= len(item) if hasattr(item, "__len__") else 0
    return room < 0


def check_assertions(code: str, answer: Answer, wrong: Sequence[Answer]) -> Checked:
    """Whether the assertions in `code` hold for `answer` and for none of the `wrong` values."""
    if len(code) > MAX_CODE_CHARS:
        return Checked("void", f"the code is longer than {MAX_CODE_CHARS:,} characters")
    try:
        program = _prepare(_unfenced(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as fault:
        return Checked("void", f"the code does not parse: {fault}")
    except _NoEvidence as reason:
        return Checked("void", str(reason))

    others = [value for value in wrong if value != answer]
    trials = _trials(program, [answer, *others])
    broken, error = next(trials)
    if unrelated := [claim for claim in broken if not claim.dependent]:
        return Checked("void", f"an assertion unrelated to the answer fails: {unrelated[0].text}")
    if broken:
        return Checked("failed", f"does not hold for {answer!r}: {broken[0].text}")
    if error:
        return Checked("void", f"the code stopped: {error}")

    if not others:
        return Checked("void", "there is no wrong value to try the assertions on")
    for value, (broken, error) in zip(others, trials, strict=True):
        if any(claim.dependent and not claim.restates for claim in broken):
            continue
        if broken:
            return Checked("void", f"only a bare literal rules out the wrong value {value!r}")
        if error:
            return Checked("void", f"the code stopped on the wrong value {value!r}: {error}")
        return Checked("void", f"the assertions also accept the wrong value {value!r}")
    return Checked("passed", f"the assertions hold for {answer!r} and fail for {others!r}")


class _NoEvidence(Exception):
    """The code cannot say anything about the answer, whatever it would do when run."""


@dataclass(frozen=True)
class _Claim:
    text: str
    dependent: bool
    restates: bool


@dataclass(frozen=True)
class _Program:
    """Code that notes each failing assertion and goes on, and what is known of each beforehand."""

    code: str
    claims: list[_Claim]
    stateless: bool
    """It can keep nothing outside its variables, as it could in `random` or a `decimal` context."""


def _unfenced(code: str) -> str:
    fenced = re.search(r"^[ \t]*```[^\n`]*\n(.*?)(?:```|\Z)", code, re.DOTALL | re.MULTILINE)
    return textwrap.dedent(fenced[1] if fenced else code)


_TRIALS = """
def trial(answer):
    broken, error = set(), None
    try:
        exec(code, {"__name__": "__main__", "answer": answer, "_broken": broken})
    except Exception as raised:
        error = repr(raised)[:500]
    return broken, error
[trial(answer) for answer in answers]
"""


def _trials(program: _Program, answers: list[Answer]) -> Iterator[tuple[list[_Claim], str | None]]:
    """For each answer, the claims that it breaks and the error that stopped the code.

    They share one run where that changes nothing: not if the code keeps state, or they pass a limit together.
    """

    def run(values: list[Answer]) -> Outcome:
        return run_program(_TRIALS, code=program.code, answers=values)

    shared = run(answers).value if program.stateless else None
    for place, answer in enumerate(answers):
        outcome = Outcome([shared[place]]) if shared else run([answer])
        [(broken, error)] = outcome.value or [((), outcome.error)]
        yield [claim for number, claim in enumerate(program.claims) if number in broken], error


def _prepare(code: str) -> _Program:
    tree = ast.parse(code)
    flow = Flow(tree, "answer")
    asserts = [node for node in flow.nodes if isinstance(node, ast.Assert)]
    if not asserts:
        raise _NoEvidence("the code has no assertion")
    if any(isinstance(node, ast.Return) and flow.at_top_level(node) for node in flow.nodes):
        raise SyntaxError("'return' outside function")  # The sandbox would take it for a clean end.
    if flow.overwritten:
        raise _NoEvidence("the code overwrites `answer`")
    if any(flow.catchable(node) for node in asserts):
        raise _NoEvidence("the code catches its own assertions")
    tests = [test for node in asserts for test in _conjuncts(node.test)]
    claims = [_Claim(ast.unparse(test)[:200], flow.reaches(test), flow.restates(test)) for test in tests]
    if not any(claim.dependent for claim in claims):
        raise _NoEvidence("no assertion touches `answer`")
    if all(claim.restates for claim in claims if claim.dependent):
        raise _NoEvidence("the code only restates the answer as a bare literal")
    numbers = count()
    for node in asserts:  # A list with items is true, so the assertion itself never stops the code.
        node.test = ast.List([_noting(test, next(numbers)) for test in _conjuncts(node.test)], ast.Load())
        node.msg = None
    _wrap_method_keys(flow.nodes)
    return _Program(ast.unparse(tree), claims, not any(map(_may_keep_state, flow.nodes)))


def _noting(test: ast.expr, number: int) -> ast.expr:
    """`test or _broken.add(number)`"""
    add = ast.Attribute(ast.Name("_broken", ast.Load()), "add", ast.Load())
    return ast.BoolOp(ast.Or(), [test, ast.Call(add, [ast.Constant(number)], [])])


def _may_keep_state(node: ast.AST) -> bool:
    if isinstance(node, ast.Import):
        return any(module.name != "math" for module in node.names)
    if isinstance(node, ast.ImportFrom):
        return node.module != "math"
    return isinstance(node, ast.Name) and node.id in ("eval", "exec", "id")


def _conjuncts(test: ast.expr) -> Iterator[ast.expr]:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        for part in test.values:
            yield from _conjuncts(part)
    else:
        yield test


def _wrap_method_keys(nodes: list[ast.AST]) -> None:
    """Monty has no bound methods, and models often write `max(sales, key=sales.get)`."""
    for node in nodes:
        match node:
            case ast.keyword("key", ast.Attribute() as method):
                node.value = ast.parse(f"lambda _item: {ast.unparse(method)}(_item)", mode="eval").body
