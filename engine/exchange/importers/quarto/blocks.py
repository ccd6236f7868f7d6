"""From Pandoc's blocks to nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

from engine.exchange.importers import document
from engine.exchange.importers.document import Node
from engine.exchange.importers.line_finder import LineFinder
from engine.exchange.importers.quarto import pandoc
from engine.exchange.importers.quarto.cells import cell_nodes
from engine.exchange.importers.quarto.conditions import names_answers
from engine.exchange.importers.quarto.divs import div_nodes, for_audience
from engine.exchange.importers.quarto.inline import InlineReader
from engine.exchange.importers.quarto.pandoc import Element
from engine.exchange.importers.quarto.preprocess import CELL_MARK, CellHeader
from engine.exchange.importers.quarto.raw_html import with_whole_html
from engine.exchange.importers.source import Source
from engine.exchange.importers.targets import name_to_keep
from engine.exchange.importers.unread_marks import report_unread_marks


class BlockReader:
    def __init__(
        self,
        source: Source,
        metadata: Mapping[str, Any],
        finder: LineFinder,
        cells: Sequence[CellHeader],
    ) -> None:
        self._source, self._metadata, self._finder, self._cells = source, metadata, finder, cells
        self._inline = InlineReader(source, metadata, finder)

    def read_all(self) -> list[Node]:
        is_notebook = self._source.path.suffix.lower() == ".ipynb"
        nodes = self._blocks(pandoc.parse(self._finder.text, is_notebook=is_notebook))
        for mark, blocks in self._inline.notes:
            with self._finder.aside("[^"):
                nodes.append(Node("footnote", mark.place, mark.text, self._blocks(blocks)))
        return nodes

    def words(self, markdown: Any) -> list[Node]:
        """Of an option, such as a title or a caption."""
        if not markdown:
            return []
        # As a line block, in which "1. Sums" is no list.
        blocks = pandoc.parse(f"| {' '.join(str(markdown).split())}\n")
        with self._finder.aside():
            return self._inline.read(blocks[0]["c"][0]) if blocks[0]["t"] == "LineBlock" else []

    def _blocks(self, elements: Sequence[Element]) -> list[Node]:
        inline, nodes = self._inline, list[Node]()
        outer = inline.before, inline.after
        position = 0
        while position < len(elements):
            inline.before, inline.after = [], []
            element, position = elements[position], position + 1
            read = self._block(element["t"], element.get("c"))
            if element["t"] == "Header" and element["c"][1][1]:
                start, position = position, _end_of_section(elements, position - 1)
                read = self._section(read + self._blocks(elements[start:position]), element)
            nodes += [*inline.before, *read, *inline.after]
        inline.before, inline.after = outer
        return with_whole_html(nodes)

    def _section(self, nodes: list[Node], heading: Element) -> list[Node]:
        """A heading's classes are those of its whole section."""
        _, classes, pairs = heading["c"][1]
        if any(map(names_answers, classes)):
            nodes = [document.block(nodes[0].place, "solution", nodes)]
        return for_audience(nodes, classes, dict(pairs), self._metadata, self._source)

    def _block(self, kind: str, content: Any) -> list[Node]:
        place = self._finder.place
        match kind:
            case "Para" | "Plain":
                return self._paragraph(self._inline.read(content))
            case "LineBlock":
                lines = ([Node("line_break", place), *self._inline.read(line)] for line in content)
                return self._paragraph([node for line in lines for node in line][1:])
            case "Header":
                level, (name, _, _), title = content
                words = self._inline.read(title)
                name = name_to_keep(name, words, self._finder.text)
                return [document.heading(self._finder.place, level, words, name)]
            case "CodeBlock":
                return self._code(*content)
            case "RawBlock":
                return self._inline.raw(content[0], content[1], "html")
            case "BlockQuote":
                return [Node("quote", place, children=self._blocks(content))]
            case "BulletList" | "OrderedList":
                start, items = (content[0][0], content[1]) if kind[0] == "O" else (None, content)
                tight = not any(block["t"] == "Para" for item in items for block in item)
                return [document.item_list(place, map(self._blocks, items), start, tight=tight)]
            case "DefinitionList":
                parts = []
                for term, meanings in content:
                    parts.append(Node("term", place, children=self._inline.read(term)))
                    parts += [Node("meaning", place, children=self._blocks(m)) for m in meanings]
                return [Node("definitions", place, children=parts)]
            case "Table":
                return [self._table(*content)]
            case "Figure":
                (name, _, _), (_, caption), (body,) = content
                with self._finder.aside():
                    title = self._cell(caption)
                (picture,) = self._inline.read(body["c"])
                return [document.figure(picture.place, picture, title, name)]
            case "Div":
                (name, classes, pairs), blocks = content
                place = self._finder.follow(name or " ".join(classes[:1]))
                title = self.words(dict(pairs).get("title") or dict(pairs).get("name"))
                div = Node("group", place, "", self._blocks(blocks), name, title, dict(pairs))
                nodes = div_nodes(div, classes)
                return for_audience(nodes, classes, div.options, self._metadata, self._source)
        return [Node("rule", place)]

    def _paragraph(self, nodes: list[Node]) -> list[Node]:
        shown = [node for node in nodes if node.kind != "text" or node.text.strip()]
        if not shown:
            return []
        first = shown[0]
        if len(shown) == 1 and first.kind == "text" and not first.text.strip(": \n"):
            self._source.note(first.place, "dropped a ::: that closes no block")
            return []
        advice = 'Write it as ::: {.kind title="…"}, after a blank line.'
        report_unread_marks(nodes, ":::+|```+", advice, self._source)
        if len(shown) == 1 and first.options.get("is_video"):
            return [document.video(first.place, first.text, document.plain_text(first.children))]
        if len(shown) == 1 and first.kind == "image" and first.name:
            name, first.name = first.name, ""
            return [document.figure(first.place, first, name=name)]
        if all(node.kind == "tag" for node in shown):
            return [Node("html", first.place, "".join(node.text for node in nodes))]
        return [document.paragraph(first.place, nodes)]

    def _code(self, attributes: Any, text: str) -> list[Node]:
        name, classes, pairs = attributes
        options, place = dict(pairs), self._finder.follow(text)
        if options.get("cell", "").isdecimal() and int(options["cell"]) < len(self._cells):
            header = self._cells[int(options["cell"])]
            return cell_nodes(header, text, self._metadata, self._source, self.words)
        if self._cells:
            text = CELL_MARK.sub(lambda mark: self._cells[int(mark[1])].typed, text)
        caption = self.words(options.get("lst-cap"))
        if not caption and "filename" in options:
            caption = [Node("code_span", place, options["filename"])]
        language = next((word for word in classes if not word.startswith("content-")), "")
        language = "text" if language == "mermaid" else language  # Only a cell is drawn.
        nodes = [document.code(place, text, language, caption, name)]
        return for_audience(nodes, classes, options, self._metadata, self._source)

    def _table(
        self, attributes: Any, caption: Any, columns: Any, head: Any, bodies: Any, foot: Any
    ) -> Node:
        typed = [*head[1], *(row for body in bodies for row in body[2] + body[3]), *foot[1]]
        covered: set[tuple[int, int]] = set()
        rows: list[list[list[Node]]] = [[[] for _ in columns] for _ in typed]
        for row, (_, cells) in enumerate(typed):
            free = (column for column in range(len(columns)) if (row, column) not in covered)
            for (_, _, down, across, blocks), column in zip(cells, free, strict=False):
                rows[row][column] = self._cell(blocks)
                covered |= {(row + y, column + x) for y in range(down) for x in range(across)}
                if down * across > 1:
                    self._source.note(self._finder.place, "split a table's merged cell")
        align = [spec[0]["t"][5:].lower().replace("default", "") for spec in columns]
        place = next((cell[0].place for row in rows for cell in row if cell), self._finder.place)
        with self._finder.aside():
            title = self._cell(caption[1])
        return document.table(
            place, rows, has_header=bool(head[1]), align=align, caption=title, name=attributes[0]
        )

    def _cell(self, blocks: list[Element]) -> list[Node]:
        if len(blocks) == 1 and blocks[0]["t"] in ("Plain", "Para"):
            return self._inline.read(blocks[0]["c"])
        return self._blocks(blocks)


def _end_of_section(elements: Sequence[Element], start: int) -> int:
    level = elements[start]["c"][0]
    later = ((number, elements[number]) for number in range(start + 1, len(elements)))
    ends = (number for number, other in later if other["t"] == "Header" and other["c"][0] <= level)
    return next(ends, len(elements))
