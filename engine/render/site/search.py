"""A page's text, section by section, for the search index and the reading time."""

import json
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from engine.course.reader import Lesson
from engine.markup.placeholders import FORMULA, without_reserved
from engine.render.model import Heading, Term

_WORDS_A_MINUTE = 200
_FORMULA = re.compile(f"{FORMULA}([^{FORMULA}]*){FORMULA}")


class Section(NamedTuple):
    anchor: str
    heading: str
    text: str


def sections(
    under_headings: Iterable[tuple[Heading, list[str]]],
    terms: Iterable[Term],
    with_references: Callable[[str], str],
) -> list[Section]:
    """Definitions come first."""

    def readable(text: str) -> str:
        """An excerpt can't typeset a formula, so it keeps only those that read as typed."""
        text = _FORMULA.sub(lambda latex: "…" if set(latex[1]) & set("\\{") else latex[1], text)
        return without_reserved(with_references(text))

    found = [(term.anchor, term.name, term.text) for term in terms if term.text]
    found += [(heading.anchor, heading.text, " ".join(texts)) for heading, texts in under_headings]
    return [Section(anchor, readable(name), readable(text)) for anchor, name, text in found]


def entry(lesson: Lesson, title: str, found: list[Section]) -> str:
    summary = lesson.front_matter.summary
    parts = [s if s.anchor else s._replace(text=f"{summary} {s.text}".strip()) for s in found]
    return json.dumps([lesson.page, title, parts], ensure_ascii=False, separators=(",", ":"))


def reading_minutes(found: list[Section]) -> int:
    return max(1, round(sum(section.text.count(" ") for section in found) / _WORDS_A_MINUTE))
