"""A page's text, section by section, for the search index and the reading time."""

import html
import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from engine.course.reader import Lesson
from engine.render.model import Term
from engine.render.pieces import TAG

_WORDS_A_MINUTE = 200
_UNREAD = re.compile(r'<(svg|script|style)\b|<(\w+)\s[^<>]*?\bdata-search="skip"|<!--')
_HEADING = re.compile(r'<h[1-6] id="([^"]*)">((?>(?:[^<]++|<(?!/?h[1-6]\b))*))</h[1-6]>')
_BLOCK_END = re.compile(r"</(?:p|li|t[dh]|div|pre|caption|figcaption|summary|label)>|<br ?/?>")


class Section(NamedTuple):
    anchor: str
    heading: str
    text: str


def sections(markup: str) -> list[Section]:
    opening, *parts = _HEADING.split(without_unread(markup))
    return [
        Section(html.unescape(anchor), plain_text(heading), plain_text(body))
        for anchor, heading, body in [("", "", opening), *zip(*[iter(parts)] * 3, strict=True)]
    ]


def entry(lesson: Lesson, title: str, found: list[Section], terms: Iterable[Term]) -> str:
    opening = found[0]._replace(text=f"{lesson.front_matter.summary} {found[0].text}".strip())
    defined = [
        Section(term.anchor, term.name, plain_text(without_unread(term.html))) for term in terms
    ]
    parts = [lesson.page, title, [*defined, opening, *found[1:]]]
    return json.dumps(parts, ensure_ascii=False, separators=(",", ":"))


def reading_minutes(found: list[Section]) -> int:
    return max(1, round(sum(section.text.count(" ") for section in found) / _WORDS_A_MINUTE))


def plain_text(markup: str) -> str:
    return " ".join(html.unescape(TAG.sub("", _BLOCK_END.sub(" ", markup))).split())


def without_unread(markup: str) -> str:
    """Less drawings, comments, and what a template marks: an excerpt must give no answer away."""
    kept, position = [], 0
    while found := _UNREAD.search(markup, position):
        kept.append(markup[position : found.start()])
        position = _end_of(markup, found[1] or found[2], found.end())
    return " ".join([*kept, markup[position:]])


def _end_of(markup: str, tag: str | None, start: int) -> int:
    depth = 1
    for found in re.compile(f"(<){tag}\\b|</{tag}>" if tag else "-->").finditer(markup, start):
        depth += 1 if found.lastindex else -1
        if depth == 0:
            return found.end()
    return len(markup)
