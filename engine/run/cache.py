"""Results on disk: a folder of entries for each key, and files that are named by their content."""

import contextlib
import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from engine.run.keys import is_course_file, relative_path
from engine.run.worker.job import Stored
from engine.store import records

Opener = tuple[str, tuple[str, ...]] | None
"""A module and the digests of the top-level statements on a line. None is the node's own call."""
_KEPT_FOR_A_KEY = 3
"""So that undoing an edit to the data reruns nothing."""
_NAME_LENGTH = 32


class Read(NamedTuple):
    """Something that a node looked at as it ran."""

    kind: str
    name: str
    """A path is either whole, or starts in the node's folder."""
    digest: str
    openers: tuple[Opener, ...] = ()


class Entry(NamedTuple):
    key: str
    folder: str
    """The node's, when the entry was made."""
    root: str
    value_digest: str = ""
    """Changes only when the value does. The keys of the nodes that take it include it."""
    value: tuple[Stored, ...] = ()
    plain: Stored | None = None
    reads: tuple[Read, ...] = ()
    outputs: tuple[Read, ...] = ()
    """The files that it wrote, as it left them."""
    classes_from: tuple[str, ...] = ()
    """The modules that unpickling its value imports."""
    provisional: bool = False

    @property
    def identity(self) -> str:
        """Changes with anything that a page or a download may show of the result."""
        files = sorted((path, read[2:]) for path, read in self._course_reads())
        return records.digest(self.key, self.value_digest, self.plain, files)

    @property
    def course_files(self) -> dict[str, str]:
        """The files of the course that the node opened or named, with their digests."""
        return {path: read.digest for path, read in self._course_reads()}

    @property
    def opened(self) -> dict[str, set[Opener]]:
        """Those that it was seen to open, and from where."""
        found: dict[str, set[Opener]] = {}
        for path, read in self._course_reads():
            if read.openers:
                found.setdefault(path, set()).update(read.openers)
        return found

    @property
    def files(self) -> tuple[Stored, ...]:
        return (*self.value, self.plain) if self.plain else self.value

    def path_of(self, read: Read) -> str:
        return os.path.normpath(os.path.join(self.folder, read.name))

    def _course_reads(self) -> Iterator[tuple[str, Read]]:
        for read in (read for read in self.reads if read.kind == "file"):
            if is_course_file(path := relative_path(self.path_of(read), Path(self.root))):
                yield path, read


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
        self._provisional = folder / "provisional"

    def path(self, entry: Entry, file: Stored) -> str:
        # A practice data set keeps its name, by which readers tell its format.
        name = f"{file.digest[:_NAME_LENGTH]}.{file.name.lstrip('0123456789.')}"
        return os.path.join(self._provisional if entry.provisional else self._results, name)

    def entries(self, key: str, place: str) -> list[Entry]:
        """The latest first. `place` is the node's folder from the course's."""
        return self._entries_in(self._entries_file(key, place))

    def entries_elsewhere(self, key: str, but_for: Collection[str]) -> Iterator[Entry]:
        """Of the same work in other places than these."""
        skipped = {self._entries_file(key, place).name for place in but_for}
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            for name in sorted(set(os.listdir(self._results / key[:_NAME_LENGTH])) - skipped):
                yield from self._entries_in(self._results / key[:_NAME_LENGTH] / name)

    def is_whole(self, entry: Entry) -> bool:
        return all(os.path.exists(self.path(entry, file)) for file in entry.files)

    def plain(self, entry: Entry) -> Any:
        """A result's plain value, or None if it is damaged."""
        return entry.plain and records.load(Path(self.path(entry, entry.plain)))

    def commit(self, entry: Entry, folder: Path | None = None) -> None:
        """With the files that a worker left in `folder`."""
        for file in entry.files if folder else ():
            target = self.path(entry, file)
            os.makedirs(os.path.dirname(target), exist_ok=True)
            # Windows can't replace a file that a worker is reading. It is checked when it is used.
            with contextlib.suppress(*[PermissionError] * os.path.exists(target)):
                os.replace(os.path.join(str(folder), file.name), target)
        if not entry.provisional:
            path = self._entries_file(entry.key, relative_path(entry.folder, Path(entry.root)))
            older = [each for each in self._entries_in(path) if each.reads != entry.reads]
            records.save(path, [entry, *older][:_KEPT_FOR_A_KEY])

    def evict(self, entry: Entry) -> None:
        for file in entry.files:
            with contextlib.suppress(OSError):
                os.unlink(self.path(entry, file))

    def has_loaded(self, digest: str) -> bool:
        """Whether modules whose top level has this digest once loaded with no error."""
        return (self._results / f"{digest[:_NAME_LENGTH]}.loads").exists()

    def note_loaded(self, digest: str) -> None:
        records.save(self._results / f"{digest[:_NAME_LENGTH]}.loads", True)

    def clear_scratch(self) -> None:
        _remove(self.scratch)

    def clear_provisional(self) -> None:
        _remove(self._provisional)

    def history(self, label: str) -> History | None:
        history = records.load(self.folder / "history" / records.digest(label))
        return history if isinstance(history, History) else None

    def remember(self, label: str, history: History) -> None:
        records.save(self.folder / "history" / records.digest(label), history)

    def prune(self, in_use: Collection[Entry], limit_bytes: float) -> None:
        """Remove what was used longest ago until all that is not in use fits in the limit."""
        used = {self.path(entry, file) for entry in in_use for file in entry.files}
        used |= {os.path.join(self._results, entry.key[:_NAME_LENGTH]) for entry in in_use}
        unused = []
        for found in os.scandir(self._results) if self._results.exists() else ():
            if found.path in used:
                os.utime(found.path)
            elif not found.is_symlink() and not found.name.endswith(".loads"):
                unused.append((found.stat().st_mtime_ns, found.stat().st_size, found.path))
        size = 0
        for _, its_size, path in sorted(unused, reverse=True):
            if (size := size + its_size) > limit_bytes:
                _remove(Path(path))

    def _entries_file(self, key: str, place: str) -> Path:
        return self._results / key[:_NAME_LENGTH] / f"{records.digest(place)[:12]}.entry"

    def _entries_in(self, path: Path) -> list[Entry]:
        found = records.load(path)
        return found if isinstance(found, list) else []


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with contextlib.suppress(OSError):
            path.unlink()
