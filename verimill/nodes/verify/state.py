"""What goes into `verify`, what comes out, and what its steps hand each other. All of it is plain JSON."""

from typing import Annotated, Literal, NotRequired, TypedDict

from langgraph.channels import EphemeralValue
from pydantic import Field

from verimill.nodes.records import Record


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


IMAGES = Field(
    description="Paths of the image files, usually one. A relative path starts where the program was started.",
    examples=[["examples/charts/rainfall_bars.png"]],
)
ASKED = Field(
    description="A question about the images, with one short answer.",
    examples=["Which month has the highest rainfall?"],
)
EASY = Field(description="An easy question to make harder. Without one, questions come from the image alone.")
CHOICES = Field(description="For multiple choice: the options' texts, unless the question lists them.")
GIVEN = Field(description="An answer to check. No model sees it; `label` says whether it was confirmed.")
NAME = Field(description="Any name. The rows that come of this input carry it.")


class _Pictured(TypedDict):
    # Ephemeral, so that a thread's next question does not inherit this one's options or answer.
    images: Annotated[list[str], IMAGES, EphemeralValue]


class Seed(_Pictured):
    """An image to write hard questions about."""

    question: NotRequired[Annotated[str | None, EASY, EphemeralValue]]
    choices: NotRequired[Annotated[list[str] | None, CHOICES, EphemeralValue]]
    id: NotRequired[Annotated[str | None, NAME, EphemeralValue]]


class Question(_Pictured):
    """A question to answer, or an answer to check."""

    question: Annotated[str, ASKED, EphemeralValue]
    choices: NotRequired[Annotated[list[str] | None, CHOICES, EphemeralValue]]
    answer: NotRequired[Annotated[str | None, GIVEN, EphemeralValue]]
    id: NotRequired[Annotated[str | None, NAME, EphemeralValue]]


class Verdict(Question):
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
    revised: Annotated[bool, EphemeralValue]
    """Set for one step, when the decider sends the question back to the solvers."""


class State(Verdict, Work):
    pass
