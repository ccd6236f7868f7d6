"""A notebook as the text of a .qmd file, since a div may open in one cell and close in another."""

from collections.abc import Iterator
from typing import Any

from engine.exchange.importers.document import Node
from engine.exchange.importers.escaping import backticks
from engine.exchange.importers.jupyter.files import read_cells
from engine.exchange.importers.jupyter.notebook import notebook_nodes
from engine.exchange.importers.line_finder import Line, lines_of
from engine.exchange.importers.source import Source

_OPTIONS = {
    "hide-code": "echo=FALSE",
    "hide-output": "output=FALSE",
    "fold-code": "code-fold=TRUE",
    "may-raise": "error=TRUE",
    "is_task": "is-task=TRUE",
}


def notebook_lines(source: Source) -> tuple[dict[str, Any], list[Line]]:
    """Its front matter, and its text. Tags and the marks of graders count as in any notebook."""
    cells, keys = read_cells(source)
    nodes = notebook_nodes(source, cells, lambda text, place: [Node("html", place, text)])
    return keys, list(_lines(nodes))


def _lines(nodes: list[Node]) -> Iterator[Line]:
    for node in nodes:
        if node.kind == "block":
            yield Line(f"::: {node.text}", node.place)
            yield from _lines(node.children)
            yield Line(":::", node.place)
        elif node.kind == "html":
            yield from lines_of(node.text, node.place)
        else:
            fence, info = backticks(node.text, 3), node.options.get("language", "")
            chosen = [typed for name, typed in _OPTIONS.items() if node.options.get(name)]
            if node.kind == "cell" or info == "python":
                info = " ".join(["{python", *chosen, "eval=FALSE" * (node.kind == "code")]) + "}"
            yield from lines_of(f"{fence}{info}\n{node.text}\n{fence}", node.place.down(-1))
        yield Line("", node.place)
