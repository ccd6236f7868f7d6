"""Computed values in the text: `glue` and `eval` become variables that the page quotes."""

import ast
import re
from collections.abc import Iterable
from dataclasses import replace

from engine.exchange.importers import document
from engine.exchange.importers.document import Node
from engine.exchange.importers.jupyter.files import Cell
from engine.exchange.importers.python_code import parse
from engine.exchange.importers.source import Source
from engine.exchange.importers.summary import Place

_IMPORT = re.compile(r"^from myst_nb import glue\b.*\n?", re.MULTILINE)
_MAGIC = re.compile(r"^(?=[%!])", re.MULTILINE)
_FORMAT = re.compile(r".*\.(\d)([f%])")
_NO_TEXT = re.compile(r"fig|plot|chart|\bax\b|df|table|frame|head\(", re.IGNORECASE)


class Values:
    def __init__(self, source: Source) -> None:
        self._note = source.note
        self._glued: dict[str, str] = {}
        """The expression that each key has been given so far."""
        self._cells: list[Node] = []
        self._count = 0

    def keep(self, cell: Cell) -> Cell:
        """The cell, with an assignment for each call of `glue`."""
        if cell.kind != "code" or "glue" not in cell.text:
            return cell
        text = _IMPORT.sub("", cell.text)
        try:
            nodes = ast.walk(parse(_MAGIC.sub("#", text)))
        except SyntaxError:
            return cell
        lines = text.split("\n")
        calls = [
            n.value for n in nodes if isinstance(n, ast.Expr) and isinstance(n.value, ast.Call)
        ]
        for call in sorted(calls, key=lambda call: -call.lineno):
            if ast.unparse(call.func) not in ("glue", "myst_nb.glue") or len(call.args) < 2:
                continue
            key, value = getattr(call.args[0], "value", ""), ast.unparse(call.args[1])
            settings = [*call.args[2:], *(keyword.value for keyword in call.keywords)]
            name, new = _variable(str(key)), []
            if isinstance(key, str) and key:
                self._glued[key] = value
                new, value = [f"{name} = {value}"], name
            new += [f"display({value})"] * ("False" not in map(ast.unparse, settings))
            indent = lines[call.lineno - 1][: call.col_offset]
            lines[call.lineno - 1 : call.end_lineno] = [indent + "; ".join(new or ["pass"])]
        return replace(cell, text="\n".join(lines))

    def quoted(self, content: str, place: Place, *, is_code: bool) -> list[Node]:
        """In a sentence."""
        key, _, spelling = content.strip().partition(":")
        if is_code:
            self._count += 1
            name, spelling = f"value_{self._count}", ""
            if content.strip().isidentifier():
                name = content.strip()
            else:
                self._cells.append(document.cell(place, f"{name} = {content}", hide_code=True))
        elif not self._is_known(key, place):
            return []
        elif _NO_TEXT.match(self._glued[key]) and not re.search(r"[(\[.]", self._glued[key]):
            self._note(
                place, f"dropped the glued {key}, as a sentence can quote only a number or text"
            )
            return []
        else:
            name = _variable(key)
        found = _FORMAT.fullmatch(spelling)
        chosen = f" | {'number' if found[2] == 'f' else 'percent'}({found[1]})" if found else ""
        return [Node("syntax", place, f"{{{{ {name}{chosen} }}}}")]

    def shown(
        self, key: str, place: Place, caption: Iterable[Node] = (), name: str = ""
    ) -> list[Node]:
        """As a block."""
        code = _variable(key.strip()) if self._is_known(key.strip(), place) else ""
        return [document.cell(place, code, hide_code=True, caption=caption, name=name)]

    def take_cells(self) -> list[Node]:
        cells, self._cells = self._cells, []
        return cells

    def _is_known(self, key: str, place: Place) -> bool:
        if key not in self._glued:
            self._note(place, f"dropped the glued {key}, as no cell above it on this page gives it")
        return key in self._glued


def _variable(key: str) -> str:
    return "glued_" + re.sub(r"\W", "_", key)
