"""One MyST file as a document."""

import json
from fnmatch import fnmatch
from typing import Any

from engine.exchange.importers import document
from engine.exchange.importers.document import Document, Node
from engine.exchange.importers.jupyter.files import Cell, require_python
from engine.exchange.importers.jupyter.notebook import CellReader, is_assignment, with_front_matter
from engine.exchange.importers.myst.book import as_list, macros_of, nested
from engine.exchange.importers.myst.converter import MystConverter
from engine.exchange.importers.myst.directives import GATE, code_cell
from engine.exchange.importers.myst.options import read_directive
from engine.exchange.importers.source import Source, split_front_matter


def read_page(source: Source, cells: list[Cell] | None, keys: dict[str, Any]) -> Document:
    text = ""
    if cells is None:
        keys, text = split_front_matter(source.text, source.start)
        require_python(source, str(nested(keys, "kernelspec", "language") or ""))
    converter = MystConverter(source, keys)
    cells = _cells(converter, text) if cells is None else cells
    reader = CellReader(source, converter.prose, is_assignment=is_assignment(cells))
    nodes = [node for cell in cells for node in reader.nodes(converter.values.keep(cell))]
    page = with_front_matter(_close_gates(nodes, source)[0], keys)
    if _never_runs(source, keys):
        for node in (node for node in document.walk(page.nodes) if node.kind == "cell"):
            node.become(
                document.code(node.place, node.text * (not node.options["hide-code"]), "python")
            )
            source.note(source.start, "its code is shown and not run, as the book does not run it")
    page.macros = macros_of(keys.get("math"))
    files = (source.find(str(name), source.start) for name in as_list(keys.get("bibliography")))
    page.bibliographies = [file for file in files if file and source.may_read(file)]
    if label := keys.get("label"):
        page.nodes.insert(0, Node("anchor", source.start, name=str(label)))
    return page


def _never_runs(source: Source, keys: dict[str, Any]) -> bool:
    """A notebook that a book skips still shows its saved outputs, so only text files count."""
    patterns = source.contents.settings.get("never_run", ())
    skipped = any(fnmatch(source.path.as_posix(), f"*/{pattern}") for pattern in patterns)
    switched_off = nested(keys, "mystnb", "execution_mode") in ("off", False)
    return source.path.suffix != ".ipynb" and bool(
        skipped or switched_off or nested(keys, "execute", "skip")
    )


def _cells(converter: MystConverter, text: str) -> list[Cell]:
    """A text notebook is parted by its code cells, and by `+++` lines."""
    start, lines = converter.source.start, text.split("\n")
    cells: list[Cell] = []
    row, metadata = 0, dict[str, Any]()
    for token in converter.parser.parse(text, converter.env):
        is_fence = token.type in ("fence", "colon_fence")
        is_code = is_fence and token.info.strip().startswith(("{code-cell}", "{raw-cell}"))
        if token.level or not token.map or not (is_code or token.type == "myst_block_break"):
            continue
        cells.append(
            Cell("markdown", "\n".join(lines[row : token.map[0]]), start.down(row), metadata)
        )
        row, metadata = token.map[1], {}
        if not is_code:
            metadata = _cell_metadata(token.content)
        elif directive := read_directive(token.info, token.content, start.down(token.map[0])):
            cells.append(code_cell(directive, converter.source))
    return [*cells, Cell("markdown", "\n".join(lines[row:]), start.down(row), metadata)]


def _cell_metadata(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError):
        return {"tags": text}  # A tag that hides the cell is still found.


def _close_gates(nodes: list[Node], source: Source) -> tuple[list[Node], bool]:
    """Make blocks of `{solution-start}` … `{solution-end}`. True if a solution is left open."""
    levels: list[Node] = [Node("group", source.start)]
    for node in nodes:
        if node.kind != GATE:
            node.children, left_open = _close_gates(node.children, source)
            levels[-1].children.append(node)
            opened = document.block(node.place, "solution", []) if left_open else None
        elif opened := next(iter(node.children), None):
            pass
        elif open_here := [
            n for n, level in enumerate(levels) if level.options.get(GATE, level.text) == node.text
        ]:
            if node.text == "solution" or not any(
                b.text == "solution" for b in levels[open_here[-1] + 1 :]
            ):
                del levels[open_here[-1] :]
        elif node.text == "solution":
            source.note(
                node.place, "no solution starts before this, so all since the exercise is hidden"
            )
            before = levels[-1].children
            ends = [
                n + 1 for n, b in enumerate(before) if b.is_block("exercise") or b.kind == "heading"
            ]
            first = max(ends, default=0)
            before[first:] = [document.block(node.place, "solution", before[first:])]
        if opened:
            levels[-1].children.append(opened)
            levels.append(opened)
    for level in levels[1:]:
        source.note(level.place, f"this {level.text} never ends, so it takes all that follows")
    return levels[0].children, any(level.text == "solution" for level in levels)
