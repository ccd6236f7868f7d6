"""The calls to math-core, which is imported when the first formula needs it."""

import functools
from typing import TYPE_CHECKING

from engine.markup.math.tokens import bad_latex

if TYPE_CHECKING:
    from math_core import LatexToMathML

# Chromium sets the combining arrow of `\vec`, which has no width, to the left of its letter.
_COMBINING_ARROW = '<mo stretchy="false">\u20d7</mo>'
_SMALL_ARROW = '<mo stretchy="false" mathsize="70%">→</mo>'


def convert(latex: str, *, display: bool = False) -> str:
    converter, failure = _converter()
    try:
        mathml = converter.convert_with_local_state(latex, displaystyle=display)
    except failure as error:
        raise bad_latex(str(error).lstrip("0123456789:. ").removesuffix(".")) from None
    return mathml.replace(_COMBINING_ARROW, _SMALL_ARROW)


def complaint(latex: str) -> str:
    """Why math-core refuses this, or "" if it doesn't."""
    try:
        convert(latex)
    except ValueError as error:
        return str(error)
    return ""


def is_built_in(command: str) -> bool:
    return "Unknown command" not in complaint(command)


@functools.lru_cache(maxsize=1024)
def argument_count(command: str) -> int:
    """math-core has no list of its commands, so we see how many arguments satisfy it."""
    return next((count for count in range(3) if not complaint(command + "{a}" * count)), 0)


@functools.cache
def _converter() -> tuple["LatexToMathML", type[Exception]]:
    from math_core import LatexError, LatexToMathML

    return LatexToMathML(fancy_error=False, allow_unreliable_rendering=True), LatexError
