"""The text within a block, as Python-Markdown's element tree."""

import functools
import html
import re
from collections.abc import Mapping
from html.entities import html5
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import markdown
from markdown import inlinepatterns as patterns
from markdown.util import ETX, STX, AtomicString
from markdown_it.common.utils import normalizeReference

from engine.markup.raw_html import TAG, is_markup

LONGEST = 50_000
"""Python-Markdown's time grows with the square of it."""

Match = tuple[Element | str | None, int | None, int | None]
_NO_MATCH = (None, None, None)
_EMBEDDED_PICTURE = re.compile(r";base64,[A-Za-z0-9+/=]++")
_ENTITY = re.compile(r"&((?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{1,32});)")
_ESCAPED = re.compile(r"&#([0-9]{2,3});")
_MARKUP = re.compile(r"[*_\[<\\~@]|  \n|://|www\.")
_BRACKETED = r"((?>(?:[^\[\]]++|\[[^\[\]]*+\])*))\]"
_ADDRESS = (
    r"(?<![^\s*_~(\"'\[])(?:(?:https?://|www\.)[\w-][^\s<\ufdd0-\ufdef\x02]*+"
    r"|(?P<mail>[a-zA-Z0-9][\w.+-]{0,63}+@[\w-]++(?>(?:\.[\w-]++)+)))"
)
# Each pattern costs time on every piece of text, so a text gets only those that it could match.
_PATTERNS = {
    "[": ("reference", "link", "short_reference"),
    "![": ("image_link", "image_reference", "short_image_ref"),
    "[^": ("note_mark",),
    "^[": ("note",),
    "<": ("autolink", "automail", "html"),
    "\\": ("escape",),
    "~~": ("del",),
    "  \n": ("linebreak",),
    "@": ("citation", "author", "mail_address"),
    "://": ("address",),
    "www.": ("www_address",),
}


def parse_inline(text: str, references: Mapping[str, Mapping[str, str]], page: str) -> Element:
    """Raises ValueError with the next step. `page` is all the text, which may close a tag.

    Beside HTML's elements, the tree holds `tag`, `address`, `mail`, `note-mark`, `note`,
    `citation` and `author`. Its text is as typed, with entities. An image holds its description.
    """
    if len(text) > LONGEST and len(_EMBEDDED_PICTURE.sub("", text)) > LONGEST:
        raise ValueError(
            f"this paragraph is too long: over {LONGEST:,} characters. Split it with blank lines."
        )
    root = Element("div")
    paragraph = SubElement(root, "p")
    paragraph.text = text = text.replace(STX, "").replace(ETX, "")
    if _MARKUP.search(text):
        converter = _converter(tuple(sign for sign in _PATTERNS if sign in text))
        converter.references, converter.page = _References(references, converter), page
        converter.treeprocessors["inline"].run(root)
        converter.treeprocessors["unescape"].run(root)  # It escapes the `_` in `*a_b*` itself.
    return paragraph


class _References(dict[str, tuple[str, str | None]]):
    """markdown-it's definitions, which match whatever their case and spacing."""

    def __init__(self, defined: Mapping[str, Mapping[str, str]], md: markdown.Markdown) -> None:
        self._defined, self._md = defined, md

    def __contains__(self, label: Any) -> bool:
        return bool(self._defined) and self._key(label) in self._defined

    def __getitem__(self, label: str) -> tuple[str, str]:
        found = self._defined[self._key(label)]
        return found["href"], found["title"]

    def _key(self, label: str) -> str:
        unescaped = patterns.InlineProcessor("", self._md).unescape(label)
        return normalizeReference(_ESCAPED.sub(lambda found: f"\\{chr(int(found[1]))}", unescaped))


class _Converter(markdown.Markdown):
    page = ""


class _Escape(patterns.InlineProcessor):
    def handleMatch(self, m: re.Match[str], data: str) -> Match:  # type: ignore[override]
        """As an entity, which the writer reads with those that were typed."""
        return f"&#{ord(m[1])};", m.start(), m.end()


class _Link(patterns.LinkInlineProcessor):
    def getLink(self, data: str, index: int) -> tuple[str, str | None, int, bool]:
        """Stop at the next link, or each unclosed one would be followed to the paragraph's end."""
        end = data.find("](", index)
        href, title, length, handled = super().getLink(data[index : end if end > 0 else None], 0)
        return href, title, index + length, handled and length > 0


