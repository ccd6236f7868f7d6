"""Turn the links that an author wrote between files into links between pages."""

import posixpath
import re
from collections.abc import Collection
from urllib.parse import quote, unquote

from markupsafe import escape

from engine.course.public import is_withheld
from engine.course.reader import Lesson
from engine.markup.placeholders import ADDRESS, END, ID, without_reserved
from engine.render.model import Link
from engine.render.page import Page

_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.I)
_ADDRESS = re.compile(f"{ADDRESS}([^#{END}]*)(#?)([^{END}]*){END}")


def site_address(path: str = "", anchor: str = "") -> str:
    """Of a file of the site, or of a place on this page. It is spelt when the HTML is finished."""
    return f"{ADDRESS}{quote(path)}{'#' if anchor else ''}{anchor}{END}"


def typed_address(page: Page, typed: str, *, loads: bool) -> str:
    """`loads` is true for what the browser fetches unasked, as it does a picture.

    Empty for a private file, which gets no link.
    """
    # A macro's address was given where it was called.
    computed = any(embedded.expression for embedded in page.found_in(typed))
    folder = page.lesson.folder if computed else page.lesson.text.place(page.line)[0].parent
    typed = without_reserved(page.as_text(typed)).strip()
    if _ELSEWHERE.match(typed):
        if loads and not typed.startswith("data:"):
            message = f"{typed} would load from another host. Save it here, or link to it."
            page.fault(page.line, message)
        return typed
    address, _, anchor = typed.partition("#")
    path = unquote(address.partition("?")[0]).replace("\\", "/")
    resolved = page.course.resolve(page.lesson, folder if path else page.lesson.folder, path)
    if resolved is None:
        message = f"the link {typed} leaves the course. Copy the file in, and link from here."
        page.fault(page.line, message)
        return typed
    target, source = resolved
    if not loads and is_withheld(page.course, source):
        return ""
    page.inventory.links.append(Link(typed, page.line, target, unquote(anchor), source))
    return site_address(target if path else "", anchor)


def for_own_page(html: str, lesson: Lesson) -> str:
    folder = posixpath.dirname(f"/{quote(lesson.page)}")

    def spelt(found: re.Match[str]) -> str:
        return (found[1] and posixpath.relpath(f"/{found[1]}", folder)) + found[2] + found[3]

    return without_reserved(_ADDRESS.sub(spelt, html))


def for_top_page(html: str, lesson: Lesson, lessons_there: Collection[str] | None = None) -> str:
    """For the glossary or, given its lessons, for the page that holds the whole course."""

    def spelt(found: re.Match[str]) -> str:
        path = found[1] or quote(lesson.page)
        slug, _, name = unquote(path).rpartition("/")
        if lessons_there is None or name != "index.html" or (slug and slug not in lessons_there):
            return path + found[2] + found[3]
        return f"#{quote(slug)}--{'' if found[3] == 'top' else found[3]}"

    return without_reserved(_ADDRESS.sub(spelt, html).replace(ID, f"{escape(lesson.slug)}--"))
