"""What goes into `verify`, what comes out, and what its steps hand each other. All of it is plain JSON."""

from typing import Annotated, Any, Literal, NotRequired

from langgraph.channels import EphemeralValue
from pydantic import Field
from typing_extensions import TypedDict

Record = dict[str, Any]


class Task(TypedDict):
    """One question. The given answer is kept apart, where no prompt is built from it."""

    id: str | None
    images: list[str]
    question: str
    choices: list[str] | None
    stem: str
    options: list[str]
    """`choices`, or else the options written inside the question."""
    program: Record | None
    """Where a program gives the answer: its `source`, `answer`, `reasoning` and `facts`."""


class Seed(TypedDict):
    # Ephemeral, so that a thread's next question does not inherit this one's options or answer.
    images: Annotated[list[str], Field(description="Paths of the image files."), EphemeralValue]
    question: NotRequired[Annotated[str, Field(description="A question about them."), EphemeralValue]]
    choices: NotRequired[Annotated[list[str] | None, Field(description="Options, if any."), EphemeralValue]]
    answer: NotRequired[Annotated[str | None, Field(description="An answer to audit."), EphemeralValue]]
    id: NotRequired[Annotated[str | None, Field(description="Any name for this row."), EphemeralValue]]


class Verdict(Seed):
    accepted: bool
    reason: str | None
    detail: str | None
    answer_text: str | None
    reasoning: str | None
    evidence: Record
    given_answer: str | None
    label: Literal["confirmed", "contradicted"] | None
    pass_rate: float | None


class Work(TypedDict, total=False):
    task: Task
    given: str | None
    claim: Record | None
    """The `answer` under test, with its `reasoning` and `observations`."""
    trace: Record
    """The evidence so far."""
    rejection: Record | None
    next: str
    """Set by a step that knows more about where to go than the state shows."""


class State(Verdict, Work):
    pass
