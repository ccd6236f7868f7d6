"""What a link or a reference may lead to on a page, and the name that each gets there."""

import re
from typing import NamedTuple

from engine.exchange.importers.document import Node, plain_text, walk
from engine.exchange.importers.layout import Page
from engine.markup.raw_html import pieces_of

_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_ENDS_ROWS = re.compile(
    r"\s*(?:\\\\\s*)?\\end\{(?:equation|align|gather|multline|eqnarray|alignat|flalign)\*?\}\Z"
)
_INLINE = (
    "text",
    "code_span",
    "emphasis",
    "strong",
    "strike",
    "link",
    "image",
    "tag",
    "line_break",
    "reference",
    "citation",
)


class Target(NamedTuple):
    page: Page
    node: Node
    hidden: bool
    """Whether it is in a solution."""


class Targets:
    def __init__(self, page: Page) -> None:
        self.labelled: dict[str, Target] = {}
        """By the label that was typed, in lower case."""
        self.hidden: set[Node] = set()
        self._headings: dict[str, Target] = {}
        self._page = page
        self._names = {"top"}
        self._collect(page.document.nodes, hidden=False)
        self.numbers = _number_captions(page)
        """Such as "Table 2", for what a lesson does not number by itself."""

    def at(self, anchor: str) -> Target | None:
        """Each tool spells a heading's anchor in its own way, so only letters and digits count."""
        return (
            self.labelled.get(anchor.lower())
            or self._headings.get(_letters(anchor))
            or next(
                (
                    target
                    for label, target in self.labelled.items()
                    if _letters(label) == _letters(anchor)
                ),
                None,
            )
        )

    def name_of(self, node: Node) -> str:
        """A heading is given one only when something links to it."""
        node.name = node.name or self._free(plain_text(node.children))
        return node.name

    def _collect(self, nodes: list[Node], *, hidden: bool) -> None:
        labels: list[str] = []
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            labels += filter(None, [node.name])
            if node.kind == "anchor" and following and following.kind not in _INLINE:
                node.name = ""
                continue
            target = Target(self._page, node, hidden or node.is_block("solution"))
            self.hidden.update([node] * target.hidden)
            node.name = (
                self._free(labels[0] if labels else "figure")
                if labels or node.kind == "figure"
                else ""
            )
            for label in labels:
                self.labelled.setdefault(label.lower(), target)
            labels = []
            if node.kind == "heading":
                self._heading(target)
            elif node.kind == "math":
                self._formula(target)
            elif node.kind in ("html", "tag"):
                self._html(target)
            if node.title or node.children:
                self._collect([*node.title, *node.children], hidden=target.hidden)

    def _heading(self, target: Target) -> None:
        """A title that is used again gets a number."""
        title = key = _letters(plain_text(target.node.children))
        number = 0
        while key in self._headings:
            number += 1
            key = f"{title}{number}"
        self._headings[key] = target

    def _formula(self, target: Target) -> None:
        node = target.node

        def renamed(found: re.Match[str]) -> str:
            own = Node("math", node.place, name=self._free(found[1]))
            self.labelled.setdefault(found[1].strip().lower(), target._replace(node=own))
            names.append(own.name)
            return f"\\label{{{own.name}}}"

        names: list[str] = []
        node.text = _LABEL.sub(renamed, node.text)
        if names:
            node.name = names[0]
        elif node.name:
            end = found.start() if (found := _ENDS_ROWS.search(node.text)) else len(node.text)
            node.text = f"{node.text[:end]} \\label{{{node.name}}}{node.text[end:]}"

    def _html(self, target: Target) -> None:
        for piece in pieces_of(target.node.text):
            for key, value in piece.attributes:
                if value and (key == "id" or (key, piece.name) == ("name", "a")):
                    self._names.add(value)
                    own = Node("anchor", target.node.place, name=value)
                    self.labelled.setdefault(value.lower(), target._replace(node=own))

    def _free(self, label: str) -> str:
        name = stem = re.sub(r"\W+", "-", label.lower()).strip("-")[:80].strip("-") or "section"
        number = 1
        while name in self._names:
            number += 1
            name = f"{stem}-{number}"
        self._names.add(name)
        return name


def name_to_keep(name: str, title: list[Node], page_text: str) -> str:
    """A tool names every heading. One that only spells the title is found without being written."""
    return name if f"#{name}" in page_text or _letters(name) != _letters(plain_text(title)) else ""


def _number_captions(page: Page) -> dict[Node, str]:
    nodes = list(walk(page.document.nodes))
    # A build numbers pictures as figures, so outputs can share that word only with none.
    has_figures = any(node.kind == "figure" for node in nodes)
    words = {"table": "Table", "code": "Listing", "cell": "Output" if has_figures else "Figure"}
    numbers = {}
    for kind, word in words.items():
        named = (node for node in nodes if node.kind == kind and node.name and node.title)
        for number, node in enumerate(named, 1):
            numbers[node] = f"{word} {number}"
            node.title.insert(0, Node("text", node.place, f"{word} {number}. "))
    return numbers


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def hoist_footnotes(page: Page) -> None:
    """To the end, where no edition cuts them. One that nothing cites is never shown."""
    nodes = list(walk(page.document.nodes))
    labels: dict[str, str] = {}
    for node in (node for node in nodes if node.kind == "footnote"):
        label = str(len(labels) + 1)
        if labels.setdefault(node.text, label) == label:
            page.document.nodes.append(Node("footnote", node.place, label, node.children))
        node.become(Node("group", node.place))
    for node in (node for node in nodes if node.kind == "footnote_mark"):
        known = node.text in labels
        node.kind, node.text = (
            (node.kind, labels[node.text]) if known else ("text", f"[^{node.text}]")
        )
