"""Which files of a course may be published."""

from fnmatch import fnmatchcase
from pathlib import Path

from engine.course.reader import Course, page_pins


def is_public(course: Course, path: Path) -> bool:
    """Whether `course.toml` lets this file of the course go out."""
    relative = path.relative_to(course.root).as_posix()
    pages = course.structure.page_slugs
    if any(relative in (file, page_pins(file)) for file in pages):
        return False
    return any(
        fnmatchcase(relative, pattern) or relative.startswith(pattern.rstrip("/") + "/")
        for pattern in course.config.public
    )


def is_withheld(course: Course, path: Path) -> bool:
    """Whether `course.toml` keeps back a module or a linked file that would otherwise go out."""
    named = any(path == course.root / name for name in course.config.private)
    return named and not is_public(course, path)
