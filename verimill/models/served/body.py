"""A request's JSON, as it is sent."""

from collections.abc import Iterator
from typing import Any

import orjson
from aiohttp.abc import AbstractStreamWriter
from aiohttp.payload import Payload

from verimill.tools.pictures import Picture

GAP = b"\0"  # JSON never holds this byte.


class Body(Payload):
    """A `Picture` in it is sent as its data URL, from the one encoding that all requests about it share."""

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields, content_type="application/json")
        self._pictures: list[Picture] = []
        self._texts = orjson.dumps(fields, default=self._leave_gap).split(GAP)

    def _leave_gap(self, picture: Picture) -> orjson.Fragment:
        self._pictures.append(picture)
        return orjson.Fragment(b'"data:image/%b;base64,%b"' % (picture.format.encode(), GAP))

    def _parts(self) -> Iterator[bytes]:
        for text, picture in zip(self._texts, self._pictures, strict=False):
            yield text
            yield picture.base64
        yield self._texts[-1]

    @property
    def size(self) -> int:
        return sum(map(len, self._parts()))

    async def write(self, writer: AbstractStreamWriter) -> None:
        await writer.write(b"".join(self._parts()))

    def decode(self, encoding: str = "utf-8", errors: str = "strict") -> str:
        return b"".join(self._parts()).decode(encoding, errors)
