"""The back end for OpenAI-compatible servers."""

from verimill.models.served.backend import ServedBackend
from verimill.models.served.requests import Capabilities

__all__ = ["Capabilities", "ServedBackend"]
