"""The `:::` blocks: callouts, definitions, exercises, theorems, folds, tabs and a course's own."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from markupsafe import Markup

from engine.faults import suggest
from engine.markup.lesson_text import BLOCKS, CALLOUTS, NUMBERED_THEOREMS, THEOREMS
from engine.markup.placeholders import ID
from engine.markup.tree import Node
from engine.render import attributes
from engine.render.model import Step, Target, Term
from engine.render.page import Page
from engine.render.prose import Prose
from engine.render.quiz import Quizzes
from engine.render.references import References

_ALERT = re.compile(r"\[!(\w+)\][-+]?[ \t]*(.*)\n?")
_NUMBERED = (*NUMBERED_THEOREMS, "exercise")


class _Tab(NamedTuple):
    title: Markup
    body: Markup
    anchor: str


class _Head(NamedTuple):
    title: Markup
    text: str
    label: str
    number: int | str
    anchor: str


class Containers:
    def __init__(
        self,
        page: Page,
        prose: Prose,
        references: References,
        write: Callable[[Iterable[Node]], Markup],
    ) -> None:
        self._page, self._prose, self._references, self._write = page, prose, references, write
        self._quizzes = Quizzes(page, prose, references, write)
        own = (name for name in page.templates.paths if name.startswith("blocks/"))
        self._own = {name[len("blocks/") : -len(".html")].lower(): name for name in own}

    def write(self, node: Node) -> str:
        first = len(self._page.inventory.anchors)
        html = self._block(node)
        # A course's own template may leave out the anchor that links and references need.
        lost = (
            ID + name
            for name in self._page.inventory.anchors[first:]
            if name in self._page.chosen_anchors
        )
        return "".join(f'<span id="{id}"></span>' for id in lost if id not in html) + str(html)

    def _block(self, node: Node) -> str:
        page, kind = self._page, node.info
        if kind == "quiz":
            return self._quizzes.write(node)
        if kind == "solution":
            return self._solution(node)
        if kind in ("tabs", "tab"):
            return self._tabs(node)
        if kind not in (*BLOCKS, *self._own):
            page.fault(page.line, f'unknown block "{kind}". {suggest(kind, BLOCKS)}')
            return ""
        inventory = page.inventory
        first_text, first_step = len(inventory.texts), len(inventory.steps)
        head = self._head(node)
        body = self._write(node.children)
        texts = inventory.texts[first_text:]
        if kind == "exercise":
            inventory.steps.insert(first_step, Step("exercise", "\n\n".join(texts)))
        if kind == "definition":
            inventory.terms.append(Term(head.text, head.anchor, str(body), " ".join(texts[1:])))
        context = {"title": head.title, "body": body, "anchor": page.id(head.anchor)}
        if kind in self._own:
            edition = page.course.edition
            return page.templates.render(
                self._own[kind], number=head.number, edition=edition, **context
            )
        if kind in (*THEOREMS, "details", "important", "caution"):
            inventory.assets.add("textbook.css")
        if kind == "details":
            inventory.assets.add("tabs.js")
        template = "callout" if kind in CALLOUTS else "theorem" if kind in THEOREMS else kind
        return page.part(template, kind=kind, label=head.label, number=head.number, **context)

    def alert(self, quote: Node) -> str:
        """`> [!NOTE]`, or nothing for a plain quotation."""
        first = quote.children[0] if quote.children else quote
        found = _ALERT.match(first.text) if first.kind == "paragraph" else None
        if not found:
            return ""
        kind = found[1].lower()
        if kind not in CALLOUTS:
            advice = f"Write ::: {kind}." if kind in BLOCKS else suggest(kind, CALLOUTS)
            self._page.fault(self._page.line, f"[!{found[1]}] is no kind of callout. {advice}")
        first.text, first.row = first.text[found.end() :], first.row + 1
        block = Node("block", quote.row, quote.end_row, text=found[2], children=quote.children)
        block.info = kind if kind in CALLOUTS else "note"
        return self.write(block)

    def _head(self, node: Node) -> _Head:
        page, kind = self._page, node.info
        page.row = node.row
        typed, name = attributes.at_end(page, node.text)
        number, title = self._references.count(kind), self._prose.write(typed)
        text = " ".join(title.text.split())
        numbered = kind in _NUMBERED or kind not in BLOCKS
        label = f"{kind.capitalize()} {number}" if numbered else kind.capitalize()
        default = {
            "exercise": f"exercise {number}",
            "definition": f"term {self._prose.plain(typed)}",
        }.get(kind, "")
        anchor = page.anchor(name or default, exact=bool(name)) if name or default else ""
        shown = label if kind in (*_NUMBERED, *THEOREMS) or not text else text
        self._references.add(name, Target(shown, anchor, str(number) if numbered else ""))
        page.inventory.read(f"{label} {title.text}" if kind in _NUMBERED else title.text)
        return _Head(Markup(title.html), text, label, number, anchor)

    def _solution(self, node: Node) -> str:
        page = self._page
        if page.course.edition == "student":
            page.fault(
                page.line, "Jinja made this solution, so it was not cut. Type it as a block."
            )
            return ""
        with page.answer():
            head, body = self._head(node), self._write(node.children)
        anchor, edition = page.id(head.anchor), page.course.edition
        return page.part("solution", title=head.title, body=body, anchor=anchor, edition=edition)

    def _tabs(self, node: Node) -> str:
        page = self._page
        inside = [child for child in node.children if not child.is_comment]
        if node.info == "tab" or not inside or not all(child.is_block("tab") for child in inside):
            page.fault(page.line, '"::: tabs" holds "::: tab Name" blocks, and nothing else does.')
            return ""
        head = self._head(node)
        anchor = head.anchor or page.anchor(f"tabs {head.number}")
        tabs = []
        for tab in inside:
            head = self._head(tab)
            own = head.anchor or page.anchor(f"{anchor} {self._prose.plain(head.text)}")
            tabs.append(_Tab(head.title, self._write(tab.children), page.id(own)))
        page.inventory.assets.update(("textbook.css", "tabs.js"))
        return page.part("tabs", anchor=page.id(anchor), tabs=tabs)
