"""What comes out of `evolve`, and what its steps hand each other. Its input is `verify`'s."""

from typing import Annotated, NotRequired, TypedDict

from verimill.nodes.records import Record, gather
from verimill.nodes.verify.state import Seed, Task, Work


class Parent(TypedDict):
    """A question to be made harder: the seed, or one that the last round accepted."""

    id: str
    question: str
    program: Record | None


class Candidate(TypedDict):
    task: Task
    parent: Parent
    operator: str
    draft: str
    """The answer that its writer or its program gives. No solver sees it."""
    signature: str
    """Equal for questions that ask the same."""
    call: NotRequired[str]
    checks: NotRequired[Record]


class Verdicts(TypedDict):
    verdicts: Annotated[list[Record], gather]


class Verifying(Work, Verdicts):
    pass


class Evolved(TypedDict):
    accepted: Annotated[list[Record], gather]
    rejected: Annotated[list[Record], gather]


class State(Seed, Evolved, Verdicts):
    seed: Task
    route: Record
    """The family, answer type, tools and sketch of the evidence."""
    operators: list[str]
    round: int
    parents: list[Parent]
    rewritten: list[Candidate]
    composed: list[Candidate]
    candidates: list[Candidate]
    asked: list[str]
    """The signatures of all candidates so far."""
