"""Markdown and LaTeX that code displays. Neither is lesson text: Jinja and `:::` mean nothing."""

import itertools
import re

from markdown_it import MarkdownIt
from markupsafe import escape

from engine.markup.spans import SPAN

FORMULA_SLOT = re.compile("\U0010fffd([0-9]+)\U0010fffd")
_DISPLAYED = ("dollars", "brackets", "environment")
_ALONE = re.compile(r"\s*(\$\$?)((?:[^$\\]|\\.)+)\1\s*", re.DOTALL)


def with_formula_slots(kind: str, text: str) -> tuple[str, list[tuple[str, str]]]:
    """The HTML, and the kind and the LaTeX of the formula for each slot in it."""
    formulas: list[tuple[str, str]] = []

    def slot(form: str, latex: str) -> str:
        formulas.append((form, latex))
        return f"\U0010fffd{len(formulas) - 1}\U0010fffd"

    def replace(found: re.Match[str]) -> str:
        for group in (*_DISPLAYED, "parentheses", "dollar"):
            if found[group]:
                return slot("display_math" if group in _DISPLAYED else "math", found[group])
        return found[0]

    text = text.replace("\U0010fffd", "")
    if kind == "text/markdown":
        markdown = MarkdownIt().enable(["table", "strikethrough"])
        lines = text.split("\n")
        code = [
            token.map for token in markdown.parse(text) if token.type in ("fence", "code_block")
        ]
        edges = [0, *(row for rows in code for row in rows or ()), len(lines)]
        parts = ["".join(f"{line}\n" for line in lines[a:b]) for a, b in itertools.pairwise(edges)]
        parts[::2] = [SPAN.sub(replace, part) for part in parts[::2]]
        return markdown.render("".join(parts)), formulas
    if alone := _ALONE.fullmatch(text):
        return slot("display_math", alone[2]), formulas
    words = SPAN.sub(replace, text)
    if not formulas and "\\" in text:
        return slot("display_math", text), formulas
    return f"<p>{escape(words)}</p>", formulas
