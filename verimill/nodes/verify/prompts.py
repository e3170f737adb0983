"""What `verify` says to its models, and the forms that they fill in."""

from typing import Literal

from pydantic import Field

from verimill.models.structured import Form
from verimill.tools.views import Region


class Observation(Form):
    what: str = Field(min_length=1, description="the thing, by its printed name where it has one")
    value: str = Field(min_length=1, description="what it shows, briefly")
    printed: bool = Field(description="true only if this value is written there as text, not inferred")
    region: Region = Field(description="the nearest")


class Solution(Form):
    observations: list[Observation] = Field(max_length=100)
    reasoning: str = Field(
        min_length=1, description="the worked solution, complete by itself, in the question's language"
    )
    answer: str = Field(description="the final answer alone, exact unless the question asks for rounding")


SOLVE = (
    "Solve this problem from the image.\n\n{question}",
    "A colleague needs the right answer to the question below. Study the image before you think about "
    "it, and do not take the first reading that comes to mind for granted.\n\n{question}",
    "{question}\n\nWork backwards: decide which quantities would settle this, find each one in the image, "
    "then compute.",
)
ABSTAIN = "NO_ANSWER"  # Not "cannot be determined", which may be one of the options.
SOLVE_RULES = (
    "Under observations, list every value or relation that you read from the image and rely on, one an "
    "entry; nothing that you computed or took from the question. If you cannot make out the image, or the "
    f"question has no single answer, then whatever form it asks for, answer: {ABSTAIN}"
)
ANSWER_BY_LETTER = "Answer with the option's letter."
ANSWER_BY_TEXT = "Answer with the option's text, copied exactly."

BRIEFLY = (
    "{question}\nGive a very brief answer.",
    "Look at the image closely. {question}\nGive a very brief answer.",
    "Question: {question}\nGive a very brief answer.",
)
BY_LETTER = (
    "{question}\n{options}\nReply with the letter of the right option only.",
    "Look at the image. {question}\nOptions:\n{options}\nWhich option is right? Give just its letter.",
    "Question: {question}\n{options}\nAnswer directly with the letter of the correct option.",
)


class Guess(Form):
    reasoning: str = Field(description="brief")
    answer: str = Field(description="the final answer alone")


BLIND = (
    "The image for this question was lost. Solve it from its text and from what you know, and guess if "
    "anything makes one answer likelier than the rest. Only if nothing does, give `unknown` as the answer."
    "\n\n{question}"
)
BLIND_BRIEFLY = "{question}\nAnswer using a single word or number."


class Refutation(Form):
    check: str = Field(description="your own reading and working, and any fault you found")
    observations_hold: bool = Field(description="you see in the image all that the solver says it saw")
    assertions: str = Field(description="Python")
    verdict: Literal["stands", "wrong", "ill-posed"]


REFUTE = """\
Your job is to prove a proposed answer wrong. First solve the question yourself, from the image.

Question: {question}

Instruments, which can err:
{instruments}

Now compare. The solver may have misread the image or slipped in a step.
Proposed answer: {answer}
The solver saw: {observations}
Its reasoning: {reasoning}
{again}
The verdict is `stands` only if your own work gives the same answer. It is `ill-posed` if the question is \
ambiguous, or you cannot find in the image what it needs.

In assertions, put what you read into variables, derive your result from them in code, and assert that the \
variable `answer` equals it. `answer` is already set, to {value}; do not assign it. {hint} Any other answer \
must fail, and comparing `answer` with a literal proves nothing. You may import `math`, and nothing else."""
HINT_OPTION = "Map each letter to its option's value, and look `answer` up."
HINT_NUMBER = "Allow 1e-6, or the rounding that the question asks for."
HINT_TEXT = "Select or build a string in that form from your variables."
AFTER_KEEP = "\nAn earlier objection was: {objections}\nA referee overruled it: {ruling}\nJudge afresh.\n"
AFTER_VOID = "\nYour last assertions tested nothing: {problem}. Write better ones.\n"


class Transcript(Form):
    numbers: list[str] = Field(max_length=500)


TRANSCRIBE = "List every number that is written in the image, exactly as written. Estimate nothing."


class Decision(Form):
    reasoning: str = Field(description="weigh each objection against the image")
    action: Literal["keep", "revise", "reject"]
    answer: str = Field(
        description="if you revise, the right answer alone, or its option's letter; otherwise empty"
    )


DECIDE = """\
You referee a dispute about this image.

Question: {question}

Proposed answer: {answer}
Its reasoning: {reasoning}

Objections:
{objections}

Objections can be mistaken too. Keep the answer if none is sound. Revise it if the image clearly gives \
another. Reject if the question is ambiguous, or you cannot tell."""


class Value(Form):
    number: int
    value: str = Field(
        description="the number alone; `unreadable` if it, or a name spelt just so, is not there"
    )


class Values(Form):
    values: list[Value]


READ_VALUES = (
    "Read these values from the {kind}, exactly as it shows them.\n{items}",
    "Someone is copying this {kind} into a spreadsheet. Give the value that it shows for each entry.\n{items}",
)
READ_VALUE = "What is the value of {row}?\nGive a very brief answer."
READ_BAR = "What is the {series} of {row}?\nGive a very brief answer."
READ_NAME = "Which name has the value {value}?\nGive a very brief answer."
READ_ONLY_BAR = "What is the value of the largest bar?\nGive a very brief answer."
READ_ONLY_NUMBER = "What is the number on the right?\nGive a very brief answer."

POLICY = "{question}\nThink it through, then give the final answer on a last line that starts with `Answer:`."
