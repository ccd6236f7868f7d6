"""Make a document's own HTML fit for a lesson: inert, balanced, and with addresses that work."""

import html
import re
from collections.abc import Callable

from engine.exchange.importers import document
from engine.exchange.importers.document import Node
from engine.exchange.importers.escaping import attribute, escape
from engine.exchange.importers.formulas import FormulaCheck
from engine.exchange.importers.layout import Page
from engine.exchange.importers.math_rules import FORMULA, formula_in
from engine.exchange.importers.pictures import REMOTE, Pictures
from engine.exchange.importers.summary import Place
from engine.markup.raw_html import VOID, Piece, pieces_of

_ACTIVE = ("script", "style", "iframe", "object", "embed", "link", "meta", "base", "textarea")
_WRAPPERS = ("html", "head", "body")
_SELF_CLOSING = ("p", "li", "td", "th", "tr", "dt", "dd", "thead", "tbody", "option")
_LOADED = ("src", "poster", "xlink:href")
_COMMENT = re.compile(r"<!--(?!-?>)(?:(?!-->).)*-->\s*", re.DOTALL)


class TypedHtml:
    def __init__(
        self,
        page: Page,
        pictures: Pictures,
        formulas: FormulaCheck,
        link_address: Callable[[str, Place], str | None],
    ) -> None:
        self._note, self._pictures, self._formulas = page.source.note, pictures, formulas
        self._link_address = link_address
        self._open: list[str] = []
        self._skipped = ""
        """The element whose content is being dropped."""

    def clean(self, nodes: list[Node]) -> None:
        """What is opened in a cell or a `:::` block is closed there."""
        around, self._open = self._open, []
        cleaned: list[Node] = []
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            self._node(node)
            cleaned.append(node)
            if not following or following.place.cell != node.place.cell:
                if closing := self._close(0):
                    cleaned.append(Node("html", node.place, closing))
                self._skipped = ""
        nodes[:], self._open = cleaned, around

    def _node(self, node: Node) -> None:
        if node.kind in ("html", "tag"):
            if not _COMMENT.fullmatch(node.text):
                node.text = self._markup(node)
        elif node.kind == "block":
            depth = len(self._open)
            self._inside(node.title)
            node.title += [Node("tag", node.place, self._close(depth))] * bool(node.title)
            self.clean(node.children)
        elif self._skipped and node.kind in ("text", "code_span", "math"):
            node.become(document.text(node.place, ""))
        else:
            self._inside([*node.title, *node.children])
            if node.kind in ("paragraph", "heading"):
                self._skipped = ""

    def _inside(self, nodes: list[Node]) -> None:
        for node in nodes:
            self._node(node)

    def _markup(self, node: Node) -> str:
        written, place = "", node.place
        for piece in pieces_of(node.text):
            if self._skipped:
                self._skipped *= (piece.kind, piece.name) != ("end", self._skipped)
            elif piece.kind == "text":
                written += self._text(piece.typed, place)
            elif piece.name and piece.name not in _WRAPPERS:
                name = "code" if (piece.name, node.kind) == ("pre", "tag") else piece.name
                write = self._start if piece.kind == "start" else self._end
                written += write(piece._replace(name=name), place)
            place = place.down(piece.typed.count("\n"))
        written += self._close(self._open.index("pre")) if "pre" in self._open else ""
        return re.sub(r"\n\s+", "\n", written)

    def _text(self, typed: str, place: Place) -> str:
        if "pre" in self._open:
            return typed.replace("<", "&lt;").replace("\n", "&#10;")
        text, written, position = html.unescape(typed), "", 0
        for found in () if "code" in self._open else FORMULA.finditer(text):
            if formula := formula_in(found):
                node = document.math(place, formula[0], display=formula[1])
                self._formulas.check(node, is_block=False)
                written += escape(
                    text[position : found.start()],
                    in_html=True,
                    starts_line=not position and not self._open,
                )
                marks = "$${}$$" if formula[1] else "\\({}\\)"
                is_math = node.kind == "math"
                written += (
                    marks.format(node.text)
                    if is_math
                    else f"<code>{escape(node.text, in_html=True)}</code>"
                )
                position = found.end()
        return written + escape(
            text[position:], in_html=True, starts_line=not position and not self._open
        )

    def _start(self, tag: Piece, place: Place) -> str:
        attributes = {
            name: value for name, value in tag.attributes if re.fullmatch(r"[a-z][\w:-]*", name)
        }
        is_empty = tag.name in VOID or tag.typed.endswith("/>")
        if tag.name in _ACTIVE:
            self._skipped = "" if is_empty else tag.name
            source = (attributes.get("src") or attributes.get("data") or "").strip()
            if (
                tag.name != "script"
                and source
                and (address := self._pictures.address(source, place))
            ):
                return _link(address, attributes.get("title") or source)
            self._note(place, f"dropped a <{tag.name}> element")
            return ""
        if not re.fullmatch(r"[a-z][a-z0-9-]*", tag.name):
            return escape(tag.typed, in_html=True)
        written = ""
        for name, value in attributes.items():
            if name.startswith("on") or name == "srcset" or "url(" in (value or ""):
                self._note(place, f"dropped the attribute {name} of a <{tag.name}>")
                continue
            if value and name == "href" and tag.name in ("a", "area"):
                value = self._link_address(value.strip(), place)
                if not value:
                    continue
            elif value and name in (*_LOADED, "href") and not value.startswith("#"):
                value = self._pictures.address(value.strip(), place)
                if not value or REMOTE.match(value):
                    label = attributes.get("alt") or (
                        "Picture" if tag.name == "img" else "Recording"
                    )
                    is_link = value and "a" not in self._open
                    return _link(value or "", label) if is_link else escape(label, in_html=True)
            written += f" {name}" if value is None else f' {name}="{attribute(value)}"'
        if tag.name == "img" and "alt" not in attributes:
            written += ' alt=""'
        self._open += [tag.name] * (not is_empty)
        return f"<{tag.name}{written}>" + f"</{tag.name}>" * (is_empty and tag.name not in VOID)

    def _end(self, tag: Piece, place: Place) -> str:
        if tag.name not in self._open:
            return "<br>" * (tag.name == "br")
        depth = len(self._open) - self._open[::-1].index(tag.name)
        closing = self._close(depth)
        return f"{closing}</{self._open.pop()}>"

    def _close(self, depth: int) -> str:
        names, self._open[depth:] = self._open[depth:], []
        return "".join(f"</{name}>" for name in reversed(names) if name not in _SELF_CLOSING)


def _link(address: str, label: str) -> str:
    return f'<a href="{attribute(address)}">{escape(label, in_html=True)}</a>'
