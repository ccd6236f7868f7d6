"""Add a lesson to a course: after the others, whole or not at all, and over nothing."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from engine.course.discovery import MOST_LEVELS, RESERVED, RESERVED_IN_CHAPTER, course_around
from engine.course.structure import NUMBERED, lesson_slug
from engine.faults import CourseError, Fault
from engine.options import holds_course

LONGEST_NAME = 80

_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def next_folder(course: Path, name: str) -> Path:
    """Where a lesson of this name goes. A name that starts with a number keeps it.

    In a chapter's folder, or with a name such as `basics/Means`, it becomes a section.
    """
    if not course.exists() and course_around(course.parent) != course.parent:
        course = course.parent  # The default `lessons`, as seen from a chapter.
    course, name = _named_chapter(course, name)
    chapters = course.relative_to(course_around(course)).parts
    if not all(map(NUMBERED.match, chapters)):
        message = "only numbered folders hold sections. Run this in the course's folder."
        raise CourseError(Fault(course, 0, message))
    if len(chapters) >= MOST_LEVELS:
        message = f"lessons nest at most {MOST_LEVELS} folders deep. Run this in a folder above."
        raise CourseError(Fault(course, 0, message))
    reserved = RESERVED_IN_CHAPTER if chapters else RESERVED
    words = unnumbered(name)
    slug = name_slug(words)
    if not re.search(r"\w", words) or len(slug) > LONGEST_NAME:
        message = f"give the lesson a name of 1 to {LONGEST_NAME} letters or digits."
        raise CourseError(Fault(course, 0, message))
    if slug in reserved or is_device(slug):
        owner = "the site's own pages" if slug in reserved else "Windows"
        raise CourseError(Fault(course, 0, f'"{slug}" is taken by {owner}. Choose another name.'))
    lessons = _lesson_folders(course)
    numbers = [found[1] for folder in lessons if (found := NUMBERED.match(folder.name))]
    last = max((int(number.partition(".")[0]) for number in numbers), default=0)
    own = NUMBERED.match(name.strip())
    folder = course / f"{own[1] if own else f'{last + 1:02}'}-{slug}"
    for other in [*lessons, *([folder] if os.path.lexists(folder) else [])]:
        if lesson_slug(other.name).casefold() == slug.casefold():
            message = f'the name "{slug}" is taken, and nothing is overwritten. Choose another.'
            raise CourseError(Fault(other, 0, message))
    return folder


def name_slug(words: str) -> str:
    slug = lesson_slug(re.sub(r"[/()\[\]{}$!,;`]", " ", re.sub("['’]", "", words)).lower())
    return re.sub("-+", "-", slug)


def is_device(slug: str) -> bool:
    """Whether Windows keeps this name for itself."""
    return bool(_DEVICE.fullmatch(slug))


def _lesson_folders(folder: Path) -> list[Path]:
    return [
        inner
        for inner in sorted(folder.glob("[!.]*/"))
        if (inner / "lesson.md").is_file() or (NUMBERED.match(inner.name) and holds_course(inner))
    ]


def _named_chapter(folder: Path, name: str) -> tuple[Path, str]:
    """Any other slash is part of the title, as in `Input/output`."""
    chapter, slash, rest = name.partition("/")
    for inner in folder.glob("[0-9]*/") if slash else ():
        if NUMBERED.match(inner.name) and chapter in (inner.name, lesson_slug(inner.name)):
            return _named_chapter(inner, rest)
    return folder, name


def own_name(course: Path, name: str) -> str:
    """Less the chapters that it starts with."""
    return _named_chapter(course, name)[1]


def unnumbered(name: str) -> str:
    numbered = NUMBERED.match(name.strip())
    return name.strip()[numbered.end() if numbered else 0 :]


def plain_title(name: str) -> str:
    words = unnumbered(name)
    words = words if " " in words else re.sub("[-_]+", " ", words)
    return words[:1].upper() + words[1:]


def title_line(name: str) -> str:
    """Front matter's `title`, from a lesson's name."""
    title = plain_title(name)
    plain = re.fullmatch(r"\w[\w ]*", title)
    return f"title: {title if plain else json.dumps(title, ensure_ascii=False)}"


def write_lesson(folder: Path, files: Mapping[str, bytes | Path]) -> None:
    """Each file is given by its content, or by the file to copy."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as hidden:
        write_files(Path(hidden, "lesson"), files)
        Path(hidden, "lesson").rename(folder)


def write_files(folder: Path, files: Mapping[str, bytes | Path]) -> None:
    """Raises FileExistsError rather than replace a file."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("xb") as file:
            if isinstance(content, bytes):
                file.write(content)
            else:
                with content.open("rb") as source:
                    shutil.copyfileobj(source, file)
