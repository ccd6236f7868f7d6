"""A page's formulas: their values, their numbers and their references."""

import re
from collections.abc import Sequence
from html import unescape

from engine.markup.math import Formulas, split_values
from engine.markup.placeholders import FORMULA, without_reserved
from engine.markup.spans import Span
from engine.render.model import Target
from engine.render.page import Fragment, Page
from engine.render.references import References

_ONLY_A_REFERENCE = re.compile(r"\s*\\(eq)?ref\{([^{}]+)\}\s*")
_NUMBER = re.compile(r"[-+]?[\d,.]+%?")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_ELEMENT, _TAG = re.compile(r"<(\w+)"), re.compile(r"<[^<>]*>")
_ON_ONE_LINE = frozenset(("span", "math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "data"))
"""A formula of these elements alone reads rightly as plain text."""
_BINDS_BEFORE = re.compile(r"(?:-|(?<![\\a-zA-Z])[a-zA-Z]|[\d)])\s*$")


class PageFormulas:
    def __init__(self, page: Page, references: References) -> None:
        self._page, self._references = page, references
        self._written: set[Span] = set()
        self._line = 0
        self._in_answer: Formulas | None = None
        self._formulas = Formulas(
            page.course.config.macros,
            anchor=lambda name: page.id(page.anchor(f"equation {name.replace(':', ' ')}")),
            reference=self._reference,
            next_number=lambda: references.count("Equation"),
        )

    def write(self, span: Span, values: Sequence[str] = ()) -> Fragment:
        """`values` holds the placeholders of each `\\val`."""
        page, self._line = self._page, span.line
        self._written.add(span)
        if alone := _ONLY_A_REFERENCE.fullmatch(span.text):
            return Fragment(*[self._reference(alone[2], bool(alone[1]))] * 2)
        placed = [page.place(value, is_html=True) for value in values]
        latex, markup = _bracketed(span.text, placed), [value.html for value in placed]
        text = with_values(latex, [value.text for value in placed])
        if page.anonymous and all(_NUMBER.fullmatch(value.text) for value in placed):
            # Just as if the number had been typed, like those of the other choices.
            latex, markup = with_values(latex, [v.text.replace("%", r"\%") for v in placed]), []
        try:
            display = span.kind == "display_math"
            typeset = self._in_scope().typeset(latex, display=display, values=markup)
        except ValueError as error:
            page.fault(span.line, str(error))
            for name in _LABEL.findall(latex):  # Or each reference to it would be a fault too.
                self._references.add(name, Target("Equation", ""), may_repeat=True)
            return Fragment("", "")
        for name, number, anchor in typeset.labels:
            self._references.add(
                name, Target(f"Equation ({number})", without_reserved(anchor), number)
            )
        if _ON_ONE_LINE.issuperset(_ELEMENT.findall(typeset.html)):
            return Fragment(typeset.html, unescape(_TAG.sub("", typeset.html)))
        return Fragment(typeset.html, f"{FORMULA}{text}{FORMULA}")

    def check_unwritten(self, spans: Sequence[Span]) -> None:
        """A formula in a branch not taken would fail on the day that the numbers change."""
        for span in spans:
            if "math" in span.kind and span not in self._written:
                try:
                    values = ["0"] * (len(split_values(span.text)) // 2)
                    self._formulas.typeset(span.text, display=span.kind != "math", values=values)
                except ValueError as error:
                    self._page.fault(span.line, str(error))

    def _in_scope(self) -> Formulas:
        """An answer's macros stay in answers, so the rest reads the same in every edition."""
        self._in_answer = (
            (self._in_answer or self._formulas.branch()) if self._page.in_answer else None
        )
        return self._in_answer or self._formulas

    def _reference(self, name: str, bracketed: bool) -> str:
        return self._references.to(name, self._line, "({number})" if bracketed else "{number}")


def _bracketed(latex: str, values: Sequence[Fragment]) -> str:
    """For a value of -3, `x^2` must not read as -3², nor `2x` as 2-3."""
    parts = list(split_values(latex))
    for position, value in zip(range(1, len(parts), 2), values, strict=True):
        binds = (
            _BINDS_BEFORE.search(parts[position - 1][-20:])
            or parts[position + 1].lstrip()[:1] == "^"
        )
        form = "(\\val{{{}}})" if value.text.startswith("-") and binds else "\\val{{{}}}"
        parts[position] = form.format(parts[position])
    return "".join(parts)


def with_values(latex: str, texts: Sequence[str]) -> str:
    parts = list(split_values(latex))
    parts[1::2] = texts or parts[1::2]
    return "".join(parts)
