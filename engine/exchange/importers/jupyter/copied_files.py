"""The files that go with an imported lesson, and the account of what did not."""

import os
import re
from pathlib import Path

from engine.course.lesson_folder import LONGEST_NAME

LARGEST_COPY = 100 << 20

_LESSON_FILES = ("lesson.md", "expected.toml", "experiments.py", "charts.py", "fixtures.py")


class CopiedFiles:
    def __init__(self, notebook_folder: Path) -> None:
        self.origin = notebook_folder
        self.files: dict[str, bytes | Path] = {}
        self.notes: list[str] = []
        self.cell = 0
        """The cell being converted, counted from one."""

    def note(self, message: str) -> None:
        self.notes.append(f"cell {self.cell}: {message}")

    def add_media(self, name: str, suffix: str, content: bytes | Path) -> str:
        """Where the lesson finds it. Different files of one name get different places."""
        stem = re.sub(r"[^\w-]+", "-", Path(name).stem).strip("-").lower()[:LONGEST_NAME]
        stem = stem or "picture"
        place, number = f"media/{stem}{suffix}", 1
        while self.files.setdefault(place, content) != content:
            number += 1
            place = f"media/{stem}-{number}{suffix}"
        return place

    def find(self, name: str) -> Path | None:
        """The file that the notebook would get under this name, if it is on this machine."""
        if name.startswith(("//", "\\\\")):  # Windows would ask another machine.
            return None
        return self.origin / name if os.path.isfile(self.origin / name) else None

    def bring(self, name: str) -> Path | None:
        """Copy a file that the code names to the same place beside the lesson."""
        source, place = self.find(name), Path(os.path.normpath(name))
        if re.fullmatch(r"\w[\w/ -]*", name) and os.path.isdir(self.origin / name):
            self.note(f"did not copy the folder {name}. If the code reads it, copy it yourself.")
        if source is None or place.as_posix() in self.files or source.suffix == ".ipynb":
            return None
        if place.anchor or any(part[0] == "." for part in place.parts):
            problem = "it is hidden or outside the notebook's folder"
        elif not source.resolve().is_relative_to(self.origin):
            problem = "it links to a place outside the notebook's folder"
        elif source.stat().st_size > LARGEST_COPY:
            problem = f"it is over {LARGEST_COPY >> 20} MB"
        elif place.as_posix().lower() in _LESSON_FILES:
            problem = "its name has a meaning in a lesson"
        else:
            self.files[place.as_posix()] = source
            self.note(f"copied {place.as_posix()}, which the code names")
            return source
        self.note(f"did not copy {name}, as {problem}. Bring it in, and mend the path.")
        return None
