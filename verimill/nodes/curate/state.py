"""What goes into `curate`, what comes out, and what its agents hand each other. All of it is plain JSON."""

from typing import Annotated, Any, NotRequired, TypedDict

from langgraph.channels import EphemeralValue
from pydantic import Field

from verimill.nodes.records import Record

SOURCE = "A folder or file of images, `commons`, `openverse` or `searxng:URL`."
TARGET = "Search and generate until this many images are accepted. Without it, check every image of a folder."
TOPICS = "A file of topics, in place of the built-in list."


class Request(TypedDict):
    # Ephemeral, so that a thread's next request does not inherit this one's target.
    source: Annotated[str, Field(description=SOURCE), EphemeralValue]
    target: NotRequired[Annotated[int | None, Field(description=TARGET), EphemeralValue]]
    topics: NotRequired[Annotated[str | None, Field(description=TOPICS), EphemeralValue]]
    limit: NotRequired[Annotated[int | None, Field(description="The most images to check."), EphemeralValue]]


class Goal(TypedDict):
    key: str
    """Names this invocation's `Collection`."""
    source: str
    topics: str | None
    target: int | None
    limit: int | None


class Query(TypedDict):
    text: str
    topic: str | None
    subtopic: str | None
    origin: str
    """`topics`, `planner`, `library`, `measured` or `critic`."""
    round: int
    """The round whose Critic added it; 0 for the first plan."""
    status: str
    """`open`, `spent` (it has no more results), `retired` (by the Critic) or `rolled_back`."""
    tried: float
    accepted: float
    """Like `tried`, a count in which earlier rounds weigh less."""
    cursor: Any
    more: bool
    """The source may have a further page."""
    waiting: list[Record]
    """Hits that it has found, and that no round has verified yet."""


class Policy(TypedDict):
    queries: list[Query]
    avoid: list[str]
    """Hits with one of these words in their title come last."""
    advice: list[str]
    """For the Generator's prompts."""
    barred: list[str]
    """Advice that was rolled back, and is not taken again."""


class Outcome(TypedDict):
    """What became of one candidate."""

    query: str | None
    title: str
    wanted: Record | None
    cell: list[str] | None
    """Its topic and subtopic, if it was accepted."""
    reason: str | None
    scores: dict[str, float]


class Curated(TypedDict):
    accepted: list[Record]
    rejected: list[Record]
    rounds: list[Record]
    coverage: Record
    ended: str | None


class State(Request, Curated):
    goal: Goal
    policy: Policy
    listing: Query
    """Walks a local corpus from end to end: all there is without a target, and the last resort with one."""
    experience: Record
    words: dict[str, list[int]]
    """For each word of the candidates' titles: how many were tried, and how many accepted."""
    drawn: dict[str, Record]
    """For each cell that the Generator has worked on: its `tries`, `misses` in a row and `faults`."""
    candidates: list[Record]
    retrieved: list[Outcome]
    generated: list[Outcome]
    review: Record
    """This round's signal, feedback and change of policy."""
