"""The formulas of one lesson."""

import copy
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from engine.markup.math import library
from engine.markup.math.macros import Macros
from engine.markup.math.numbering import Label, Numbering
from engine.markup.math.tokens import LONGEST, tokenize
from engine.markup.math.translation import TRANSLATED, Translation
from engine.markup.math.tree import is_blank, parse

_MOST_GROUPS = 500


class Typeset(NamedTuple):
    html: str
    labels: tuple[Label, ...]


class Formulas:
    """Takes a lesson's formulas in page order, since numbers and macros run through them.

    `anchor(label)` gives an id that is safe in an attribute. `reference(label, bracketed)` gives
    what stands for an `\\eqref` (bracketed) or a `\\ref`; it goes into the HTML as it is.
    """

    def __init__(
        self,
        macros: Mapping[str, str],
        *,
        anchor: Callable[[str], str],
        reference: Callable[[str, bool], str],
        next_number: Callable[[], object] | None = None,
    ) -> None:
        self._macros = Macros(macros)
        self._numbering = Numbering(anchor, next_number or itertools.count(1).__next__)
        self._reference = reference

    def branch(self) -> "Formulas":
        """One that starts with the same macros, and keeps its own to itself."""
        other = copy.copy(self)
        other._macros = self._macros.copy()
        return other

    def typeset(self, latex: str, *, display: bool, values: Sequence[str] = ()) -> Typeset:
        """`values` holds the HTML of each `\\val`. Raises ValueError with the next step."""
        if len(latex) > LONGEST or latex.count("{") > _MOST_GROUPS:
            raise ValueError("this formula is too long. Close it where it should end, or split it.")
        latex = latex.replace("\N{NO-BREAK SPACE}", " ")
        typed = tokenize(latex, values)
        tokens = self._macros.expand(typed)
        if is_blank(tokens):
            return Typeset("", ())
        labels: Sequence[Label] = ()
        if tokens is typed and not values and TRANSLATED.isdisjoint(tokens):
            markup = library.convert(latex, display=display)
        else:
            translation = Translation(self._numbering, self._reference)
            try:
                markup = translation.mathml(parse(tokens), display=display)
            except RecursionError:
                raise ValueError("this formula is nested too deeply. Split it.") from None
            labels = translation.labels
        html = f'<span class="formula">{markup}</span>' if display else markup
        return Typeset(html, tuple(labels))
