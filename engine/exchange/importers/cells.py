"""Decide for each code cell whether it runs, and whether students see it."""

from dataclasses import replace

from engine.exchange.importers import document
from engine.exchange.importers.copies import Copies
from engine.exchange.importers.data_paths import DataPaths
from engine.exchange.importers.document import Node
from engine.exchange.importers.layout import Page
from engine.exchange.importers.python_code import is_unfinished, names, read_code


class Cells:
    def __init__(self, page: Page, copies: Copies) -> None:
        self._note, self._data = page.source.note, DataPaths(page, copies)
        self._known: set[str] = set()
        self._withheld: set[str] = set()
        """Names that only solutions have defined, so that a student's build lacks them."""
        self._lacking: set[str] = set()
        """Names that only cells which are not run have defined."""

    def prepare(self, nodes: list[Node], *, in_solution: bool = False) -> None:
        for node in nodes:
            if node.kind == "cell":
                self._cell(node, in_solution)
            else:
                self.prepare(node.children, in_solution=in_solution or node.is_block("solution"))

    def _cell(self, node: Node, in_solution: bool) -> None:
        code, place = read_code(node.text), node.place
        if node.options["may-raise"] and code.is_invalid:
            return  # The syntax error is what it teaches.
        defined, used = names(code.tree)
        self._lacking |= code.lost
        if lacking := sorted(used & self._lacking):
            code.runs = False
            code.notes = [
                (0, f"it needs {lacking[0]}, which no running cell gives, so it is not run")
            ]
        elif "YOUR CODE HERE" in node.text and "NotImplementedError" in node.text:
            code.runs = False
            code.notes = [(0, "it is left for students to write, so it is shown and not run")]
        for row, message in code.notes:
            self._note(place.down(row), message)
        needed = sorted(used & self._withheld)
        shown = document.code(place, node.text * (not node.options["hide-code"]), code.language)
        if code.runs:
            self._data.bring(code, place)
            node.text = code.text
            self._lacking -= defined
            if code.is_benchmark and not needed:
                unseen = document.cell(place, code.text, hide_code=True, hide_output=True)
                unseen.options["may-raise"] = node.options["may-raise"]
                node.become(document.group(place, [shown, unseen]))
        else:
            self._lacking |= defined - self._known - self._withheld
            node.become(shown)
        if needed and not in_solution:
            inner = replace(node, name="")
            hidden = document.block(place, "solution", [inner])
            if node.options.get("is_task"):
                self._note(place, f"it runs only with the solutions, as it uses {needed[0]}")
                node.become(document.group(place, [shown, hidden]))
            else:
                reason = f"it uses {needed[0]}, which a solution defines"
                self._note(place, f"students won't see this cell, as {reason}")
                node.become(hidden)
        if in_solution or needed:
            self._withheld |= defined - self._known
        elif code.runs:
            # What follows a blank counts on the solution that fills it.
            self._known |= set() if is_unfinished(code.tree) else defined
            self._withheld -= defined
