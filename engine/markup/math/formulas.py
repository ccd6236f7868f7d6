"""The formulas of one lesson."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from engine.markup.math.numbering import Label
from engine.markup.math.tokens import VALUE, join, tokenize


class Typeset(NamedTuple):
    html: str
    labels: tuple[Label, ...]


class Formulas:
    def __init__(
        self,
        macros: Mapping[str, str],
        *,
        anchor: Callable[[str], str],
        reference: Callable[[str, bool], str],
    ) -> None:
        self._macros = {name.removeprefix("\\"): body for name, body in macros.items()}

    def typeset(self, latex: str, *, display: bool, values: Sequence[str] = ()) -> Typeset:
        from math_core import LatexError, LatexToMathML

        if len(latex) > 10_000 or latex.count("{") > 500:
            raise ValueError("this formula is too long. Close it where it should end, or split it.")
        tokens = tokenize(latex.replace("\N{NO-BREAK SPACE}", " "), values)
        source = join(r"{\text{lpvalue}}" if t.startswith(VALUE) else t for t in tokens)
        try:
            markup = LatexToMathML(
                fancy_error=False, allow_unreliable_rendering=True, macros=self._macros
            ).convert_with_local_state(source, displaystyle=display)
        except LatexError as error:
            raise ValueError(f"bad LaTeX in this formula: {error} Mend it.") from None
        for value in values:
            markup = markup.replace("<mtext>lpvalue</mtext>", f"<mn>{value}</mn>", 1)
        return Typeset(f'<span class="formula">{markup}</span>' if display else markup, ())
