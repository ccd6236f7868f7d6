"""From the inline HTML of a rendered page to nodes."""

import html
import os
import re
from collections.abc import Iterable
from urllib.parse import unquote

from bs4.element import NavigableString, PageElement, PreformattedString, Tag

from engine.exchange.importers import document
from engine.exchange.importers.document import Node
from engine.exchange.importers.line_finder import LineFinder
from engine.exchange.importers.source import Source

_STYLES = {
    **dict.fromkeys(("em", "i"), "emphasis"),
    **dict.fromkeys(("strong", "b"), "strong"),
    **dict.fromkeys(("del", "s", "strike"), "strike"),
}
_KEPT = ("abbr", "cite", "ins", "kbd", "mark", "q", "samp", "small", "sub", "sup", "u", "var")
_UNWRAPPED = ("span", "font", "label", "tt", "big", "time", "picture", "source", "wbr", "button")
# Most icons decorate. These say something, as in a table of features.
_ICONS = {
    r"check(?:-all|-bold|-circle|-circle-fill)?|circle-check": "✓",
    r"close(?:-thick|-circle)?|x|xmark|x-circle": "✗",
    r"arrow-right": "→",
    r"arrow-left": "←",
    r"arrow-up": "↑",
    r"arrow-down": "↓",
    r"star(?:-fill)?": "★",
    r"alert|warning": "⚠",
}
_ICON_SET = re.compile(r"^\w+-(?:(?:solid|regular|brands)-)?|-(?:16|24)$")
_SIZE = r"\s*(\d+(?:\.\d+)?(?:%|px|r?em)?)"


def classes(tag: Tag) -> list[str]:
    return tag.get_attribute_list("class")


def attribute(tag: Tag, name: str) -> str:
    return str(tag.get(name) or "")


class InlineReader:
    def __init__(self, source: Source, finder: LineFinder) -> None:
        self._source, self._finder = source, finder
        self._said_icons = False

    def read(self, elements: Iterable[PageElement]) -> list[Node]:
        return [node for element in elements for node in self._element(element)]

    def formula(self, tag: Tag) -> Node:
        typed = tag.get_text().strip()
        place = self._finder.follow(typed)
        return document.math(place, typed[2:-2], display=typed.startswith("\\["))

    def _element(self, tag: PageElement) -> list[Node]:
        if isinstance(tag, NavigableString):
            place = self._finder.follow(tag)
            return [] if isinstance(tag, PreformattedString) else [document.text(place, str(tag))]
        assert isinstance(tag, Tag)
        place = self._finder.place
        if "arithmatex" in classes(tag):
            return [self.formula(tag)]
        if tag.has_attr("data-icon"):
            return self._icon(tag)
        if tag.name == "sup" and (mark := tag.find("a", class_="footnote-ref")):
            return [Node("footnote_mark", place, attribute(mark, "href").removeprefix("#fn:"))]
        if tag.name == "code":
            code = re.sub(r"^#![\w+#.-]+ +", "", tag.get_text())
            return [Node("code_span", self._finder.follow(code), code)]
        if tag.name == "br":
            return [Node("line_break", place)]
        if tag.name == "img":
            return self._image(tag)
        if "footnote-backref" in classes(tag) or {"critic", "comment"} <= set(classes(tag)):
            return []
        inner = self.read(tag.children)
        place = inner[0].place if inner else place
        name = attribute(tag, "id") or (attribute(tag, "name") if tag.name == "a" else "")
        anchor = [Node("anchor", place, name=name)] if name else []
        if tag.name == "a" and (address := attribute(tag, "href")):
            link = document.link(place, self._address(address), inner, attribute(tag, "title"))
            return [*anchor, link]
        if tag.name in _STYLES:
            return [*anchor, Node(_STYLES[tag.name], place, children=inner)]
        if tag.name in _KEPT:
            title = f' title="{html.escape(attribute(tag, "title"))}"' if tag.get("title") else ""
            start, end = (Node("tag", place, t) for t in (f"<{tag.name}{title}>", f"</{tag.name}>"))
            return [*anchor, start, *inner, end]
        if tag.name in (*_UNWRAPPED, "a", "p", "div"):
            return anchor + inner
        # No element of HTML, but a placeholder such as <your name>.
        pairs = ((key, " ".join(tag.get_attribute_list(key))) for key in tag.attrs)
        words = [f"{key}={value}" if value else key for key, value in pairs]
        return [document.text(place, f"<{' '.join([tag.name, *words])}>"), *inner]

    def _icon(self, tag: Tag) -> list[Node]:
        name = _ICON_SET.sub("", attribute(tag, "data-icon"))
        place = self._finder.follow(name)
        sign = next((sign for names, sign in _ICONS.items() if re.fullmatch(names, name)), "")
        stands_alone = tag.parent and tag.parent.name in ("a", "td", "th") and not tag.parent.text
        if sign or stands_alone:
            return [document.text(place, sign or name.replace("-", " "))]
        if not self._said_icons:
            self._source.note(place, "dropped the theme's icons, here and below")
        self._said_icons = True
        return []

    def _image(self, tag: Tag) -> list[Node]:
        address, _, scheme = attribute(tag, "src").partition("#")
        place = self._finder.follow(address)
        if scheme in ("only-dark", "gh-dark-mode-only"):
            self._source.note(place, f"dropped {address}, a picture for the dark theme only")
            return []
        sizes = (
            re.match(_SIZE, attribute(tag, side))
            or re.search(rf"(?<![\w-]){side}\s*:{_SIZE}", attribute(tag, "style"))
            for side in ("width", "height")
        )
        width, height = (size[1] if size else "" for size in sizes)
        return [document.image(place, self._address(address), attribute(tag, "alt"), width, height)]

    def _address(self, typed: str) -> str:
        """A link in Markdown starts from the page's file, and one in HTML from `page/`."""
        name, mark, anchor = typed.partition("#")
        folder = self._source.path.parent
        if not name or re.match(r"[a-zA-Z][\w+.-]*:|//", name):
            return typed
        starts = (
            [self._source.contents.root]
            if name[0] == "/"
            else [folder / self._source.path.stem, folder]
        )
        for start in reversed(starts) if not name.endswith("/") else starts:
            path = os.path.normpath(start / unquote(name).lstrip("/"))
            for ending in ("", ".md", "/index.md", "/README.md"):
                if os.path.isfile(path + ending):
                    found = os.path.relpath(path + ending, folder).replace(os.sep, "/")
                    return typed if found == unquote(name) else found + mark + anchor
        return typed
