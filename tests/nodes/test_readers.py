import asyncio
from decimal import Decimal
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from verimill.nodes.verify.readers import other_spelling
from verimill.tools.figures.figure import Figure, Reading, Series


@pytest.mark.parametrize(
    ("label", "said", "doubted"),
    [("T", "IT.", True), ("A", "AI", True), ("T", "T.", False), ("T", "Tea", False), ("Jun", "June", False)],
)
def test_a_short_name_that_ocr_may_have_read_without_a_letter_is_doubted(label, said, doubted):
    readings = tuple(Reading(name, Decimal(4), channels=("ocr",)) for name in (label, "Legal"))
    solver = SimpleNamespace(text=AsyncMock(return_value=SimpleNamespace(value=said, call="c")))
    bench = SimpleNamespace(eyes=SimpleNamespace(view=AsyncMock()))
    doubt = asyncio.run(other_spelling(bench, solver, None, Figure("bar", (Series("", readings),)), label))
    assert doubt == ({"said": said, "call": "c"} if doubted else None)
