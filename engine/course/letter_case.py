"""Windows and macOS ignore the case of file names. Linux, and so most web servers, do not."""

import os
from collections.abc import Iterable
from pathlib import Path

from engine.store.disk import Disk


def folded(name: str) -> str:
    """The same for all the names that some disk takes for one."""
    return _composed(name).lower()


def with_folders(names: Iterable[str]) -> set[str]:
    """These paths of a site, and every folder above them."""
    found: set[str] = set()
    for name in names:
        while name and name not in found:
            found.add(name)
            name = name.rpartition("/")[0]
    return found


class Spelling:
    """Checks a course's paths against its folders' listings, which are the same on any disk."""

    def __init__(self, disk: Disk, root: Path) -> None:
        self._disk, self._root = disk, root
        self._listings: dict[str, set[str]] = {}

    def problem(self, path: Path) -> str:
        """What to say if the file is there under other capitals."""
        folder = str(self._root)
        for typed in path.parts[len(self._root.parts) :]:
            if folder not in self._listings:
                self._listings[folder] = {_composed(name) for name, _ in self._disk.entries(folder)}
            if _composed(typed) not in (names := self._listings[folder]):
                real = min((name for name in names if folded(name) == folded(typed)), default="")
                return real and f'"{typed}" is "{real}" on the disk. Use the same capitals'
            folder = os.path.join(folder, typed)
        return ""


def _composed(name: str) -> str:
    """macOS may store "é" as two characters."""
    if name.isascii():
        return name
    import unicodedata

    return unicodedata.normalize("NFC", name)
