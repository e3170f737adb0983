"""Reads an export's training split back, so that an evaluation can refuse it and score what was held out."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from verimill.errors import UsageError
from verimill.exporting.parquet import GROUP_ROWS
from verimill.exporting.splits import TRAIN

Trained = tuple[dict[str, bytes], list[str]]
"""A row's images by their names and, for a curated image, its text and its caption."""


def trained_rows(export: Path) -> Iterator[Trained]:
    try:
        yield from _rows(export)
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise UsageError(f"The export {export} is damaged: {error}. Export it again.") from error


def _rows(export: Path) -> Iterator[Trained]:
    if (table := export / f"{TRAIN}.parquet").is_file():
        with pq.ParquetFile(table) as file:
            for batch in file.iter_batches(GROUP_ROWS, columns=["images"]):
                for row in batch.to_pylist():
                    yield {image["path"]: image["bytes"] for image in row["images"]}, []
    elif (table := export / f"{TRAIN}.jsonl").is_file():
        for row in _lines(table):
            yield {name: (export / name).read_bytes() for name in row["images"]}, []
    elif (table := export / TRAIN / "metadata.jsonl").is_file():
        for row in _lines(table):
            name = row["file_name"]
            yield {name: table.with_name(name).read_bytes()}, [row["ocr_text"], row["text"]]
    else:
        raise UsageError(f"{export} has no training split that can be read. Name its run instead.")


def _lines(table: Path) -> Iterator[dict[str, Any]]:
    with table.open("rb") as lines:
        yield from map(orjson.loads, lines)
