"""One Parquet file a split, with the images inside it."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from verimill.exporting.examples import Example, Examples

GROUP_BYTES = 32 * 2**20
GROUP_ROWS = 100  # `datasets` reads a whole file in batches as long as its first group.

# This tells `datasets` to decode the column. Every version of it reads the plain list.
_FEATURES = {"huggingface": orjson.dumps({"info": {"features": {"images": [{"_type": "Image"}]}}})}
_IMAGES = pa.list_(pa.struct({"bytes": pa.binary(), "path": pa.string()}))
_OFFSETS = 1024  # Room for what Parquet itself adds to a row.

Record = dict[str, Any]


def write_splits[Kind: Example](
    examples: Examples[Kind], record: Callable[[Kind], Record], folder: Path
) -> dict[str, str]:
    """Returns each split's file. `record` gives every column but `images`, and holds no null."""
    with ExitStack() as stack:
        files: dict[str, _File] = {}
        for split, example in examples:
            columns = record(example)
            if split not in files:
                files[split] = stack.enter_context(closing(_File(folder / f"{split}.parquet", columns)))
            files[split].add(columns, example.images)
    return {split: f"{split}.parquet" for split in sorted(files)}


class _File:
    def __init__(self, path: Path, sample: Record) -> None:
        types = {name: _type_of(value) for name, value in sample.items()}
        self._schema = pa.schema(types | {"images": _IMAGES}, _FEATURES)
        # With room for its dictionary, a group stores an image once however many rows show it.
        self._writer = pq.ParquetWriter(
            path, self._schema, dictionary_pagesize_limit=GROUP_BYTES, write_statistics=False
        )
        self._rows: list[Record] = []
        self._bytes = 0

    def add(self, columns: Record, images: list[Path]) -> None:
        files = [(path.read_bytes(), path.name) for path in images]
        size = _OFFSETS + len(orjson.dumps(columns)) + sum(len(data) for data, _ in files)
        if self._bytes + size > GROUP_BYTES or len(self._rows) == GROUP_ROWS:
            self._flush()
        self._rows.append(columns | {"images": [{"bytes": data, "path": name} for data, name in files]})
        self._bytes += size

    def _flush(self) -> None:
        rows, self._rows, self._bytes = self._rows, [], 0
        if rows:
            self._writer.write_table(pa.Table.from_pylist(rows, self._schema))

    def close(self) -> None:
        with self._writer:
            self._flush()


def _type_of(value: Any) -> Any:
    """Unlike Arrow's own guess, this gives an empty list, such as a row's `choices`, the type of a full one."""
    if isinstance(value, dict):
        return pa.struct({name: _type_of(item) for name, item in value.items()})
    if isinstance(value, list):
        return pa.list_(_type_of(value[0] if value else ""))
    return pa.scalar(value).type
