"""What goes into `caption`, what comes out, and what its steps hand each other. All of it is plain JSON."""

from typing import Annotated, Literal, NotRequired, TypedDict

from langgraph.channels import EphemeralValue
from pydantic import Field

from verimill.nodes.records import Record, gather
from verimill.settings.principles import Rubric


class View(TypedDict):
    """Some frames of a clip."""

    frames: list[str]
    times: list[float]


class Footage(View):
    spare: View
    """Other frames, on which captions are scored again."""
    moves: list[str]
    """What the camera does from frame to frame."""
    cuts: int


class Claim(TypedDict):
    text: str
    support: float
    passed: bool


class Finding(TypedDict):
    """What the judge makes of one sentence."""

    claims: list[Claim]
    serves: list[dict[str, float]]
    """For each claim, the probability that it serves each principle."""
    worth: float
    """What one of its words can count."""


class Verdict(TypedDict):
    score: float
    claims: list[Claim]
    principles: dict[str, float]
    """How far each is met, from 0 to 1."""
    padding: list[str]
    """Sentences that add nothing."""
    suggestion: str


class Wording(TypedDict):
    """A prompt, and how it came about."""

    action: Literal["generate", "refine", "reflect", "trim"]
    guidance: str
    """The part of the prompt that would suit any clip."""
    notes: str
    """What is added about this clip alone."""
    reasoning: str


class Draft(Wording):
    step: int
    prompt: str
    caption: str
    call: str


class Attempt(Draft, Verdict):
    pass


class Video(TypedDict):
    # Ephemeral, so that a thread's next clip does not inherit this one's id or dimensions.
    video: Annotated[str, Field(description="The path of a video file."), EphemeralValue]
    dimensions: NotRequired[
        Annotated[list[str] | None, Field(description="What to describe. By default all."), EphemeralValue]
    ]
    id: NotRequired[Annotated[str | None, Field(description="Any name for this clip."), EphemeralValue]]


class Task(TypedDict):
    """One dimension of one clip."""

    id: str
    video: str
    footage: Footage
    dimension: str
    rubric: Record
    opening: str
    """The guidance that did best on earlier clips, or else the task's prompt."""


class Rows(TypedDict):
    rows: Annotated[list[Record], gather]


class Loop(Rows, total=False):
    task: Task
    wording: Wording
    draft: Draft
    trajectory: list[Attempt]
    findings: dict[str, Finding]
    """By sentence."""
    rejection: Record | None


class Captions(TypedDict):
    accepted: list[Record]
    rejected: list[Record]


class State(Video, Captions, Rows):
    tasks: list[Task]


def rubric_of(task: Task) -> Rubric:
    return Rubric.model_validate(task["rubric"])


def written(trajectory: list[Attempt]) -> list[Attempt]:
    """The captions as the captioner wrote them, one for each prompt."""
    return [attempt for attempt in trajectory if attempt["action"] != "trim"]
