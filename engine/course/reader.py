"""Read a course folder."""

import functools
import os
import posixpath
from pathlib import Path
from typing import NamedTuple

from engine.course.config import Config
from engine.course.discovery import discover
from engine.course.files import read_text
from engine.course.folder_contents import FolderContents, folder_contents
from engine.course.front_matter import FrontMatter, split_front_matter
from engine.course.letter_case import Spelling
from engine.course.pins import Pin, read_pins
from engine.course.structure import NUMBERED, SITE_PAGES, Place, Structure, chapters_of
from engine.course.texts import Texts
from engine.faults import CourseError, Fault, short_path
from engine.markup.lesson_text import LessonText
from engine.options import Options
from engine.store.disk import Disk


class Lesson(NamedTuple):
    """A lesson, a section of one, an unnumbered page or the home page."""

    slug: str
    """Its name in commands and addresses, such as `basics/means`. The home page's is empty."""
    page: str
    """Its place in the site, such as `basics/means/index.html`."""
    file: Path
    front_matter: FrontMatter
    """A section of a draft is a draft, whatever it says itself."""
    text: LessonText
    pins: tuple[Pin, ...]
    files: FolderContents | None
    """What its own folder holds, its sections apart. Only a numbered lesson has a folder."""
    chapter_files: tuple[FolderContents, ...] = ()
    """The same for each chapter around it, nearest first."""

    @property
    def folder(self) -> Path:
        return self.file.parent

    @property
    def pins_file(self) -> Path:
        is_page = self.slug and not self.numbered
        return self.file.with_name(page_pins(self.file.name) if is_page else "expected.toml")

    @property
    def numbered(self) -> bool:
        return self.files is not None

    @property
    def allows_typed_numbers(self) -> bool:
        """A syllabus is full of dates and room numbers."""
        return bool(self.slug) and not self.numbered


class Course(NamedTuple):
    root: Path
    config: Config
    edition: str
    lessons: tuple[Lesson, ...]
    """Those to build, in order: the home page if there is one, unnumbered pages, lessons."""
    slugs: tuple[str, ...]
    """Of every lesson and unnumbered page, built or not."""
    drafts: set[str]
    """The slugs of those that are left out as drafts."""
    shared: FolderContents
    structure: Structure

    @property
    def holds_back(self) -> bool:
        """Whether it has, or with --only may have, answers or drafts."""
        read = sum(bool(lesson.slug) for lesson in self.lessons)
        return read < len(self.slugs) or any(each.text.has_answers for each in self.lessons)

    def find(self, name: str) -> str | None:
        """The slug for `means` (if only one has that name), `basics/means` or `02-means`."""
        return self.structure.find(name)

    def site_path(self, path_in_course: str) -> str:
        """Where a normalised path from the course folder is in the site."""
        slug, inner, _ = self.structure.locate(path_in_course)
        at_top = self.config.kind == "report" and slug != "checks"
        return inner if at_top else posixpath.join(slug, inner)

    def resolve(self, lesson: Lesson, folder: Path, typed_path: str) -> tuple[str, Path] | None:
        """Where a link leads in the site, and the course file that would be copied there.

        It was typed in a file of `folder`, and starts either there or at the lesson's page.
        None if it leaves the course.
        """
        path = _followed(Path(os.path.relpath(folder, self.root)).as_posix(), typed_path)
        # A lesson's page is as deep as its folder, so there the two readings agree.
        if not (lesson.numbered and folder == lesson.folder):
            in_site = _followed(posixpath.dirname(lesson.page), typed_path)
            is_source = typed_path.endswith(".md")
            if in_site and not is_source and (path is None or self._is_generated(in_site)):
                path = in_site
        if path is None:
            return None
        source = self.root / self.structure.locate(path)[2]
        return self.site_path(path) if typed_path else lesson.page, source

    def located(self, fault: Fault) -> Fault:
        """A fault in a lesson's running fences may belong to a file that the lesson includes."""
        lesson = next((lesson for lesson in self.lessons if lesson.file == fault.file), None)
        return Fault(*lesson.text.place(fault.line), fault.message) if lesson else fault

    def _is_generated(self, path: str) -> bool:
        """Whether a path of the site is a page or a download, and so no copy of a file."""
        _, inner, _ = self.structure.locate(path)
        return inner in SITE_PAGES or "lp-files" in inner.split("/")


def page_pins(file: str) -> str:
    """Unnumbered pages share a folder, so each has a file of its own."""
    return f"{file.removesuffix('.md')}.expected.toml"


def _pins_path(place: Place) -> str:
    if place.slug and not place.folder:
        return page_pins(place.file)
    return posixpath.join(place.folder, "expected.toml")


def _followed(folder: str, link: str) -> str | None:
    path = posixpath.normpath(posixpath.join(folder, link))
    return None if f"{path}/".startswith(("/", "../")) or "\0" in path else path


