"""Move a lesson's HTML to the glossary or to the page that holds the whole course."""

import posixpath
import re
from collections.abc import Callable, Collection
from urllib.parse import quote, unquote

from engine.course.reader import Lesson

_NAMES = "id|name|for|aria-labelledby|aria-describedby|href|src|poster"
# A chart's ids are unique in the whole course already.
_CHART = '<svg class="chart"(?>(?:[^<]++|<(?!/?svg))*)</svg>'
_TAG = re.compile(rf"{_CHART}|(<[a-zA-Z][^<>]*?\s(?:{_NAMES})=[^<>]*+>)")
_ATTRIBUTE = re.compile(rf"""(?<=\s)({_NAMES})=(["'])(.*?)\2""")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)
_ADDRESSES = ("href", "src", "poster")


def from_top(markup: str, lesson: Lesson) -> str:
    """With links that work from a page at the top of the site."""
    return _rewritten(markup, lesson, lambda address: address)


def for_whole_course(markup: str, lesson: Lesson, slugs: Collection[str]) -> str:
    """Also with links between lessons that stay on the page."""

    def on_page(address: str) -> str:
        path, _, anchor = address.partition("#")
        slug, _, name = unquote(path).rpartition("/")
        if name != "index.html" or (slug and slug not in slugs):
            return address
        return f"#{quote(slug)}--{'' if anchor == 'top' else anchor}"

    return _rewritten(markup, lesson, on_page)


def _rewritten(markup: str, lesson: Lesson, finish: Callable[[str], str]) -> str:
    page = quote(lesson.page)

    def attribute(found: re.Match[str]) -> str:
        name, mark, value = found.groups()
        if name not in _ADDRESSES:
            value = " ".join(f"{lesson.slug}--{word}" for word in value.split())
        elif not _ELSEWHERE.match(value):
            path, sign, anchor = value.partition("#")
            path = posixpath.normpath(posixpath.join(page, "..", path)) if path else page
            value = finish(path + sign + anchor)
        return f"{name}={mark}{value}{mark}"

    return _TAG.sub(lambda tag: _ATTRIBUTE.sub(attribute, tag[1]) if tag[1] else tag[0], markup)
