"""The HTML that an author typed, with its links checked and its tables framed."""

from markupsafe import escape

from engine.markup.inline import decoded
from engine.markup.placeholders import PLACEHOLDER
from engine.markup.raw_html import VOID, Piece, pieces_of
from engine.render.figures.downloads import Cell, Downloads, cell_of
from engine.render.links import typed_address
from engine.render.page import Fragment, Page

_IDS = ("id", "name", "for", "aria-labelledby", "aria-describedby")
_ADDRESSES = ("href", "xlink:href", "src", "poster", "srcset")
_UNREAD = ("svg", "script", "style")
_WITHIN_A_WORD = ("a", "b", "em", "i", "mark", "small", "span", "strong", "sub", "sup", "u")


class Tags:
    def __init__(self, page: Page, downloads: Downloads) -> None:
        self.in_link = False
        self._page, self._downloads = page, downloads
        self._unread: list[str] = []
        """An element that search must leave out, once for each of its name that is open."""

    @property
    def searched(self) -> bool:
        return not self._unread

    def write(self, markup: str) -> Fragment:
        html: list[str] = []
        text: list[str] = []
        tables: list[tuple[int, list[list[Cell]]]] = []
        cell: list[tuple[str, str]] = []
        for piece in pieces_of(markup):
            written = self._piece(piece)
            self._page.row += piece.typed.count("\n")
            html.append(written.html)
            text.append(written.text if self.searched else " ")
            cell += [(piece.typed, written.text)] * (piece.kind == "text")
            tag = piece.kind, piece.name
            if tag == ("start", "table"):
                tables.append((len(html) - 1, []))
            elif tag == ("start", "tr") and tables:
                tables[-1][1].append([])
            elif piece.name in ("td", "th") and tables and tables[-1][1]:
                if piece.kind == "end":
                    typed, shown = ("".join(part[n] for part in cell) for n in (0, 1))
                    tables[-1][1][-1].append(cell_of(self._page, typed, shown))
                cell = []
            elif tag == ("end", "table") and tables:
                start, rows = tables.pop()
                if any(rows):
                    html[start:] = [self._downloads.framed("".join(html[start:]), rows)]
        return Fragment("".join(html), "".join(text))

    def _piece(self, piece: Piece) -> Fragment:
        page = self._page
        if piece.kind in ("text", "other"):
            html, text = page.place(piece.typed, is_html=True)
            return Fragment(html, decoded(text) if piece.kind == "text" else "")
        opens = piece.kind == "start" and piece.name not in VOID and piece.typed[-2:] != "/>"
        skipped = piece.name in _UNREAD or ("data-search", "skip") in piece.attributes
        if opens and (self._unread[-1:] == [piece.name] or (skipped and not self._unread)):
            self._unread.append(piece.name)
        elif piece.kind == "end" and self._unread[-1:] == [piece.name]:
            self._unread.pop()
        self.in_link = opens if piece.name == "a" else self.in_link
        page.in_table = opens if piece.name == "table" else page.in_table
        return Fragment(self._tag(piece), "" if piece.name in _WITHIN_A_WORD else " ")

    def _tag(self, tag: Piece) -> str:
        values = [value and self._value(tag.name, name, value) for name, value in tag.attributes]
        if values == [value for _, value in tag.attributes] and not PLACEHOLDER.search(tag.typed):
            return tag.typed
        attributes = "".join(
            f" {self._page.as_text(name)}" + ("" if value is None else f'="{escape(value)}"')
            for (name, typed), value in zip(tag.attributes, values, strict=True)
            if value or not (typed and name == "href")
        )
        slash = "/" * (tag.kind == "end")
        return f"<{slash}{tag.name}{attributes}{'/' * tag.typed.endswith('/>')}>"

    def _value(self, tag: str, name: str, value: str) -> str:
        page = self._page
        if name == "srcset" and not value.startswith("data:"):
            pictures = (part.strip().partition(" ") for part in value.split(","))
            return ", ".join(f"{typed_address(page, a, loads=True)}{b}{c}" for a, b, c in pictures)
        if name in _ADDRESSES or (tag, name) == ("object", "data"):
            return typed_address(page, value, loads=tag not in ("a", "area"))
        text = page.as_text(value)
        return " ".join(map(page.id, text.split())) if name in _IDS else text
