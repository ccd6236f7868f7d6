"""From markdown-it's tokens to nodes, for the Markdown that all dialects share."""

import re
from collections.abc import Iterable
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from engine.exchange.importers import document
from engine.exchange.importers.document import Node
from engine.exchange.importers.math_rules import math_plugin
from engine.exchange.importers.source import Source
from engine.exchange.importers.summary import Place

_CONTAINERS = {
    "paragraph": "paragraph",
    "blockquote": "quote",
    "em": "emphasis",
    "strong": "strong",
    "s": "strike",
    "dl": "definitions",
    "dt": "term",
    "dd": "meaning",
}
_LEAVES = {
    "text": "text",
    "text_special": "text",
    "code_inline": "code_span",
    "html_block": "html",
    "html_inline": "tag",
    "hr": "rule",
}
_ALERT = re.compile(r"\[!(\w+)\][-+]?[ \t]*")


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url

    def validateLink(self, url: str) -> bool:
        """Addresses are judged later, so that each one that is dropped is reported."""
        return True


def new_parser() -> MarkdownIt:
    """CommonMark with tables, strikes, footnotes, definition lists and MathJax's formulas."""
    parser = _Parser("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    return parser.use(deflist_plugin).use(math_plugin)


class Converter:
    """A dialect adds or overrides `on_TYPE(token, place)` for each type of token of its own."""

    def __init__(self, source: Source, parser: MarkdownIt) -> None:
        self.source, self.parser = source, parser
        self.env: dict[str, Any] = {}
        """markdown-it's, which keeps link definitions from one piece of text to the next."""
        self._start = self._line = source.start

    def blocks(self, text: str, place: Place) -> list[Node]:
        """`place` is that of the text's first line. An `on_` method may call this."""
        return self._convert(self.parser.parse(text, self.env), place)

    def inline(self, text: str, place: Place) -> list[Node]:
        return self._convert(self.parser.parseInline(text.strip(), self.env), place)

    def children(self, token: SyntaxTreeNode) -> list[Node]:
        return self.nodes(token.children)

    def nodes(self, tokens: Iterable[SyntaxTreeNode]) -> list[Node]:
        nodes: list[Node] = []
        for token in tokens:
            if token.map and token.type != "inline":
                self._line = self._start.down(token.map[0])
            nodes += getattr(self, f"on_{token.type}", self._other)(token, self._line)
        return nodes

    def _convert(self, tokens: Any, place: Place) -> list[Node]:
        before = self._start, self._line
        self._start = self._line = place
        nodes = self.children(SyntaxTreeNode(tokens))
        self._start, self._line = before
        return nodes

    def _other(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        if token.type in _CONTAINERS:
            return [Node(_CONTAINERS[token.type], place, children=self.children(token))]
        if token.type in _LEAVES:
            return [Node(_LEAVES[token.type], place, token.content)]
        if token.type != "inline" and not token.children:
            self.source.note(place, f"dropped a {token.type.replace('_', ' ')}")
        return self.children(token)

    def on_softbreak(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        self._line = place.down(1)
        return [document.text(place, "\n")]

    def on_hardbreak(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        self._line = place.down(1)
        return [Node("line_break", place)]

    def on_heading(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        return [document.heading(place, int(token.tag[1]), self.children(token))]

    def on_blockquote(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        blocks = self.children(token)
        words = blocks[0].children if blocks and blocks[0].kind == "paragraph" else []
        alert = _ALERT.match(words[0].text) if words and words[0].kind == "text" else None
        if not alert:
            return [Node("quote", place, children=blocks)]
        words[0].text = words[0].text[alert.end() :]
        end = next((n for n, node in enumerate(words) if node.text == "\n"), len(words))
        title, blocks[0].children = words[:end], words[end + 1 :]
        return [
            document.block(place, alert[1], blocks, title if document.plain_text(title) else ())
        ]

    def on_bullet_list(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        start = int(token.attrs.get("start", 1)) if token.type == "ordered_list" else None
        inner = (child for item in token.children for child in item.children)
        tight = all(child.hidden for child in inner if child.type == "paragraph")
        return [document.item_list(place, map(self.children, token.children), start, tight=tight)]

    on_ordered_list = on_bullet_list

    def on_table(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        rows = [row for section in token.children for row in section.children]
        align = [str(cell.attrs.get("style", "")).partition(":")[2] for cell in rows[0].children]
        cells = [[self.children(cell) for cell in row.children] for row in rows]
        return [document.table(place, cells, align=align)]

    def on_fence(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        language = re.search(r"[\w+#-]+", token.info)
        if language and language[0] == "math":
            return [document.math(place, token.content, display=True)]
        return [document.code(place, token.content, language[0] if language else "")]

    on_code_block = on_fence

    def on_link(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        address, tooltip = str(token.attrs["href"]), str(token.attrs.get("title", ""))
        return [document.link(place, address, self.children(token), tooltip)]

    def on_image(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        alt = document.plain_text(self.children(token))
        width, height = (str(token.attrs.get(side, "")) for side in ("width", "height"))
        return [document.image(place, str(token.attrs["src"]), alt, width, height)]

    def on_math_inline(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        return [document.math(place, token.content)]

    def on_math_block(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        """`info` holds the label of `$$ … $$ (label)` or `$$ … $$ {#label}`."""
        return [document.math(place, token.content, display=True, name=token.info)]

    def on_footnote_ref(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        return [Node("footnote_mark", place, token.meta["label"])]

    def on_footnote_reference(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        return [Node("footnote", place, token.meta["label"], self.children(token))]
