"""Turning a run into files that a trainer loads."""

from verimill.exporting.api import export

__all__ = ["export"]
