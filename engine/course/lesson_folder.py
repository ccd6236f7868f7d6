"""Add a lesson to a course: after the others, whole or not at all, and over nothing."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from engine.course.discovery import RESERVED as RESERVED
from engine.course.structure import NUMBERED, lesson_slug
from engine.faults import CourseError, Fault

LONGEST_NAME = 80

_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def next_folder(course: Path, name: str) -> Path:
    """Where a lesson of this name goes. A name that starts with a number keeps it."""
    inside = course if course.exists() else course.parent
    if (inside / "lesson.md").is_file():
        message = "this is a lesson, and lessons don't nest. Run this in the course's folder."
        raise CourseError(Fault(inside, 0, message))
    words = unnumbered(name)
    slug = lesson_slug(re.sub(r"[/()\[\]{}$!,;`]", " ", re.sub("['’]", "", words)).lower())
    slug = re.sub("-+", "-", slug)
    if not re.search(r"\w", words) or len(slug) > LONGEST_NAME:
        message = f"give the lesson a name of 1 to {LONGEST_NAME} letters or digits."
        raise CourseError(Fault(course, 0, message))
    if slug in RESERVED or _DEVICE.fullmatch(slug):
        owner = "the site's own pages" if slug in RESERVED else "Windows"
        raise CourseError(Fault(course, 0, f'"{slug}" is taken by {owner}. Choose another name.'))
    lessons = [file.parent for file in course.glob("[!.]*/lesson.md")]
    numbers = [found[1] for folder in lessons if (found := NUMBERED.match(folder.name))]
    last = max((int(number.partition(".")[0]) for number in numbers), default=0)
    own = NUMBERED.match(name.strip())
    folder = course / f"{own[1] if own else f'{last + 1:02}'}-{slug}"
    for other in [*lessons, *([folder] if os.path.lexists(folder) else [])]:
        if lesson_slug(other.name).casefold() == slug.casefold():
            message = f'the name "{slug}" is taken, and nothing is overwritten. Choose another.'
            raise CourseError(Fault(other, 0, message))
    return folder


def unnumbered(name: str) -> str:
    numbered = NUMBERED.match(name.strip())
    return name.strip()[numbered.end() if numbered else 0 :]


def title_line(name: str) -> str:
    """Front matter's `title`, from a lesson's name."""
    words = unnumbered(name)
    words = words if " " in words else re.sub("[-_]+", " ", words)
    title = words[:1].upper() + words[1:]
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
