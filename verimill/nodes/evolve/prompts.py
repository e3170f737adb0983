"""What `evolve` says to its models, and the forms that they fill in."""

from typing import Literal

from pydantic import Field

from verimill.models.structured import Form
from verimill.nodes.evolve.operators import Family

NO_SEED = "(none: any question that is answered by reading one thing off the image)"


class Route(Form):
    family: Family
    answer_type: Literal["number", "expression", "choice", "text"] = Field(description="of this question")
    tools: list[Literal["ocr", "pixels", "crop", "python"]]
    evidence: str = Field(description="in a few sentences, the legible values and relations a solver can use")


ROUTE = """\
Classify this image and its question, so that harder questions can be written about it. Name the tools \
that would help to check an answer: ocr reads text, pixels measures bars and regions, crop enlarges a \
detail, and python calculates.

Question: {question}"""


class Written(Form):
    question: str
    working: str = Field(description="how it is solved, briefly")
    answer: str = Field(description="the final answer alone")


class Rewrites(Form):
    questions: list[Written]


REWRITE = """\
Write {count} new questions about this image, each clearly harder than the seed and unlike the others.

Seed: {question}
Family: {family}. What the image offers: {evidence}

Use one method for each, in this order:
{operators}

Every question must:
- stand alone, in {language}, repeating any condition of the seed that it needs and the image lacks;
- need the image: state no measurement that can be read from it, even if the seed's text does;
- use only what is printed, lies on a tick or grid line, or can be deduced; assume nothing more of the image;
- have one short answer (a number, an expression or a name), with unit and rounding stated where they matter;
- ask for one thing, offer no options, and not be answerable by yes or no."""


class Judgement(Form):
    number: int
    note: str = Field(description="one sentence on its weakest point")
    grounded: bool = Field(
        description="all that it needs is stated in it, or can be read exactly in the image"
    )
    consistent: bool = Field(description="it contradicts nothing shown, and has exactly one answer")
    harder: bool = Field(
        description="it takes more reasoning than the seed, not only more words or longer sums"
    )
    new: bool = Field(description="it is not the seed or an earlier question in other words")
    same_language: bool = Field(description="as the seed, if there is one")


class Judgements(Form):
    judgements: list[Judgement]


JUDGE = """\
These questions were written about the image, to be harder than a seed. Judge each one strictly. A stated \
supposition ("if this were…") is no contradiction.

Seed: {question}

{candidates}"""
