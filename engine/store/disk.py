"""Every look that a build takes at files, folders and the environment.

Each look is recorded. If they would all come out the same again, so would the build.
"""

import hashlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from engine.resources import PACKAGE
from engine.store import records
from engine.store.looks import ABSENT, CLOCK_TICK_NS, OF_PATHS, OF_SURROUNDINGS
from engine.store.records import Signature, file_signature

__all__ = ["ABSENT", "Disk", "Look"]

Look = tuple[str, str]
"""A kind (`file`, `folder`, `exists`, `target`, or one of `store.looks`) and its path or name."""

_COARSE_CLOCK_TICK_NS = 2_000_000_000
_ALWAYS_HASHED_ON_WINDOWS = 64 << 20


class Disk:
    def __init__(self, cache: Path, *, fresh: bool = False) -> None:
        self.looks: dict[Look, str] = {}
        self.output = ""
        """The output folder, which listings leave out: publishing is no change to the course."""
        self._index_path = cache / "digests"
        self._index: dict[str, tuple[Signature, str]] = (
            None if fresh else records.load(self._index_path)
        ) or {}
        self._index_changed = False
        self._first_signatures: dict[str, Signature | None] = {}

    def digest(self, path: str | Path) -> str:
        """The SHA-256 of a file's bytes, or ABSENT."""
        return self.look(("file", str(path)))

    def exists(self, path: str | Path) -> bool:
        return self.look(("exists", str(path))) != ABSENT

    def target(self, path: str | Path) -> Path:
        """Where a path leads once symbolic links are followed."""
        return Path(self.look(("target", str(path))))

    def variable(self, name: str) -> str:
        """A digest of an environment variable."""
        return self.look(("variable", name))

    def read(self, path: Path) -> bytes:
        content = path.read_bytes()
        self._record(("file", str(path)), records.digest_bytes(content))
        return content

    def entries(self, folder: str | Path) -> list[tuple[str, bool]]:
        """The visible names in a folder, sorted, each with whether it is a folder."""
        folder = str(folder)
        entries = self._list(folder)
        self._record(("folder", folder), records.digest(entries))
        return entries

    def tree(self, folder: str | Path, skip: tuple[str, ...] = ()) -> Iterator[str]:
        for name, is_folder in self.entries(folder):
            path = os.path.join(folder, name)
            if not is_folder:
                yield path
            elif name not in skip:
                yield from self.tree(path)

    def look(self, look: Look) -> str:
        return self._record(look, self.peek(look))

    def peek(self, look: Look) -> str:
        """Look without making it an input of the build."""
        kind, name = look
        if kind == "file":
            return self._file_digest(name)
        if kind == "folder":
            return records.digest(self._list(name))
        if kind == "exists":
            return "present" if os.path.exists(name) else ABSENT
        if kind == "target":
            return os.path.realpath(name)
        if kind == "journal":  # Merely reading a database may leave an empty one behind.
            return self._file_digest(name) if (file_signature(name) or [0])[0] else ABSENT
        return (OF_PATHS.get(kind) or OF_SURROUNDINGS[kind])(name)

    def wrote(self, path: str, digest: str) -> None:
        self.looks["file", path] = digest

    def touched(self, path: str) -> bool:
        """Whether a file was written to since this build first looked at it."""
        return self._first_signatures.get(path) != file_signature(path)

    def save(self) -> None:
        if self._index_changed:
            records.save(self._index_path, self._index)
            self._index_changed = False

    def _record(self, look: Look, outcome: str) -> str:
        if self.looks.setdefault(look, outcome) != outcome:
            self.looks[look] = "changed during the build"
        return outcome

    def _list(self, folder: str) -> list[tuple[str, bool]]:
        try:
            with os.scandir(folder) as found:
                return sorted(
                    (entry.name, os.path.isdir(entry) if entry.is_symlink() else entry.is_dir())
                    for entry in found
                    if entry.name[0] != "."
                    and entry.name != "__pycache__"
                    and entry.path != self.output
                )
        except (FileNotFoundError, NotADirectoryError):
            return []

    def _file_digest(self, path: str) -> str:
        signature = file_signature(path, regular_file=True)
        self._first_signatures.setdefault(path, signature)
        if signature is None:
            return ABSENT
        known = self._index.get(path)
        if known and known[0] == signature:
            return known[1]
        trusted = _settled(path, signature)
        with open(path, "rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if trusted:
            self._index[path] = (signature, digest)
            self._index_changed = True
        return digest


def _settled(path: str, signature: Signature) -> bool:
    """Whether any later write must change the signature: one in the same clock tick need not."""
    size, modified, changed, _ = signature
    if sys.platform == "win32":  # where st_ctime is the time of creation
        is_installed = path.startswith(f"{PACKAGE}{os.sep}") or path.endswith("-info\\RECORD")
        is_old = time.time_ns() - modified > _COARSE_CLOCK_TICK_NS
        return is_old and (is_installed or size > _ALWAYS_HASHED_ON_WINDOWS)
    tick = CLOCK_TICK_NS if changed % 10_000_000 else _COARSE_CLOCK_TICK_NS
    return time.time_ns() - changed > tick
