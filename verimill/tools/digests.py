"""Stable names for content."""

import hashlib
from typing import Any

import orjson


def digest(*parts: Any) -> str:
    """24 hex digits that depend on these JSON values alone."""
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:24]
