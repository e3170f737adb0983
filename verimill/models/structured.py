"""Asking for JSON in words, and reading it back. Servers may ignore a schema, so the client checks."""

import json
import re
from functools import cache
from typing import Any

import orjson
from pydantic import BaseModel, ConfigDict, ValidationError


class Form(BaseModel):
    """Base of the replies that a model fills in."""

    model_config = ConfigDict(
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        json_schema_extra={"additionalProperties": False},
    )


MAX_OBJECTS = 20  # Opening braces that are tried as the start of the reply's object.

# LaTeX commands that JSON would read as a tab or a new line and some letters. A following `=`, `.` or
# `[` is more likely a line of code that starts with a variable of that name.
_LATEX = (
    r"(?:times|text[a-z]*|theta|tanh?|tau|to|top|triangle[a-z]*|tfrac|tilde|therefore|tbinom"
    r"|neq?|nu|not|notin|neg|nabla|nmid|nleq?|ngeq?|nparallel|ncong|nsubseteq)(?![A-Za-z])(?!\w*\s*=[^=]|[.\[])"
    r"|(?:theta|tau|times)(?![A-Za-z])|r[a-z]"
)
_ESCAPE = re.compile(rf'\\(?:(?!{_LATEX})(["\\/nrt]|u[0-9a-fA-F]{{4}}))?')
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")


@cache
def schema_of(form: type[Form]) -> tuple[dict[str, Any], str]:
    """A form's JSON schema, and the sentence that asks for it."""
    schema = form.model_json_schema()
    return schema, f"Reply with one JSON object and nothing else:\n{_sketch(schema, schema.get('$defs', {}))}"


def _sketch(schema: dict[str, Any], definitions: dict[str, Any]) -> str:
    if "$ref" in schema:
        return _sketch(definitions[schema["$ref"].rsplit("/", 1)[1]], definitions)
    if "properties" in schema:
        fields = (f'"{name}": {_sketch(field, definitions)}' for name, field in schema["properties"].items())
        return "{" + ", ".join(fields) + "}"
    if "items" in schema:
        return f"[{_sketch(schema['items'], definitions)}, ...]"
    kind = " | ".join(json.dumps(value) for value in schema.get("enum", ())) or schema["type"]
    return f"<{kind}: {schema['description']}>" if "description" in schema else f"<{kind}>"


def read_form[F: Form](text: str, form: type[F]) -> F:
    """The one object in `text` that fits the form. Raises `ValueError` if there is none, or several."""
    text = text.replace("\f", "\\f").replace("\b", "\\b")
    text = _ESCAPE.sub(lambda escape: escape[0] if escape[1] else "\\\\", text)
    decoder = json.JSONDecoder(strict=False, parse_float=str)
    found: list[F] = []
    problem, start = "it holds no JSON object", text.find("{")
    for _ in range(MAX_OBJECTS):
        if start < 0:
            break
        end = start + 1
        try:
            value, end = decoder.raw_decode(text, start)
            found.append(form.model_validate_json(orjson.dumps(_printable(value))))
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        except ValueError, TypeError, RecursionError:
            pass
        start = text.find("{", end)
    if not found:
        raise ValueError(problem)
    if any(other != found[0] for other in found):
        raise ValueError("it holds several different JSON objects")
    return found[0]


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_printable(item) for item in value]
    if isinstance(value, str):
        return _CONTROL.sub("", value.replace("\f", "\\f").replace("\b", "\\b"))
    return value
