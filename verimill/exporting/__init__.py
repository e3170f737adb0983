"""Turning a run into files that a trainer loads."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verimill.exporting.api import export

__all__ = ["export"]


def __getattr__(name: str) -> Any:
    """On first use: evaluations and dry runs share the wording and the token counts, and need no Arrow."""
    if name != "export":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from verimill.exporting.api import export

    return export
