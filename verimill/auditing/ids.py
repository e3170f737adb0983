"""Finding the row that a line of a file names, also after a spreadsheet has rewritten its id."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from verimill.auditing.tables import Line
from verimill.errors import UsageError

IDS_SHOWN = 5


class Ids:
    def __init__(self, known: Iterable[str]) -> None:
        self._known = set(known)
        self._alike: dict[str, list[str]] = defaultdict(list)
        for name in self._known:
            self._alike[_loosely(name)].append(name)

    def find(self, written: str, line: Line, where: str) -> str | None:
        """The run's id for the one on this line. Only a table can have turned `007` into `7`."""
        for name in (written, written.removeprefix("'")):
            if name in self._known:
                return name
        alike = sorted(self._alike.get(_loosely(written), ()))
        if len(alike) > 1 and line.delimiter:
            raise UsageError(f"{where}: the id {written} could be {listed(alike)}. Keep the ids as text.")
        return next((name for name in alike if line.delimiter or not name.isascii()), None)


def _loosely(name: str) -> str:
    """The same for either encoding of an accent, and for any spelling of a whole number."""
    number = re.fullmatch(r"([0-9]{1,30})(?:\.0+)?", name)
    return str(int(number[1])) if number else normalize("NFC", name)


def listed(names: Sequence[str]) -> str:
    rest = f" and {len(names) - IDS_SHOWN:,} more" if len(names) > IDS_SHOWN else ""
    return ", ".join(repr(name[:60]) for name in names[:IDS_SHOWN]) + rest