class _Image(_Link, patterns.ImageInlineProcessor):
    def handleMatch(self, m: re.Match[str], data: str) -> Match:  # type: ignore[override]
        image, start, end = super().handleMatch(m, data)
        if isinstance(image, Element):
            image.text = self.getText(data, m.end())[0]
        return image, start, end


class _Tag(patterns.InlineProcessor):
    md: _Converter

    def handleMatch(self, m: re.Match[str], data: str) -> Match:  # type: ignore[override]
        if not is_markup(m, self.md.page):
            return _NO_MATCH
        return Element("tag", typed=self.unescape(m[0])), m.start(), m.end()


class _Address(patterns.InlineProcessor):
    """A bare one ends where it does on GitHub."""

    ANCESTOR_EXCLUDES = ("a", "address", "img")

    def handleMatch(self, m: re.Match[str], data: str) -> Match:  # type: ignore[override]
        typed = m[0].partition("&#93;")[0]  # An escaped bracket that closes around it.
        surplus = typed.count(")") - typed.count("(")
        while typed[-1] in "?!.,:;*_~'\"]" or (typed[-1] == ")" and surplus > 0):
            typed, surplus = typed[:-1], surplus - (typed[-1] == ")")
        scheme = "mailto:" if m["mail"] else "http://" if typed.startswith("www.") else ""
        return _leaf("address", typed, href=scheme + typed), m.start(), m.start() + len(typed)


class _Named(patterns.InlineProcessor):
    """An element that holds the pattern's first group, as Markdown unless it is `as_typed`."""

    def __init__(self, pattern: str, md: _Converter, name: str, *, as_typed: bool = True) -> None:
        super().__init__(pattern, md)
        self._name, self._as_typed = name, as_typed

    def handleMatch(self, m: re.Match[str], data: str) -> Match:  # type: ignore[override]
        element = _leaf(self._name, self.unescape(m[1]))
        if not self._as_typed:
            element.text = m[1]
        return element, m.start(), m.end()


def _leaf(name: str, text: str, **attributes: str) -> Element:
    element = Element(name, attributes)
    element.text = AtomicString(text)
    return element


@functools.cache
def _converter(signs: tuple[str, ...]) -> _Converter:
    md = _Converter()
    registered = md.inlinePatterns
    wanted = {name for sign in signs for name in _PATTERNS[sign]}
    for name in ("backtick", "entity", *(n for names in _PATTERNS.values() for n in names)):
        if name not in wanted:
            registered.deregister(name, strict=False)
    citation = rf"\[(?=(?:[^\[\]@]*[\s;])?-?@\w){_BRACKETED}"
    ours: dict[str, tuple[int, Any]] = {
        "escape": (180, lambda: _Escape(r"\\([!-/:-@\[-`{-~])", md)),
        "html": (178, lambda: _Tag(TAG, md)),
        "note_mark": (176, lambda: _Named(r"\[\^([^\s\[\]]++)\]", md, "note-mark")),
        "note": (
            175,
            lambda: _Named(
                rf"(?<!\[)\^\[(?=[^\]]*?[^\W\d]{{3}}){_BRACKETED}(?![(\[])",
                md,
                "note",
                as_typed=False,
            ),
        ),
        "citation": (122, lambda: _Named(citation, md, "citation")),
        "link": (160, lambda: _Link(patterns.LINK_RE, md)),
        "image_link": (150, lambda: _Image(patterns.IMAGE_LINK_RE, md)),
        "automail": (110, lambda: _Named(r"<(?:mailto:)?([^<>\s!@]++@[^@<>\s]++)>", md, "mail")),
        "address": (105, lambda: _Address(_ADDRESS, md)),
        "www_address": (105, lambda: _Address(_ADDRESS, md)),
        "mail_address": (105, lambda: _Address(_ADDRESS, md)),
        "author": (104, lambda: _Named(r"(?<![\w@/])@(\w++(?>(?:[:./+-]\w++)*))", md, "author")),
        "del": (65, lambda: patterns.SimpleTagInlineProcessor(r"(~~)([^~]+)~~", "del")),
    }
    for name, (priority, make) in ours.items():
        if name in wanted:
            registered.register(make(), name, priority)
    return md


def decoded(text: str) -> str:
    """With its entities read. `&copy=1` in an address is none."""

    def character(found: re.Match[str]) -> str:
        return html.unescape(found[0]) if found[1][0] == "#" else html5.get(found[1], found[0])

    return _ENTITY.sub(character, text) if "&" in text else text
