"""A page's formulas: their values, their numbers and their references."""

import re
from collections.abc import Sequence

from engine.markup.math import Formulas, split_values
from engine.markup.placeholders import FORMULA, without_reserved
from engine.markup.spans import Span
from engine.render.model import Target
from engine.render.page import Fragment, Page
from engine.render.references import References

_ONLY_A_REFERENCE = re.compile(r"\s*\\(eq)?ref\{([^{}]+)\}\s*")
_NUMBER = re.compile(r"[-+]?[\d,.]+%?")


class PageFormulas:
    def __init__(self, page: Page, references: References) -> None:
        self._page, self._references = page, references
        self._written: set[Span] = set()
        self._line = 0
        self._formulas = Formulas(
            page.course.config.macros,
            anchor=lambda name: page.id(page.anchor(f"equation {name.replace(':', ' ')}")),
            reference=self._reference,
        )

    def write(self, span: Span, values: Sequence[str] = ()) -> Fragment:
        """`values` holds the placeholders of each `\\val`."""
        page, self._line = self._page, span.line
        self._written.add(span)
        if alone := _ONLY_A_REFERENCE.fullmatch(span.text):
            return Fragment(*[self._reference(alone[2], bool(alone[1]))] * 2)
        placed = [page.place(value, is_html=True) for value in values]
        latex, markup = span.text, [value.html for value in placed]
        if page.anonymous and all(_NUMBER.fullmatch(value.text) for value in placed):
            # Just as if the number had been typed, like those of the other choices.
            latex, markup = with_values(latex, [v.text.replace("%", r"\%") for v in placed]), []
        try:
            display = span.kind == "display_math"
            typeset = self._formulas.typeset(latex, display=display, values=markup)
        except ValueError as error:
            page.fault(span.line, str(error))
            return Fragment("", "")
        for name, number, anchor in typeset.labels:
            self._references.add(
                name, Target(f"Equation ({number})", without_reserved(anchor), number)
            )
        text = with_values(span.text, [value.text for value in placed])
        return Fragment(typeset.html, f"{FORMULA}{text}{FORMULA}" if typeset.html else "")

    def check_unwritten(self, spans: Sequence[Span]) -> None:
        """A formula in a branch not taken would fail on the day that the numbers change."""
        for span in spans:
            if "math" in span.kind and span not in self._written:
                try:
                    values = ["0"] * (len(split_values(span.text)) // 2)
                    self._formulas.typeset(span.text, display=span.kind != "math", values=values)
                except ValueError as error:
                    self._page.fault(span.line, str(error))

    def _reference(self, name: str, bracketed: bool) -> str:
        return self._references.to(name, self._line, "({number})" if bracketed else "{number}")


def with_values(latex: str, texts: Sequence[str]) -> str:
    parts = list(split_values(latex))
    parts[1::2] = texts or parts[1::2]
    return "".join(parts)