def read_course(
    disk: Disk, config: Config, texts: Texts, options: Options, faults: list[Fault]
) -> Course:
    """A lesson that can't be read adds to `faults`, so that the others still get checked."""
    root = options.course
    structure, listings = discover(disk, root, config, faults)
    if not options.only:
        faults += _part_faults(config, structure)
    faults += _private_faults(disk, config, root)
    chosen = _chosen(structure, options, faults)
    places = sorted(structure.places.values(), key=lambda place: bool(place.folder))
    not_data: dict[str, set[str]] = {"": {"templates"}}
    for place in places:
        chapter, _, name = place.folder.rpartition("/")
        not_data.setdefault(chapter, set()).add(name or _pins_path(place))
    places = [place for place in places if place.file]
    slugs = tuple(place.slug for place in places)
    if options.only:
        places = [p for p in places if not chosen.isdisjoint([p.slug, *chapters_of(p.slug)])]
    elif config.kind == "course" and disk.exists(root / "index.md"):
        places.insert(0, Place("", "", "index.md"))

    @functools.cache
    def contents(place: Place) -> FolderContents:
        folder = place.folder
        return folder_contents(disk, root / folder, not_data.get(folder, ()), listings[folder])

    @functools.cache
    def source(place: Place) -> tuple[Path, FrontMatter, str]:
        file = root / place.file
        return file, *split_front_matter(read_text(disk, file), file)

    drafts: set[str] = set()

    def read(place: Place) -> Lesson | None:
        slug = place.slug
        chapters = [structure.places[above] for above in chapters_of(slug) if place.folder]
        if draft := next((p for p in [*chapters, place] if p.file and source(p)[1].draft), None):
            if slug in chosen and not options.drafts:
                message = "this lesson is a draft. Preview it with `serve`, or drop `draft`."
                faults.append(Fault(root / draft.file, 1, message))
            if not options.drafts:
                drafts.add(slug)
                return None
        file, front_matter, text = source(place)
        front_matter = front_matter._replace(draft=True) if draft else front_matter
        page = f"{slug}/index.html" if slug and config.kind == "course" else "index.html"
        pins_file = os.path.join(root, *_pins_path(place).split("/"))
        pins = read_pins(disk, Path(pins_file), faults) if disk.exists(pins_file) else ()
        own_files = contents(place) if place.folder else None
        parsed = texts.summary(text, file)
        around = tuple(map(contents, chapters))
        return Lesson(slug, page, file, front_matter, parsed, pins, own_files, around)

    lessons = []
    for place in places:
        try:
            if lesson := read(place):
                lessons.append(lesson)
        except CourseError as error:
            faults += error.faults
    shared = folder_contents(disk, root, not_data[""], listings[""])
    return Course(root, config, texts.edition, tuple(lessons), slugs, drafts, shared, structure)


def passed_over(disk: Disk, course: Course) -> list[str]:
    """A note for each folder that looks like a lesson, and is none."""
    in_lessons = {
        folder
        for lesson in course.lessons
        for files in filter(None, (lesson.files, *lesson.chapter_files))
        for folder in files.subfolders[1:]
    }
    chapters = {files.subfolders[0] for lesson in course.lessons for files in lesson.chapter_files}

    def looks_like_lesson(folder: str) -> bool:
        above, name = os.path.split(folder)
        signs = ["lesson.md"] if NUMBERED.match(name) or NUMBERED.match(Path(above).name) else []
        if NUMBERED.match(name) and (folder not in in_lessons or above in chapters):
            signs.append("experiments.py")
        return bool(signs) and any(entry in signs for entry, _ in disk.entries(folder))

    return [
        f"{short_path(Path(folder))} is not built: a lesson is a folder with a lesson.md, directly "
        "in the course folder. A section is a numbered one, in a numbered chapter."
        for folder in (*course.shared.subfolders[1:], *sorted(in_lessons))
        if looks_like_lesson(folder)
    ]


def only_slug(structure: Structure, name: str) -> str | None:
    """What `--only` names. A shell completes that to a path, which may start above the course."""
    parts = Path(name).parts
    for start in range(len(parts)):
        if slug := structure.find("/".join(parts[start:]), chapters=True):
            return slug
        chapter = structure.find(parts[start], chapters=True)
        if any(chapter in chapters_of(other) for other in structure.places):
            break
    return None


def _chosen(structure: Structure, options: Options, faults: list[Fault]) -> set[str]:
    chosen = set()
    for name in options.only:
        if slug := only_slug(structure, name):
            chosen.add(slug)
        else:
            message = f'--only names no lesson "{name}". {structure.advice(name)}'
            faults.append(Fault(options.course, 0, message))
    return chosen


def _private_faults(disk: Disk, config: Config, root: Path) -> list[Fault]:
    """A file that has moved would otherwise be published."""
    advice = "Give its new path, or take it off the list."
    spelling = Spelling(disk, root)
    return [
        Fault(config.path, config.private_line, f"the private file {name} is not there. {advice}")
        for name in config.private
        if spelling.problem(root / name)
        or not disk.exists(root / name)
        or disk.entries(root / name)
    ]


def _part_faults(config: Config, structure: Structure) -> list[Fault]:
    return [
        Fault(config.path, part.line, f'there is no lesson "{name}". {structure.advice(name)}')
        for part in config.parts
        for name in part.lessons
        if not structure.find(name, chapters=True)
    ]
