"""Which lessons, chapters and pages a course has, and what names and paths lead to each."""

import functools
import posixpath
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from engine.faults import suggest

NUMBERED = re.compile(r"(\d{1,9}(?:\.\d{1,9})*)[-_. ]+(?=[^-_. ])")
SITE_PAGES = ("index.html", "checks/index.html", "glossary.html", "print.html", "404.html")


class Place(NamedTuple):
    """A lesson, a chapter or an unnumbered page. Paths start at the course folder."""

    slug: str
    folder: str
    """Empty for an unnumbered page."""
    file: str
    """Its text. Empty for a chapter that has none."""


def lesson_slug(folder_name: str) -> str:
    name = unicodedata.normalize("NFC", folder_name)
    if numbered := NUMBERED.match(name):
        name = name[numbered.end() :]
    return re.sub(r"""[\s"#%&'*:<>?\\|]+""", "-", name).strip("-.") or "lesson"


def path_slug(path: str) -> str:
    """`01-basics/02-means` gives `basics/means`."""
    return "/".join(map(lesson_slug, path.split("/")))


def slug_title(slug: str) -> str:
    """The title of what has none of its own."""
    words = posixpath.basename(slug).replace("-", " ").replace("_", " ")
    return words[:1].upper() + words[1:]


def chapters_of(slug: str) -> list[str]:
    """The slugs of the chapters around a section, nearest first."""
    parts = slug.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts) - 1, 0, -1)]


class Structure:
    def __init__(self, places: Iterable[Place], other_folders: Iterable[str]) -> None:
        self.places = {place.slug: place for place in places}
        """In the order of the course, drafts included."""
        self._namesakes = sorted(f for f in other_folders if path_slug(f) in self.places)
        """Folders of other files, such as `means/` beside `02-means/`."""

    @property
    def identity(self) -> object:
        """All that decides where a name or a link leads."""
        return [*map(tuple, self.places.values())], self._namesakes

    def find(self, name: str, *, chapters: bool = False) -> str | None:
        found = [place for place in self._matches(name) if place.file or chapters]
        return found[0].slug if len(found) == 1 else None

    def advice(self, name: str) -> str:
        """The next step after a name that `find` does not know."""
        found = self._matches(name)
        if len(found) > 1:
            return f"Several have that name: write {' or '.join(p.slug for p in found[:20])}."
        slugs = [slug for slug, place in self.places.items() if place.file]
        if found:
            inside = [slug for slug in slugs if found[0].slug in chapters_of(slug)]
            return f"That chapter has no lesson.md. Name one of its sections, such as {inside[0]}."
        return suggest(name, slugs, "The lessons are")

    def locate(self, path: str) -> tuple[str, str, str]:
        """The slug of the lesson or page that a path is in, its path within that, and its source.

        Each folder in the path may be spelt as in the course or as in the site.
        """
        normal = unicodedata.normalize("NFC", path)
        if slug := self.page_slugs.get(normal):
            return slug, "index.html", path
        if normal in (".", "index.md"):
            return "", "index.html", path
        parts, typed = normal.split("/"), path.split("/")
        slugs = [lesson_slug(part) for part in parts]
        for length in range(len(parts), 0, -1):
            slug, rest = "/".join(slugs[:length]), "/".join(parts[length:])
            place = self.places.get(slug)
            is_page = rest in ("", "lesson.md", "index.html")
            if slug == "checks" or (place and (place.folder or is_page)):
                if place and place.folder and "/".join(typed[:length]) not in self._namesakes:
                    path = "/".join([place.folder, *typed[length:]])
                return slug, "index.html" if is_page else rest, path
        return "", path, path

    @functools.cached_property
    def page_slugs(self) -> dict[str, str]:
        """Of the unnumbered pages, by file."""
        return {
            unicodedata.normalize("NFC", place.file): place.slug
            for place in self.places.values()
            if not place.folder
        }

    def _matches(self, name: str) -> list[Place]:
        typed = posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))
        typed = self.page_slugs.get(typed) or typed.removesuffix("/lesson.md")
        if typed in self.places:
            return [self.places[typed]]
        return self._by_name.get(typed) or self._by_name.get(path_slug(typed), [])

    @functools.cached_property
    def _by_name(self) -> dict[str, list[Place]]:
        """A whole slug or path names one place. The end of one may name several."""
        endings: dict[str, list[Place]] = {}
        whole = {}
        for place in self.places.values():
            for path in {place.slug, unicodedata.normalize("NFC", place.folder)} - {""}:
                whole[path] = [place]
                parts = path.split("/")
                for start in range(1, len(parts)):
                    endings.setdefault("/".join(parts[start:]), []).append(place)
        return endings | whole
