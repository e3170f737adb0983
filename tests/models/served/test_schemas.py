import copy
from typing import Any, Literal

import pytest
from pydantic import BaseModel, Field

from verimill.models.served.schemas import strict_subset


class Step(BaseModel):
    default: str = Field("", max_length=9)
    kind: Literal["sum"]


class Plan(BaseModel):
    first: Step = Field(description="A sibling of $ref.")
    steps: list[Step] = Field(max_length=3)
    score: float | None = None


def test_the_strict_subset_closes_every_object_and_drops_other_keywords():
    schema = Plan.model_json_schema()
    original, step = copy.deepcopy(schema), {"$ref": "#/$defs/Step"}
    strict = strict_subset(schema)
    assert strict["properties"] == {
        "first": step,
        "steps": {"type": "array", "items": step, "maxItems": 3},
        "score": {"anyOf": [{"type": "number"}, {"type": "null"}]},
    }
    assert strict["$defs"]["Step"] == {
        "type": "object",
        "properties": {"default": {"type": "string"}, "kind": {"type": "string", "enum": ["sum"]}},
        "required": ["default", "kind"],
        "additionalProperties": False,
    }
    assert strict["required"] == ["first", "steps", "score"]
    assert strict_subset(strict) == strict
    assert schema == original


@pytest.mark.parametrize("kind", [dict[str, int], Any, list])
def test_open_shapes_have_no_strict_form(kind):
    class Open(BaseModel):
        value: kind

    assert strict_subset(Open.model_json_schema()) is None
