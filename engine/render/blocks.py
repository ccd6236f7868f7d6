"""A lesson's tree as HTML: paragraphs, headings, lists, quotations and tables."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from markupsafe import Markup, escape

from engine.markup.placeholders import BLOCK, END
from engine.markup.tree import Node
from engine.render import attributes
from engine.render.containers import Containers
from engine.render.figures.downloads import Cell, Downloads, cell_of, numeric_columns
from engine.render.figures.fences import code_block
from engine.render.model import Heading, Target
from engine.render.page import Page
from engine.render.prose import Prose
from engine.render.references import References
from engine.render.tags import Tags

_BLOCK_PLACEHOLDER = re.compile(f"({BLOCK}[0-9]+{END})")
_TASK = re.compile(r"\[([ xX])\]\s+(?=\S)")


class Blocks:
    def __init__(
        self, page: Page, prose: Prose, tags: Tags, references: References, downloads: Downloads
    ) -> None:
        self.title = ""
        """The HTML of an opening `# Heading`, which is taken out of the text."""
        self._page, self._prose, self._tags = page, prose, tags
        self._references, self._downloads = references, downloads
        self._containers = Containers(page, prose, references, self.write)
        self._anchors: dict[Node, str] = {}

    def write_page(self, tree: Node) -> str:
        page = self._page
        # Headings choose first, so that links to them outlast the figures around them.
        for node in (node for node in tree.walk() if node.kind == "heading"):
            page.row = node.row
            node.text, name = attributes.at_end(page, node.text)
            words = name or self._prose.plain(node.text, computed=False)
            self._anchors[node] = page.anchor(words, exact=bool(name))
        html = str(self.write(tree.children))
        return html + self._prose.footnotes.list_of_notes(self._note)

    def write(self, nodes: Iterable[Node]) -> Markup:
        return Markup("\n".join(filter(None, map(self._node, nodes))))

    def _node(self, node: Node) -> str:
        page = self._page
        page.row = node.row
        match node.kind:
            case "paragraph":
                return self._paragraph(node.text, tight=node.tight)
            case "heading":
                return self._heading(node)
            case "list":
                return self._list(node)
            case "quote":
                alert = self._containers.alert(node)
                return alert or f"<blockquote>\n{self.write(node.children)}\n</blockquote>"
            case "block":
                return self._containers.write(node)
            case "table":
                return self._table(node)
            case "html":
                return self._read(*self._tags.write(node.text)).strip("\n")
            case "code":
                return self._read(*code_block(page, page.as_text(node.text), node.info))
            case "hr":
                return "<hr>"
            case "dt":
                return f"<dt>{self._read(*self._prose.write(node.text))}</dt>"
            case "dl" | "dd":
                page.inventory.assets.add("textbook.css")
                return f"<{node.kind}>{self.write(node.children)}</{node.kind}>"
        return ""

    def _read(self, html: str, text: str) -> str:
        self._page.inventory.read(text)
        return html

    def _paragraph(self, text: str, *, tight: bool) -> str:
        """A table or a chart in the middle of it splits it."""
        parts = []
        for position, part in enumerate(_BLOCK_PLACEHOLDER.split(text)):
            if position % 2:
                parts.append(self._read(*self._page.place(part)))
                continue
            element = self._prose.parse(part.strip(" \t\n"))
            figure = self._prose.figure(element)
            html = self._read(*(figure or self._prose.inside(element)))
            parts.append(html if figure or tight or not html.strip() else f"<p>{html}</p>")
        return "\n".join(part for part in parts if part.strip())

    def _heading(self, node: Node) -> str:
        page, level, anchor = self._page, int(node.info[1]), self._anchors[node]
        html, text = self._prose.write(node.text)
        heading = Heading(level, anchor, " ".join(text.split()))
        self._references.add_heading(Target(heading.text, anchor))
        if level == 1 and not page.inventory.outline:
            self.title = html
            page.inventory.outline.append(heading)
            page.id(anchor)
            return ""
        page.inventory.heading(heading)
        return f'<h{level} id="{escape(page.id(anchor))}">{html}</h{level}>'

    def _list(self, node: Node) -> str:
        tag = "ol" if node.info else "ul"
        start = f' start="{node.info}"' if node.info not in ("", "1") else ""
        return "\n".join([f"<{tag}{start}>", *map(self._item, node.children), f"</{tag}>"])

    def _item(self, item: Node) -> str:
        first = item.children[0] if item.children else item
        task = _TASK.match(first.text) if first.kind == "paragraph" else None
        if not task:
            return f"<li>{self.write(item.children)}</li>"
        self._page.inventory.assets.add("textbook.css")
        first.text = first.text[task.end() :]
        state = ' checked aria-label="Done"' if task[1].strip() else ' aria-label="To do"'
        box, html = f'<input type="checkbox" disabled{state}> ', str(self.write(item.children))
        opening = "<p>" if html.startswith("<p>") else ""
        return f'<li class="task">{opening}{box}{html.removeprefix(opening)}</li>'

    def _table(self, table: Node) -> str:
        page = self._page
        before, page.in_table = page.in_table, True
        written: list[list[str]] = []
        rows: list[list[Cell]] = []
        for row in table.children:
            page.row = row.row
            cells = [(cell.text, self._prose.write(cell.text)) for cell in row.children]
            written.append([self._read(*fragment) for _, fragment in cells])
            rows.append([cell_of(page, typed, fragment.text) for typed, fragment in cells])
        page.in_table = before
        numeric = numeric_columns(rows[1:])
        styles = [
            f' style="{cell.info.replace(":", ": ")};"'
            if cell.info
            else ' class="number"' * (n in numeric)
            for n, cell in enumerate(table.children[0].children)
        ]

        def row_of(cells: list[str], tag: str) -> str:
            tags = (tag if cell.strip() else "td" for cell in cells)  # A blank is no heading.
            parts = zip(tags, styles, cells, strict=True)
            return (
                "<tr>"
                + "".join(f"<{t}{style}>{cell}</{t}>" for t, style, cell in parts)
                + "</tr>\n"
            )

        body = "".join(row_of(cells, "td") for cells in written[1:])
        head = f"<thead>\n{row_of(written[0], 'th')}</thead>"
        html = f"<table>\n{head}\n<tbody>\n{body}</tbody>\n</table>"
        return self._downloads.framed(html, rows)

    def _note(self, content: Node | Element) -> str:
        if isinstance(content, Node):
            return str(self.write(content.children))
        return f"<p>{self._read(*self._prose.inside(content))}</p>"
