"""Footnotes, numbered as they are cited. One that nothing cites is left out."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from markupsafe import escape

from engine.faults import suggest
from engine.markup.tree import Node
from engine.render.links import site_address
from engine.render.page import Page

MOST_MARKS = 2_000
_DEFINITION = re.compile(r"^[ \t>]*+\[\^[^\s\]]++\]:", re.MULTILINE)


@dataclass
class _Note:
    content: Node | Element
    number: int
    anchor: str
    row: int
    anonymous: bool = True
    searched: bool = False
    marks: list[str] = field(default_factory=list)


class Footnotes:
    def __init__(self, page: Page, tree: Node) -> None:
        self._page = page
        self._defined: dict[str, Node] = {}
        self._cited: dict[Node | Element, _Note] = {}
        self._notes: list[_Note] = []
        for node in tree.walk():
            if node.kind == "footnote":
                name = page.as_text(node.info)
                first = self._defined.setdefault(name.casefold(), node)
                if first is not node:
                    file, line = page.lesson.text.place(page.lines[first.row])
                    message = (
                        f"[^{name}] is defined at {file.name}:{line} too. Rename one footnote."
                    )
                    page.fault(page.lines[node.row], message)

    def mark(self, name: str) -> str | None:
        """None if no footnote has this name. In a lesson that has none, that is just text."""
        page, note = self._page, self._defined.get(name.casefold())
        if note is None and any(_DEFINITION.search(file.text) for file in page.lesson.text.files):
            advice = suggest(name, self._defined, "Outside cut answers there are")
            page.fault(page.line, f"no footnote [^{name}]. {advice} For text, write \\[^.")
        return self.mark_for(note, name) if note else None

    def mark_for(self, content: Node | Element, name: str = "") -> str:
        page = self._page
        if content not in self._cited:
            number = len(self._notes) + 1
            anchor = page.anchor(f"fn:{name or number}", exact=True)
            self._notes.append(
                self._cited.setdefault(content, _Note(content, number, anchor, page.row))
            )
        note = self._cited[content]
        note.anonymous &= page.anonymous
        note.searched |= not page.inventory.unsearched_depth
        note.marks.append(
            page.anchor(
                f"fnref{len(note.marks) + 1 if note.marks else ''}{note.anchor[2:]}", exact=True
            )
        )
        link = f'<a class="footnote-ref" href="{escape(site_address(anchor=note.anchor))}">'
        return f'<sup id="{escape(page.id(note.marks[-1]))}">{link}{note.number}</a></sup>'

    def list_of_notes(self, write: Callable[[Node | Element], str]) -> str:
        page, bodies = self._page, []
        for note in self._notes:  # It grows if a note cites another.
            page.row = note.row
            page.inventory.unsearched_depth += not note.searched
            with page.anonymously(note.anonymous):
                bodies.append(write(note.content))
            page.inventory.unsearched_depth -= not note.searched
        for node in self._defined.values():
            if node not in self._cited or self._cited[node].anonymous:
                page.inventory.unlisted_rows.append(range(node.row, node.end_row))
        items = "".join(map(self._item, self._notes, bodies))
        return items and f'<div class="footnote">\n<hr>\n<ol>\n{items}</ol>\n</div>'

    def _item(self, note: _Note, body: str) -> str:
        title = f"Jump back to footnote {note.number} in the text"
        back = "".join(
            f'<a class="footnote-backref" href="{escape(site_address(anchor=mark))}" '
            f'title="{title}">&#8617;</a>'
            for mark in note.marks
        )
        start = f"{body.removesuffix('</p>')}&#160;" if body.endswith("</p>") else f"{body}<p>"
        return f'<li id="{escape(self._page.id(note.anchor))}">\n{start}{back}</p>\n</li>\n'
