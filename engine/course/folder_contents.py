"""Sort a folder's files into modules, data and the rest."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from engine.faults import CourseError, Fault
from engine.options import MANIFEST
from engine.store.disk import Disk

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico")
MEDIA = (*PICTURES, ".pdf", ".mp4", ".webm", ".mp3", ".ogg", ".wav", ".woff", ".woff2")
MOST_FILES = 200_000

_NO_DATA = (*PICTURES, ".md", ".bib", ".ipynb", ".css", ".pyc", ".log", "nohup.out", "~", "#")
_OWN_FILES = ("course.toml", "expected.toml")
_FOREIGN_FOLDER_MARKS = (MANIFEST, "pyvenv.cfg", "conda-meta")

Entries = list[tuple[str, bool]]


class FolderContents(NamedTuple):
    folder: Path
    skipped: Collection[str]
    modules: dict[str, Path]
    """By the name that imports them."""
    data: dict[str, str]
    """Paths relative to the folder, with their digests."""
    subfolders: tuple[str, ...]
    """Every folder that was listed, this one included."""


def folder_contents(
    disk: Disk, folder: Path, skipped: Collection[str] = (), entries: Entries | None = None
) -> FolderContents:
    """`entries` saves listing the folder again."""
    modules: dict[str, Path] = {}
    data: dict[str, str] = {}
    listed: list[str] = []

    def walk(path: str, inside: Entries, prefix: str, ancestors: tuple[str, ...]) -> None:
        listed.append(path)
        for name, is_folder in inside:
            child, relative = os.path.join(path, name), prefix + name
            if relative in skipped or name in _OWN_FILES:
                continue
            if is_folder:
                real = os.path.realpath(child)
                loops = any(f"{above}{os.sep}".startswith(real + os.sep) for above in ancestors)
                if not loops and not _is_foreign(disk, child):
                    walk(child, disk.entries(child), relative + "/", (*ancestors, real))
            elif name.endswith(".py"):
                dotted = relative.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
                modules.setdefault(dotted, Path(child))
            elif not name.lower().endswith(_NO_DATA) and not name.startswith("~$"):
                data[relative] = disk.digest(child)
            if len(data) + len(listed) > MOST_FILES:
                message = f"over {MOST_FILES:,} data files. Pack them into one, or a data set."
                raise CourseError(Fault(folder, 0, message))

    walk(str(folder), entries or disk.entries(folder), "", (str(folder),))
    return FolderContents(folder, skipped, modules, data, tuple(listed))


def _is_foreign(disk: Disk, folder: str) -> bool:
    """A built site, an environment or a package folder is no data."""
    return os.path.basename(folder) == "node_modules" or any(
        disk.exists(os.path.join(folder, mark)) for mark in _FOREIGN_FOLDER_MARKS
    )
