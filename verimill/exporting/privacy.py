"""Keeps this machine's paths out of files that may be published."""

import re
from typing import Any

_FOLDERS = re.compile(r"""(?<![^\s'"`(=])(?:~|\.{1,2}|[A-Za-z]:)?[/\\](?:[^\s'"`/\\]+[/\\])+(?=[\w.])""")
_ABSOLUTE = re.compile(r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\]")


def model_name(name: str) -> str:
    """A model that was loaded from a folder is known by that folder's own name."""
    return re.split(r"[/\\]", name.rstrip("/\\"))[-1] if _ABSOLUTE.match(name) else name


def without_paths(value: Any, key: str = "") -> Any:
    """Evidence or settings. Paths get into them as models' names, and in tools' and servers' messages."""
    if isinstance(value, dict):
        return {name: without_paths(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [without_paths(item, key) for item in value]
    if isinstance(value, str) and (key == "model" or key.endswith(".name")):
        return model_name(value)
    if isinstance(value, str) and key == "detail":
        # LaTeX, such as `\frac{a}\times`, is no path.
        return _FOLDERS.sub(lambda found: found[0] if found[0][0] == "\\" else "", value)
    return value
