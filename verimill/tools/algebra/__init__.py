"""Questions about a figure, each with the program that answers it from the figure's numbers."""

from verimill.tools.algebra.asked.interpreter import interpret
from verimill.tools.algebra.composer import compose
from verimill.tools.algebra.composition import Composition
from verimill.tools.algebra.grid import Fact

__all__ = ["Composition", "Fact", "compose", "interpret"]
