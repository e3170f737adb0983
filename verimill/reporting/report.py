"""`report.html`: one page that opens offline."""

from itertools import islice
from typing import Any

from jinja2 import Environment, PackageLoader

from verimill.memory.store import Store

ROWS_SHOWN = 30


def render_report(store: Store, summary: dict[str, Any]) -> str:
    template = Environment(loader=PackageLoader("verimill.reporting"), autoescape=True).get_template(
        "report.html"
    )
    return template.render(summary=summary, rows=list(islice(store.rows(accepted=True), ROWS_SHOWN)))
