"""Follow lessons whose folders are renamed or moved, so that an open tab can."""

import contextlib
import os

from engine.course.reader import Course
from engine.course.structure import Place

_Marks = set[tuple[str, int, int]]


class Renames:
    def __init__(self) -> None:
        self.slugs: dict[str, str] = {}
        """The present slug of each lesson, by one that it had before."""
        self._marks: dict[str, _Marks] = {}
        self._gone: dict[str, _Marks] = {}
        """Kept, since a move may be a copy and a removal with a build in between."""

    def notice(self, course: Course) -> None:
        now = {slug: _marks(course, place) for slug, place in course.structure.places.items()}
        self._gone = {s: marks for s, marks in (self._gone | self._marks).items() if s not in now}
        self._marks = now
        owners = {mark: slug for slug, marks in now.items() for mark in marks} if self._gone else {}
        self.slugs = {}
        for old, marks in self._gone.items():
            if found := sorted(marks & owners.keys()):
                self.slugs[old] = owners[found[0]]
                self._gone[old] = now[self.slugs[old]]


def _marks(course: Course, place: Place) -> _Marks:
    """What a move leaves as it was. An editor replaces a file as it saves, but not the folder."""
    marks = set()
    with contextlib.suppress(OSError):
        if place.file:
            status = os.stat(os.path.join(course.root, place.file))
            marks.add(("text", status.st_size, status.st_mtime_ns))
        if place.folder:
            status = os.stat(os.path.join(course.root, place.folder))
            marks.add(("folder", status.st_dev, status.st_ino))
    return marks
