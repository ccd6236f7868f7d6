"""Results on disk: one folder for each key."""

import contextlib
import os
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from engine.run.keys import is_course_file
from engine.run.worker.job import PLAIN
from engine.store import records

_ENTRY = "entry"

Opener = tuple[str, int] | None
"""A module and the position of one of its top-level statements. None is the node's own call."""


class Entry(NamedTuple):
    key: str
    identity: str
    """Changes whenever the value may have, so the keys of later nodes include it."""
    checksum: int
    reads: tuple[tuple[str, str, str], ...]
    """What else the node looked at: the kind, the path from the course folder, and a digest."""
    opened: dict[str, set[Opener]]
    """The files of the course that it was seen to open, and from where."""
    classes_from: tuple[str, ...] = ()
    """The modules that unpickling its value imports."""

    @property
    def course_files(self) -> dict[str, str]:
        """The files of the course that the node opened or named, with their digests."""
        return {
            path: digest
            for kind, path, digest in self.reads
            if kind == "file" and is_course_file(path)
        }


class History(NamedTuple):
    """A node's last run, to say why it runs again and to start the long work first."""

    ingredients: dict[str, str]
    seconds: float


class StartAgain(Exception):
    """The build's picture of the disk went out of date. The argument is a Fault that says how."""


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.scratch = folder / "scratch"
        self._results = folder / "results"

    def path(self, key: str) -> Path:
        return self._results / key

    def entry(self, key: str) -> Entry | None:
        entry = records.load(self.path(key) / _ENTRY)
        return entry if isinstance(entry, Entry) and entry.key == key else None

    def plain(self, entry: Entry) -> Any:
        """A result's plain value, or None if it is damaged."""
        return records.load(self.path(entry.key) / PLAIN)

    def commit(self, entry: Entry, folder: Path) -> None:
        records.save(folder / _ENTRY, entry)
        self.evict(entry.key)
        self._results.mkdir(exist_ok=True)
        folder.rename(self.path(entry.key))

    def evict(self, key: str) -> None:
        # The entry goes first, so that what a kill leaves behind is never taken for a result.
        with contextlib.suppress(OSError):
            (self.path(key) / _ENTRY).unlink()
        shutil.rmtree(self.path(key), ignore_errors=True)

    def clear_scratch(self) -> None:
        if self.scratch.is_symlink():
            self.scratch.unlink()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def history(self, label: str) -> History | None:
        history = records.load(self.folder / "history" / records.digest(label))
        return history if isinstance(history, History) else None

    def remember(self, label: str, history: History) -> None:
        records.save(self.folder / "history" / records.digest(label), history)

    def prune(self, in_use: Collection[str], limit_bytes: float) -> None:
        """Remove the results used longest ago until those not in use fit in the limit."""
        for key in in_use:
            os.utime(self.path(key))
        unused = [folder for folder in os.scandir(self._results) if folder.name not in in_use]
        unused = [folder for folder in unused if folder.is_dir(follow_symlinks=False)]
        size = 0
        for folder in sorted(unused, key=lambda folder: -folder.stat().st_mtime_ns):
            size += sum(file.stat().st_size for file in os.scandir(folder))
            if size > limit_bytes:
                self.evict(folder.name)
