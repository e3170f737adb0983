"""JSON schemas, reduced to the subset that OpenAI's strict mode takes."""

from typing import Any

KEPT = frozenset(
    {"type", "enum", "description", "pattern", "minItems", "maxItems", "multipleOf"}
    | {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
)


class _Inexpressible(Exception):
    pass


def strict_subset(schema: dict[str, Any]) -> dict[str, Any] | None:
    """`schema` with every property required and no other allowed; None if the subset cannot express it.

    Keywords outside the subset are dropped, so replies must still be validated against the original.
    """
    try:
        return _reduce(schema) if schema.get("type") == "object" else None
    except _Inexpressible:
        return None


def _reduce(node: Any) -> dict[str, Any]:
    if not isinstance(node, dict) or "allOf" in node:
        raise _Inexpressible
    if "$ref" in node:
        return {"$ref": node["$ref"]}
    reduced = {name: value for name, value in node.items() if name in KEPT}
    if "const" in node:
        reduced["enum"] = [node["const"]]
    if branches := node.get("anyOf") or node.get("oneOf"):
        reduced["anyOf"] = [_reduce(branch) for branch in branches]
    if not reduced.keys() & {"type", "enum", "anyOf"}:
        raise _Inexpressible
    for name in ("properties", "$defs", "definitions"):
        if name in node:
            reduced[name] = {key: _reduce(child) for key, child in node[name].items()}
    types = node["type"] if isinstance(node.get("type"), list) else [node.get("type")]
    if "object" in types:
        if "properties" not in node:
            raise _Inexpressible
        reduced |= {"required": list(node["properties"]), "additionalProperties": False}
    if "array" in types:
        reduced["items"] = _reduce(
            {"anyOf": node["prefixItems"]} if "prefixItems" in node else node.get("items")
        )
    return reduced
