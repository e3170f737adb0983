"""`report.html`: one page that opens offline, with its pictures inside it."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import orjson
from jinja2 import Environment, PackageLoader

from verimill.errors import Rejection
from verimill.memory.store import Row, Store
from verimill.reporting.reasons import explain
from verimill.tools.pictures import Picture

ACCEPTED_SHOWN = 24
REJECTED_SHOWN = 2  # For each reason.
THUMBNAIL = 480


def render_report(store: Store, summary: dict[str, Any], audit: str | None) -> str:
    @cache
    def thumbnail(name: str) -> str:
        return _thumbnail(store.folder / name)

    environment = Environment(loader=PackageLoader("verimill.reporting"), autoescape=True)
    return environment.get_template("report.html").render(
        summary=summary,
        audit=audit,
        accepted=_spread(store, None, summary["accepted"], ACCEPTED_SHOWN),
        rejected={
            reason: _spread(store, reason, n, REJECTED_SHOWN) for reason, n in summary["reasons"].items()
        },
        explain=explain,
        thumbnail=thumbnail,
    )


def _spread(store: Store, reason: str | None, count: int, shown: int) -> Iterable[Row]:
    """Rows at even steps through the run, so that the page does not show its first inputs alone."""
    query = """select data from rows where rowid in (
        select number from (
            select number, row_number() over (order by position, ordinal) - 1 as n from verdicts where reason is ?
        ) where n % ? = 0 limit ?)"""
    return [
        orjson.loads(data) for (data,) in store.db.execute(query, [reason, max(1, count // shown), shown])
    ]


def _thumbnail(path: Path) -> str:
    try:
        return Picture.of(Picture.open(path).fit(THUMBNAIL).image, jpeg=True).data_url
    except Rejection:
        return ""
