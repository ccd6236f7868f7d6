"""Choose where in the course each imported page goes."""

import os
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import category

from engine.course.discovery import MOST_LEVELS, RESERVED, RESERVED_IN_CHAPTER, course_around
from engine.course.lesson_folder import (
    LONGEST_NAME,
    is_device,
    name_slug,
    next_folder,
    own_name,
    plain_title,
    unnumbered,
)
from engine.course.structure import NUMBERED, lesson_slug, path_slug, slug_title
from engine.exchange.importers import document
from engine.exchange.importers.contents import Contents, Entry, all_entries
from engine.exchange.importers.document import Document, Node, plain_text, walk
from engine.exchange.importers.source import Source
from engine.exchange.importers.summary import Place, Summary
from engine.faults import CourseError, Fault

_SAYS_NOTHING = re.compile(r"index|readme|main|notebook|lesson|[\W\d_]*", re.IGNORECASE)


@dataclass(eq=False)
class Page:
    source: Source
    document: Document
    file: str = ""
    """From the course folder, such as `01-basics/lesson.md`."""
    part: str = ""
    sections: list["Page"] = field(default_factory=list)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.file)

    @property
    def slug(self) -> str:
        if self.folder:
            return path_slug(self.folder)
        return "" if self.file == "index.md" else self.file.removesuffix(".md")

    @property
    def heading(self) -> Node | None:
        """The `# Heading` that opens it."""
        first = next((node for node in walk(self.document.nodes) if node.kind == "heading"), None)
        return (
            first
            if first in self.document.nodes and first and first.options["level"] == 1
            else None
        )

    @property
    def title(self) -> str:
        return self.document.title or plain_text(self.heading.children if self.heading else ())

    def address(self, file: str) -> str:
        """Of another file of the course, as this page links to it."""
        return posixpath.relpath(f"/{file}", f"/{self.folder}")


class Layout:
    def __init__(self, course: Path, read: dict[Path, Page], summary: Summary) -> None:
        """`course` may be a chapter's folder."""
        if not course.exists() and course_around(course.parent) != course.parent:
            course = course.parent
        self.root = course_around(course)
        self.pages: list[Page] = []
        self._start, self._read, self._summary = course, read, summary
        self._taken: set[str] = set()
        self._last: dict[Path, int] = {}

    def add_file(self, file: Path, name: str | None) -> None:
        """A file that was named by itself keeps the number in its name."""
        if page := self._read.pop(file, None):
            name = name or (file.stem if name_slug(file.stem) != "lesson" else self._name(page))
            self._give_title(page, "", own_name(self._start, name))
            if folder := self._top_folder(name):
                self._place(page, f"{folder}/lesson.md")

    def add_course(self, contents: Contents) -> None:
        entries = list(contents.entries)
        if contents.home and (self._start != self.root or (self.root / "index.md").exists()):
            # A second import of one course adds nothing.
            if not any(map(self._is_taken, entries)):
                entries.insert(0, Entry(contents.home))
        elif contents.home and (home := self._read.pop(contents.home, None)):
            self._place(home, "index.md")
        for entry in contents.pages:
            if page := self._page(entry, contents):
                name = self._free("", self._name(page))
                if os.path.lexists(self.root / f"{name}.md"):
                    message = "this page exists, and nothing is overwritten. Rename it."
                    self._summary.faults.append(Fault(self.root / f"{name}.md", 0, message))
                else:
                    self._place(page, f"{name}.md")
        depth = len(self._start.relative_to(self.root).parts) + 1
        for entry in _at_level(entries, depth):
            page = self._page(entry, contents)
            if page and (folder := self._top_folder(self._free("", self._name(page)))):
                page.part = entry.part
                self._add_lesson(page, entry, folder, contents)

    def _is_taken(self, entry: Entry) -> bool:
        page = self._read.get(entry.file) if entry.file else None
        return bool(page and any(self._start.glob(f"[0-9]*-{name_slug(self._name(page))}/")))

    def _add_lesson(self, page: Page, entry: Entry, folder: str, contents: Contents) -> None:
        self._place(page, f"{folder}/lesson.md")
        depth = folder.count("/") + 2
        for child in _at_level(entry.children, depth) if depth <= MOST_LEVELS else ():
            if section := self._page(child, contents):
                page.sections.append(section)
                name = f"{len(page.sections):02}-{self._free(folder, self._name(section))}"
                self._add_lesson(section, child, f"{folder}/{name}", contents)
        if not page.document.nodes and slug_title(page.slug).lower() != page.title.lower():
            page.document.nodes.append(Node("contents", page.source.start))

    def _page(self, entry: Entry, contents: Contents) -> Page | None:
        page = self._read.pop(entry.file, None) if entry.file else None
        if not page and any(child.file in self._read for child in all_entries(entry.children)):
            path = entry.file or contents.root / (name_slug(entry.title) or "chapter")
            page = Page(Source(path, contents, contents.root, self._summary), Document([]))
        if page:
            self._give_title(page, entry.title, page.source.path.stem)
        return page

    def _give_title(self, page: Page, chosen: str, name: str) -> None:
        if (chosen and chosen != page.title) or not page.title:
            if page.title and not page.heading:  # The page keeps its own, as a heading.
                place = Place(page.source.path)
                words = [document.text(place, page.title)]
                page.document.nodes.insert(0, document.heading(place, 1, words))
            page.document.title = chosen or plain_title(name)

    def _name(self, page: Page) -> str:
        """A title's emoji stay out of the address."""
        stem = unnumbered(page.source.path.stem)
        words = "".join(c for c in page.title if category(c)[0] not in "SC" and c != "\ufe0f")
        return words if _SAYS_NOTHING.fullmatch(stem) else stem

    def _free(self, chapter: str, name: str) -> str:
        """A slug that no other page of this import has in the chapter."""
        stem = name_slug(name)[: LONGEST_NAME - 8].strip("-.")
        while NUMBERED.match(stem):
            stem = lesson_slug(stem)
        reserved = (*RESERVED_IN_CHAPTER,) if chapter else (*RESERVED, "index", "media", "shared")
        slug, number = stem, 1
        while f"{chapter}/{slug}" in self._taken or slug in reserved or is_device(slug):
            number += 1
            slug = f"{stem}-{number}"
        self._taken.add(f"{chapter}/{slug}")
        return slug

    def _top_folder(self, name: str) -> str | None:
        try:
            folder = next_folder(self._start, name)
        except CourseError as error:
            self._summary.faults += error.faults
            return None
        # Nothing is written yet, so `next_folder` knows nothing of this import's other lessons.
        number, slug = (
            folder.name.removesuffix(f"-{lesson_slug(folder.name)}"),
            lesson_slug(folder.name),
        )
        if not NUMBERED.match(own_name(self._start, name).strip()):
            number = f"{max(int(number), self._last.get(folder.parent, 0) + 1):02}"
        self._last[folder.parent] = max(self._last.get(folder.parent, 0), int(number.split(".")[0]))
        slug = self._free(str(folder.parent), slug) if len(slug) < LONGEST_NAME - 8 else slug
        return folder.with_name(f"{number}-{slug}").relative_to(self.root).as_posix()

    def _place(self, page: Page, file: str) -> None:
        page.file = file
        self.pages.append(page)


def _at_level(entries: list[Entry], depth: int) -> list[Entry]:
    """At the deepest level, an entry's children follow it."""
    if depth < MOST_LEVELS:
        return entries
    return [Entry(entry.file, entry.title, [], entry.part) for entry in all_entries(entries)]
