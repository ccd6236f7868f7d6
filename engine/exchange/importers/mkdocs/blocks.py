"""From the blocks of a rendered page to nodes."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from bs4.element import PageElement, Tag

from engine.exchange.importers import document
from engine.exchange.importers.document import Node
from engine.exchange.importers.line_finder import LineFinder
from engine.exchange.importers.mkdocs.annotations import with_annotations
from engine.exchange.importers.mkdocs.fences import fence_nodes
from engine.exchange.importers.mkdocs.inline import InlineReader, attribute, classes
from engine.exchange.importers.mkdocs.parser import Fence
from engine.exchange.importers.source import Source
from engine.exchange.importers.targets import name_to_keep
from engine.exchange.importers.unread_marks import report_unread_marks

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_AS_HTML = (
    "audio",
    "canvas",
    "embed",
    "form",
    "iframe",
    "input",
    "math",
    "object",
    "script",
    "select",
    "style",
    "svg",
    "template",
    "textarea",
    "video",
)
_BLOCKS = {
    *_HEADINGS,
    *_AS_HTML,
    *("article", "aside", "blockquote", "center", "details", "div", "dl", "figcaption", "figure"),
    *("footer", "header", "hr", "li", "main", "nav", "ol", "p", "pre", "section", "table", "ul"),
}
_ANSWER = re.compile(r"(?i)(?:solution|answer)s?")
_KINDS = {"question": "exercise", "help": "note", "faq": "note", "quote": "note", "cite": "note"}
_BLOCK_MARKS = r"""(?:!!!|\?\?\?\+?|///)(?= ?[a-zA-Z"])|===(?= ")|```+"""
_NO_KIND = ("admonition", "annotate", "inline", "end")


class BlockReader:
    def __init__(self, source: Source, finder: LineFinder, fences: Sequence[Fence]) -> None:
        self._source, self._finder, self._fences = source, finder, fences
        self._inline = InlineReader(source, finder)

    def read(self, elements: Iterable[PageElement]) -> list[Node]:
        nodes: list[Node] = []
        for are_blocks, run in groupby(list(elements), _is_block):
            if not are_blocks:
                inline = _trimmed(self._inline.read(run))
                advice = "Quote its title, and indent by four spaces at each level."
                report_unread_marks(inline, _BLOCK_MARKS, advice, self._source)
                nodes += _paragraph(inline)
                continue
            for tag in run:
                assert isinstance(tag, Tag)
                nodes += self._marked(tag, self._block(tag))
        return with_annotations(nodes)

    def _marked(self, tag: Tag, nodes: list[Node]) -> list[Node]:
        """What any element's attributes can say."""
        if not nodes:
            return []
        place, name = nodes[0].place, attribute(tag, "id")
        if _is_hidden(tag) and not nodes[0].is_block("solution"):
            self._source.note(place, "made hidden content a solution, which students don't see")
            nodes = [document.block(place, "solution", nodes)]
        if "annotate" in classes(tag):
            nodes[-1].options["annotated"] = nodes
        if name and nodes[0].name != name and tag.name not in _HEADINGS:
            return [Node("anchor", place, name=name), *nodes]
        return nodes

    def _block(self, tag: Tag) -> list[Node]:
        place, kinds = self._finder.place, classes(tag)
        if tag.name in _HEADINGS:
            words = self._inline.read(tag.children)
            name = name_to_keep(attribute(tag, "id"), words, self._finder.text)
            return [document.heading(self._finder.place, int(tag.name[1]), words, name)]
        if tag.name in _AS_HTML or (tag.name == "table" and tag.select("[colspan], [rowspan]")):
            return [Node("html", self._finder.follow(attribute(tag, "src") or tag.text), str(tag))]
        if tag.name == "details" or "admonition" in kinds:
            return [self._admonition(tag)]
        if "arithmatex" in kinds:
            return [self._inline.formula(tag)]
        if "tabbed-set" in kinds:
            return self._tabs(tag)
        if "footnote" in kinds:
            return [self._footnote(note) for note in tag.select(":scope > ol > li")]
        if "toc" in kinds:  # Every page has its own list of headings.
            return []
        match tag.name:
            case "pre":
                number = attribute(tag, "data-fence")
                is_fence = number.isdecimal() and int(number) < len(self._fences)
                fence = self._fences[int(number)] if is_fence else Fence(tag.text, "", {}, "")
                return fence_nodes(fence, self._finder.follow(fence.code), self._source)
            case "hr":
                return [] if tag.find_parent(class_="cards") else [Node("rule", place)]
            case "blockquote":
                return [Node("quote", place, children=self.read(tag.children))]
            case "ul" | "ol" if tag.parent and "cards" in classes(tag.parent):
                cards = (self._marked(card, self.read(card.children)) for card in _tags(tag))
                return [node for card in cards for node in (*card, Node("rule", place))]
            case "ul" | "ol":
                return [self._list(tag)]
            case "dl":
                parts = list(map(self._defined, _tags(tag)))
                if all(part.children for part in parts):
                    return [Node("definitions", place, children=parts)]
                return [
                    node
                    for part in parts
                    for node in (
                        _paragraph(part.children) if part.kind == "term" else part.children
                    )
                ]
            case "table":
                return self._table(tag)
            case "figure":
                return self._figure(tag)
        blocks = self.read(tag.children)
        if tag.name == "a" and tag.has_attr("href"):
            address = attribute(tag, "href")
            blocks += _paragraph([document.link(place, address, [document.text(place, address)])])
        return blocks

    def _admonition(self, tag: Tag) -> Node:
        kinds = [word for word in classes(tag) if word not in _NO_KIND]
        kind = next(filter(_ANSWER.fullmatch, kinds), kinds[0] if kinds else "note")
        header = tag.select_one(":scope > summary, :scope > .admonition-title")
        typed = header.extract().get_text().strip() if header else ""
        place = self._finder.follow(kind if kinds else typed)
        is_typed = header is not None and typed.lower() != " ".join(kinds or [kind])
        title = self._inline.read(header.children) if header and is_typed else []
        is_folded = tag.name == "details" and (not tag.has_attr("open") or _ANSWER.search(typed))
        if _ANSWER.fullmatch(kind):
            kind = "solution"
        elif tag.name == "details" and kind in ("success", "check", "done"):
            if not _ANSWER.search(typed):
                self._source.note(place, "made this a solution, as such a fold usually holds one")
            kind = "solution"
        elif is_folded:
            kind, title = "details", title or [document.text(place, kind.capitalize())]
        if kind == "solution" and _ANSWER.fullmatch(typed):
            title = []
        blocks = self.read(tag.children)
        if kind in ("quote", "cite") and not title:
            return Node("quote", place, children=blocks)
        return document.block(place, _KINDS.get(kind, kind), blocks, title)

    def _tabs(self, tag: Tag) -> list[Node]:
        tabs, place = [], self._finder.place
        labels = tag.select(":scope > label, :scope > .tabbed-labels > label")
        bodies = tag.select(":scope > div > .tabbed-block") or tag.select(
            ":scope > .tabbed-content"
        )
        for label, body in zip(labels, bodies, strict=False):
            title = self._inline.read(label.children)
            tabs.append(document.block(self._finder.place, "tab", self.read(body.children), title))
        return [document.block(tabs[0].place if tabs else place, "tabs", tabs)]

    def _footnote(self, tag: Tag) -> Node:
        label = attribute(tag, "id").removeprefix("fn:")
        with self._finder.aside(f"[^{label}]:"):
            return Node("footnote", self._finder.place, label, self.read(tag.children))

    def _list(self, tag: Tag) -> Node:
        first = attribute(tag, "start")
        start = None if tag.name == "ul" else int(first) if first.isdecimal() else 1
        items = [
            self._marked(item, self.read(item.children) if item.name == "li" else self._block(item))
            for item in _tags(tag)
        ]
        place = items[0][0].place if items and items[0] else self._finder.place
        return document.item_list(place, items, start, tight=not tag.select(":scope > li > p"))

    def _defined(self, tag: Tag) -> Node:
        if tag.name == "dt":
            return Node(
                "term", self._finder.place, children=_trimmed(self._inline.read(tag.children))
            )
        return Node("meaning", self._finder.place, children=self.read(tag.children))

    def _table(self, tag: Tag) -> list[Node]:
        typed = [_tags(row) for row in tag.find_all("tr") if row.find_parent("table") is tag]
        if not typed:
            return self.read(tag.children)
        caption = self._inline.read(tag.caption.children) if tag.caption else []
        rows = [[self._cell(cell) for cell in row] for row in typed]
        sides = (re.search("left|center|right", attribute(cell, "style")) for cell in typed[0])
        table = document.table(
            self._finder.place,
            rows,
            has_header=all(cell.name == "th" for cell in typed[0]),
            align=[side[0] if side else "" for side in sides],
            caption=caption,
        )
        return [table]

    def _cell(self, tag: Tag) -> list[Node]:
        blocks = self._marked(tag, self.read(tag.children))
        return blocks[0].children if [node.kind for node in blocks] == ["paragraph"] else blocks

    def _figure(self, tag: Tag) -> list[Node]:
        footer = tag.find("figcaption")
        if footer:
            footer.extract()
        blocks, name = self.read(tag.children), attribute(tag, "id")
        caption = _trimmed(self._inline.read(footer.children)) if footer else []
        only = blocks[0] if len(blocks) == 1 else None
        if caption and only and [node.kind for node in only.children] == ["image"]:
            return [document.figure(only.place, only.children[0], caption, name)]
        if only and only.kind in ("table", "code") and not only.title:
            only.title, only.name = caption, name
            return blocks
        return blocks + _paragraph(caption)


def _tags(parent: Tag) -> list[Tag]:
    return [child for child in parent.children if isinstance(child, Tag)]


def _is_block(element: PageElement) -> bool:
    if not isinstance(element, Tag) or element.name == "code":
        return False
    return element.name in _BLOCKS or _is_hidden(element) or any(map(_is_block, element.children))


def _is_hidden(tag: Tag) -> bool:
    by_style = re.search(r"display:\s*none|visibility:\s*hidden", attribute(tag, "style"))
    return bool(by_style or tag.has_attr("hidden") or any(map(_ANSWER.fullmatch, classes(tag))))


def _paragraph(inline: list[Node]) -> list[Node]:
    inline = _trimmed(inline)
    if all(node.kind == "anchor" for node in inline):
        return inline
    return [document.paragraph(inline[0].place, inline)]


def _trimmed(inline: list[Node]) -> list[Node]:
    shown = [
        n
        for n, node in enumerate(inline)
        if node.text.strip() or node.kind not in ("text", "line_break")
    ]
    inline = inline[shown[0] : shown[-1] + 1] if shown else []
    if inline and inline[0].kind == "text":
        inline[0].text = inline[0].text.lstrip()
    if inline and inline[-1].kind == "text":
        inline[-1].text = inline[-1].text.rstrip()
    return inline
