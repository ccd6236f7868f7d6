"""Try each formula as a build will, so that a bad one is reported and fails nothing."""

import re
from collections.abc import Mapping

from engine.exchange.importers import document
from engine.exchange.importers.document import Node
from engine.exchange.importers.layout import Page
from engine.markup.math import Formulas
from engine.markup.spans import SPAN

_COMMENT = re.compile(r"(\\.)|%.*")


class FormulaCheck:
    def __init__(self, page: Page, macros: Mapping[str, str]) -> None:
        self._note = page.source.note
        self._formulas = Formulas(macros, anchor=str, reference=lambda name, _: name)

    def check_all(self, nodes: list[Node], *, are_blocks: bool = True) -> None:
        for node in nodes:
            if node.kind == "math":
                self.check(node, is_block=are_blocks)
            elif node.title or node.children:
                self.check_all(node.title, are_blocks=False)
                holds_text = node.kind in ("paragraph", "heading", "term", "table")
                self.check_all(node.children, are_blocks=are_blocks and not holds_text)

    def check(self, node: Node, *, is_block: bool) -> None:
        display = node.options["display"]
        lines = (_COMMENT.sub(r"\1", line).strip() for line in node.text.split("\n"))
        # A backslash at the end of a line is a space, and must not escape what follows.
        kept = (re.sub(r"(?<!\\)((?:\\\\)*)\\$", r"\1", line).strip() for line in lines)
        latex = "\n".join(filter(None, kept)).replace("\\val{", "\\val {")
        # MathJax and Sphinx take rows with no environment around them.
        attempts = [latex, *[f"\\begin{{aligned}}\n{latex}\n\\end{{aligned}}"] * display]
        problems = []
        for attempt in attempts if latex else ():
            try:
                self._try(attempt, display)
            except ValueError as error:
                problems.append(str(error).partition(". Mend")[0])
            else:
                node.text = attempt
                return
        if problems:
            self._note(node.place, f"a formula is shown as code until you mend it ({problems[0]})")
        code = node.text.strip()
        shown = Node("code_span", node.place, code)
        node.become(document.code(node.place, code, "latex") if is_block else shown)

    def _try(self, latex: str, display: bool) -> None:
        found = SPAN.fullmatch(f"$$\n{latex}\n$$" if display else f"\\({latex}\\)")
        if not (found or (not display and SPAN.fullmatch(f"${latex}$"))):
            raise ValueError("it holds the marks that end a formula")
        self._formulas.typeset(latex, display=display)
