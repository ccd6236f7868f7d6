"""The files that an import adds to a course."""

import filecmp
import functools
import os
import posixpath
import re
from pathlib import Path

from engine.exchange.importers.layout import Page
from engine.exchange.importers.remote_pictures import download

LARGEST_COPY = 100 << 20
SHARED = "shared"

_MEANINGFUL = (
    "lesson.md",
    "experiments.py",
    "charts.py",
    "expected.toml",
    "course.toml",
    "slides.md",
)


class Copies:
    def __init__(self, root: Path, *, shares_data: bool, downloads: bool) -> None:
        self.root = root
        self.download = functools.cache(download) if downloads else None
        """A logo is on every page, and is asked for once."""
        self.shares_data = shares_data
        """Whether folders of data go to one place for all lessons."""
        self.files: dict[str, bytes | Path] = {}
        """By their paths from the course folder."""
        self.private: set[str] = set()

    def add(self, path: str, content: bytes | Path) -> bool:
        """False if something else has that name."""
        there = self.root / path
        if os.path.lexists(there):
            return there.is_file() and _same(content, there)
        if path.endswith(".py"):
            self.private.add(path)
        return _same(self.files.setdefault(path, content), content)

    def add_renamed(self, folder: str, name: str, suffix: str, content: bytes | Path) -> str:
        stem = re.sub(r"[^\w-]+", "-", Path(name).stem).strip("-").lower()[:60] or "picture"
        path, number = posixpath.join(folder, stem + suffix), 1
        while not self.add(path, content):
            number += 1
            path = posixpath.join(folder, f"{stem}-{number}{suffix}")
        return path


def shared_path(page: Page, file: Path) -> str:
    return posixpath.normpath(f"{SHARED}/{file.relative_to(page.source.project).as_posix()}")


def refusal(page: Page, file: Path) -> str:
    """Why a file of data or code may not be copied, if it may not."""
    if not (page.source.may_read(file) and file.is_relative_to(page.source.project)):
        return "it is hidden or outside the project"
    if file.is_file() and file.stat().st_size > LARGEST_COPY:
        return f"it is over {LARGEST_COPY >> 20} MB"
    if file.name.lower() in _MEANINGFUL or (file.name == "fixtures.py"):
        return "its name has a meaning in a course"
    return ""


def _same(first: bytes | Path, second: bytes | Path) -> bool:
    if isinstance(first, Path) and isinstance(second, Path):
        return first == second or filecmp.cmp(first, second, shallow=False)
    contents = [each.read_bytes() if isinstance(each, Path) else each for each in (first, second)]
    return contents[0] == contents[1]
