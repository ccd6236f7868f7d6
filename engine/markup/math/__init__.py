"""LaTeX to MathML, with a lesson's macros, equation numbers and computed values."""

from engine.markup.math.environments import ENVIRONMENTS
from engine.markup.math.formulas import Formulas, Typeset
from engine.markup.math.macros import macro_problem
from engine.markup.math.numbering import Label
from engine.markup.math.tokens import split_values

__all__ = ["ENVIRONMENTS", "Formulas", "Label", "Typeset", "macro_problem", "split_values"]
