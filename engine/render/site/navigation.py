"""The numbers and order that readers see. Only what is built counts: a draft leaves no gap."""

import posixpath
from collections import Counter
from typing import NamedTuple
from urllib.parse import quote

from engine.course.reader import Course
from engine.course.structure import chapters_of, slug_title
from engine.render.model import Article

_IN_SIDEBAR = 21


class Stop(NamedTuple):
    """A lesson, as navigation shows it. Courses' own templates unpack these five fields."""

    number: int | str
    """`2` for a lesson, `"2.1"` for a section, and empty for an unnumbered page."""
    title: str
    page: str
    """Empty for a chapter that has no text."""
    url: str
    """The page, quoted once for the many sidebars that link to it."""
    part: str

    @property
    def depth(self) -> int:
        """How many chapters are around it."""
        return str(self.number).count(".")


class Navigation:
    def __init__(self, course: Course, articles: list[Article]) -> None:
        self.stops: dict[str, Stop] = {}
        """By slug, chapters without text included."""
        self._counts: Counter[str] = Counter()
        self._parts = {
            course.structure.find(name, chapters=True): part.title
            for part in course.config.parts
            for name in part.lessons
        }
        for article in articles:
            if not article.slug:
                continue
            if course.structure.places[article.slug].folder:
                self._number(article.slug, article.title, article.page)
            else:
                url = quote(article.page)
                self.stops[article.slug] = Stop("", article.title, article.page, url, "")
        self.pages = [stop for stop in self.stops.values() if not stop.number]
        self.lessons = [stop for stop in self.stops.values() if stop.number and stop.page]

    def sidebar(self, lesson: int = 0, page: int = 0) -> list[Stop]:
        """The pages and lessons near these positions, and the chapters that they are in."""
        lessons = _near(self.lessons, lesson)
        above = self._chapters(lessons[0]) if lessons else []
        return [*_near(self.pages, page), *(stop for stop in above if stop.page), *lessons]

    def with_chapters(self, stops: list[Stop]) -> list[Stop]:
        """Also each chapter without text, above its first section."""
        rows = (row for stop in stops for row in (*self._chapters(stop), stop))
        return list(dict.fromkeys(rows))

    def chapter(self, stop: Stop) -> Stop | None:
        return self._chapters(stop)[-1] if stop.depth else None

    def _chapters(self, stop: Stop) -> list[Stop]:
        slugs = chapters_of(posixpath.dirname(stop.page)) if stop.depth else []
        return [self.stops[slug] for slug in reversed(slugs)]

    def _number(self, slug: str, title: str, page: str) -> Stop:
        above = posixpath.dirname(slug)
        self._counts[above] += 1
        number: int | str = self._counts[above]
        part = ""
        if above:
            chapter = self.stops.get(above) or self._number(above, slug_title(above), "")
            number, part = f"{chapter.number}.{number}", chapter.part
        self.stops[slug] = Stop(number, title, page, quote(page), self._parts.get(slug, part))
        return self.stops[slug]


def _near(stops: list[Stop], position: int) -> list[Stop]:
    first = max(0, min(position - _IN_SIDEBAR // 2, len(stops) - _IN_SIDEBAR))
    return stops[first : first + _IN_SIDEBAR]
