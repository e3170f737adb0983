"""Finding the row that a line of a file names, also after a spreadsheet has rewritten its id."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from verimill.auditing.tables import Line
from verimill.errors import UsageError

IDS_SHOWN = 5


class Ids:
    def __init__(self, known: Iterable[str]) -> None:
        self.known = set(known)
        self._by_value: dict[Decimal | None, list[str]] = defaultdict(list)
        for name in self.known:
            self._by_value[_value(name)].append(name)

    def find(self, written: str, line: Line, where: str) -> str | None:
        """The run's id for the one on this line. Only a table can have turned `007` into `7`."""
        for name in (written, written.removeprefix("'")):
            if name in self.known:
                return name
        value = _value(written)
        alike = sorted(self._by_value.get(value, ())) if line.delimiter and value is not None else []
        if len(alike) > 1:
            raise UsageError(f"{where}: the id {written} could be {listed(alike)}. Keep the ids as text.")
        return alike[0] if alike else None


def _value(name: str) -> Decimal | None:
    return Decimal(name) if re.fullmatch(r"[0-9]{1,30}(?:\.0+)?", name) else None


def listed(names: Sequence[str]) -> str:
    rest = f" and {len(names) - IDS_SHOWN:,} more" if len(names) > IDS_SHOWN else ""
    return ", ".join(repr(name[:60]) for name in names[:IDS_SHOWN]) + rest
