"""The HTML that an author types: what counts as a tag, and a block of it taken apart."""

import re
from html.parser import HTMLParser
from typing import NamedTuple


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ATTRIBUTE = r"""([a-zA-Z_:@][\w:.-]*+)(\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'=<>`]++))?"""
TAG = (
    r"<!---->|<(?P<slash>/?)(?P<name>[a-zA-Z][a-zA-Z0-9-]*+)"
    rf"(?P<attributes>(?>(?:\s++{_ATTRIBUTE})*))\s*+(?P<empty>/?)>"
)
VOID = _names("area base br col embed hr img input link meta param source track wbr")
_ELEMENTS = VOID | _names(
    """a abbr address article aside audio b bdi bdo big blockquote button canvas caption center cite
    code colgroup data datalist dd del details dfn dialog div dl dt em fieldset figcaption figure
    font footer form h1 h2 h3 h4 h5 h6 header hgroup i iframe ins kbd label legend li main map mark
    menu meter nav noscript object ol optgroup option output p picture pre progress q rp rt ruby s
    samp script section select small span strike strong style sub summary sup table tbody td
    template textarea tfoot th thead time tr tt u ul var video
    svg circle clippath defs desc ellipse g image line lineargradient marker mask path pattern
    polygon polyline radialgradient rect stop symbol text title tspan use
    math annotation menclose mfrac mi mn mo mover mroot mrow mspace msqrt mstyle msub msubsup msup
    mtable mtd mtext mtr munder munderover semantics"""
)
_FLAGS = _names(
    """allowfullscreen alt async autofocus autoplay border checked contenteditable controls
    crossorigin default defer disabled download hidden inert itemscope loop markdown multiple muted
    nowrap open playsinline popover readonly required reversed sandbox selected"""
)


def is_markup(tag: re.Match[str], page: str) -> bool:
    """`x<y and y>z` and `List<Object>` fit the form of a tag, and are text."""
    name = (tag["name"] or "").lower()
    if not name:
        return True
    if name not in _ELEMENTS and "-" not in name:
        return False
    attributes = re.findall(_ATTRIBUTE, tag["attributes"])
    if any(not (value or key.lower() in _FLAGS or "-" in key) for key, value in attributes):
        return False
    if tag["slash"] or tag["empty"] or attributes:
        return True
    is_type = tag["name"].istitle() and tag.string[tag.start() - 1 : tag.start()].isalnum()
    return (name in VOID and not is_type) or f"</{tag['name']}" in page


class Piece(NamedTuple):
    kind: str
    """`start`, `end`, `text` or `other`."""
    typed: str
    name: str = ""
    attributes: tuple[tuple[str, str | None], ...] = ()


def pieces_of(markup: str) -> list[Piece]:
    """Joined, they give the HTML again, less its comments."""
    parser = _Parser(markup)
    parser.feed(markup)
    parser.close()
    ends = [*(start for start, _ in parser.found[1:]), len(markup)]
    return [
        piece._replace(typed=markup[start:end])
        for (start, piece), end in zip(parser.found, ends, strict=True)
        if piece.kind != "comment" or not markup.startswith("<!--", start)
    ]


class _Parser(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self.found = [(0, Piece("other", ""))]
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", markup))]

    def _add(self, piece: Piece) -> None:
        line, column = self.getpos()
        self.found.append((self._line_starts[line - 1] + column, piece))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add(Piece("start", "", tag, tuple(attrs)))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self._add(Piece("end", "", tag))

    def handle_data(self, data: str) -> None:
        self._add(Piece("text", ""))

    def handle_comment(self, data: str) -> None:
        self._add(Piece("comment", ""))

    def handle_pi(self, data: str) -> None:
        self._add(Piece("other", ""))

    handle_decl = unknown_decl = handle_pi  # type: ignore[assignment]
