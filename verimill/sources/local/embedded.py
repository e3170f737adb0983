"""Images that are stored inside Parquet files."""

import threading
from collections import deque
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any

from verimill.reading.columns import field_name

BATCH = 32
KEPT = 8  # Batches. Fetches come nearly in order, so few of them start a row group again.


class Cells:
    """Reads single cells without holding a row group, which can be a whole file."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._column: tuple[Path, str] | None = None
        self._kept: deque[tuple[range, Any]] = deque(maxlen=KEPT)
        self._batches: Generator[tuple[range, Any]] | None = None
        self._ahead = range(0)

    def read(self, path: Path, column: str, row: int) -> Any:
        """`column` is a field name, and `row` counts from 0. Raises `OSError`, `ValueError` or `LookupError`."""
        with self._lock:
            if self._column != (path, column):
                self.close()
                self._column = path, column
            try:
                while not (found := [cells[row - rows.start] for rows, cells in self._kept if row in rows]):
                    if self._batches is None or row not in self._ahead:
                        self._batches = self._group(path, column, row)
                    self._kept.append(next(self._batches))
            except Exception:
                self.close()
                raise
            return found[0].as_py()

    def close(self) -> None:
        self._batches = None
        self._kept.clear()

    def _group(self, path: Path, column: str, row: int) -> Generator[tuple[range, Any]]:
        from pyarrow import parquet

        with closing(parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False)) as file:
            start, column = 0, {field_name(name): name for name in file.schema_arrow.names}[column]
            for group in range(file.num_row_groups):
                end = start + file.metadata.row_group(group).num_rows
                if row < end:
                    for batch in file.iter_batches(BATCH, [group], [column], use_threads=False):
                        rows = range(start, start := start + len(batch))
                        self._ahead = range(start, end)
                        yield rows, batch.column(0)
                start = end
        raise LookupError("it has no such row")
