"""Turn the links that an author wrote between files into links between pages."""

import functools
import html
import posixpath
import re
from urllib.parse import quote, unquote

from markupsafe import escape

from engine.render.model import Link
from engine.render.page import Page
from engine.render.pieces import TAG, TOKEN

_ADDRESS = re.compile(r"""(\s(href|src|poster)\s*+=\s*+)("[^"]*+"|'[^']*+'|[^\s"'>]++)""", re.I)
_TYPED_ADDRESS = re.compile(
    r"""(?:\]\(|\]:|\b(?:href|src|poster)=)\s*+[<"']?((?:[^\s()<>"'\]]|\(\w*+\))+)"""
)
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.I)


def relative_url(target: str, page: str) -> str:
    """From one file of the site to another."""
    return quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{page}")))


class Links:
    def __init__(self, page: Page) -> None:
        self.found: list[Link] = []
        self._page = page

    def rewrite(self, markup: str) -> str:
        return TAG.sub(self._tag, markup)

    def _line(self, address: str) -> int:
        """Markdown keeps no positions, so this is where the lesson first spells the address."""
        return self._lines.get(address.partition(" ")[0], 1)

    @functools.cached_property
    def _lines(self) -> dict[str, int]:
        lines: dict[str, int] = {}
        for number, line in enumerate(self._page.lesson.text.body.split("\n"), 1):
            for address in _TYPED_ADDRESS.findall(line):
                lines.setdefault(html.unescape(address), number)
        return lines

    def _tag(self, tag: re.Match[str]) -> str:
        if "=" not in tag[0]:
            return tag[0]
        # An attribute can hold a value's text, but not its element.
        text = TOKEN.sub(lambda token: str(escape(self._page.pieces.as_text(token[0]))), tag[0])
        loads = text[1:5].lower() == "link"
        return _ADDRESS.sub(lambda found: self._address(found, loads), text)

    def _address(self, found: re.Match[str], loads: bool) -> str:
        page, lesson = self._page, self._page.lesson
        typed = html.unescape(found[3].strip("\"'")).strip()
        if _ELSEWHERE.match(typed):
            if (loads or found[2].lower() != "href") and not typed.startswith("data:"):
                message = f"{typed} would load from another host. Save it here, or link to it."
                page.fault(self._line(typed), message)
            return found[0]
        address, _, anchor = typed.partition("#")
        path = unquote(address.partition("?")[0]).replace("\\", "/")
        line = self._line(typed)
        resolved = page.course.resolve(lesson, lesson.folder, path)
        if resolved is None:
            page.fault(
                line, f"the link {typed} leaves the course. Copy the file in, and link from here."
            )
            return found[0]
        target, source = resolved
        self.found.append(Link(typed, line, target, unquote(anchor), source))
        url = relative_url(target, lesson.page) if path else ""
        return f'{found[1]}"{escape(url + ("#" + anchor if anchor else ""))}"'
