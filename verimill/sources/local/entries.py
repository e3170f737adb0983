"""One image of a corpus, with what its record or its sidecar files say about it."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from verimill.errors import Rejection
from verimill.reading.columns import apply_columns, credit_of, field_name, value_of
from verimill.sources.source import Hit
from verimill.tools.digests import digest

MAX_SIDECAR_BYTES = 16 * 2**20
MAX_WORDS = 10_000  # Characters of one entry that can be searched.
MAX_TITLE = 200
SIDECARS = (".json", ".txt")
TITLES = ("title", "caption", "description", "alt", "alt_text", "text", "prompt")
TAGS = (
    "captions",
    "tags",
    "tag",
    "keywords",
    "labels",
    "label",
    "category",
    "categories",
    "topic",
    "subtopic",
)

AUTHORS = ("credit", "author", "creator", "artist", "photographer")

Record = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    name: str
    """Its path below the corpus, or its URL."""
    place: dict[str, Any] = field(default_factory=dict)
    """How to get its bytes: a `url`, or a `file` and perhaps where in it: `offset` and `length`, or `cell`."""
    version: Any = None
    record: Record | Rejection = field(default_factory=dict)
    id: str = ""
    data: bytes | None = None
    """Its bytes, where they cannot be found again without reading the table from its start."""

    def hit(self) -> Hit:
        record = self._fields
        hit = {
            "id": self.id or self.name,
            "title": (_first(record, TITLES) or self.name)[:MAX_TITLE],
            "source": without_credentials(text_of(record.get("url"))) or self.name,
            "licence": None,
            "attribution": _first(record, AUTHORS) or None,
            **credit_of(record),
            **self.place,
        }
        if record.get("origin") == "generated":  # An earlier run's rows, or its export.
            hit["origin"] = "generated"
        if isinstance(self.record, Rejection):
            hit["problem"] = [self.record.reason, self.record.detail]
        # A licence that is added, or a record that is repaired, changes what `fetch` does.
        return hit | {"version": digest(self.place, str(self.version), hit["licence"], hit.get("problem"))}

    def words(self) -> str:
        """All that a search looks at."""
        path, record = self.name.partition("://")[2] or self.name, self._fields
        texts = [
            path.rpartition(".")[0] or path,
            *(text_of(record[key]) for key in TITLES + TAGS if key in record),
        ]
        return " ".join(dict.fromkeys(filter(None, texts)))[:MAX_WORDS]

    @property
    def embedded(self) -> bool:
        return self.data is not None or "cell" in self.place

    @property
    def _fields(self) -> Record:
        return {} if isinstance(self.record, Rejection) else self.record


def text_of(value: Any) -> str:
    """Text, a number, or a list of them or of tags with a `name`, on one line."""
    if isinstance(value, list):
        items = (item.get("name") if isinstance(item, dict) else item for item in value)
        return ", ".join(text_of(item) for item in items if isinstance(item, str | int))
    return " ".join(str(value).split()) if isinstance(value, str | int | float) else ""


def _first(record: Record, names: tuple[str, ...]) -> str:
    return next((text for name in names if name in record and (text := text_of(record[name]))), "")


def id_of(record: Record | Rejection) -> str:
    return "" if isinstance(record, Rejection) else text_of(value_of(record, "id"))


def without_credentials(url: str) -> str:
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)


def locate(name: str) -> dict[str, Any]:
    """The place of a file that has this name from the corpus's folder. `path_of` undoes it."""
    return {"file": quote(os.fsencode(name))}


def path_of(hit: Hit, root: Path) -> Path:
    return root / os.fsdecode(unquote_to_bytes(hit["file"]))


def described(
    name: str, sidecar: Callable[[str], bytes | None], columns: Mapping[str, str]
) -> Record | Rejection:
    """What an image's sidecars say. `sidecar(suffix)` gives up to `MAX_SIDECAR_BYTES` of one, or None."""
    try:
        fields, text = (sidecar(suffix) for suffix in SIDECARS)
        value = json.loads(fields or b"{}")
        json.dumps(value, ensure_ascii=False).encode()  # Half a surrogate pair cannot be stored.
    except OSError as error:
        return Rejection("bad_record", f"A sidecar file of {name} cannot be read: {error.strerror}.")
    except ValueError, RecursionError:
        limit = MAX_SIDECAR_BYTES >> 20
        return Rejection("bad_record", f"The .json beside {name} is not JSON of at most {limit} MB.")
    record = {field_name(key): item for key, item in value.items()} if isinstance(value, dict) else {}
    apply_columns(record, {name: column for name, column in columns.items() if column in record})
    if text:
        caption = text.decode("utf-8-sig", "replace")[:MAX_WORDS]
        record["captions"] = [text_of(record.get("captions")), caption]
        record["caption"] = record.get("caption") or caption
    return record
