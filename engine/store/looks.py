"""The quick looks at the disk and the environment, which a build and its workers take alike."""

import contextlib
import os
import stat
import time
from collections.abc import Callable

from engine.store.records import digest

ABSENT = "absent"
CLOCK_TICK_NS = 20_000_000
"""How far the times of files may lag behind the clock."""
_CLUTTER = (".lessonproof", "__pycache__", ".DS_Store", ".ipynb_checkpoints")
_EDITORS_ENDINGS = (".swp", ".swx", "~", "#")


def _kind(path: str) -> str:
    link = ""
    with contextlib.suppress(OSError, ValueError):
        link = f" by way of {os.readlink(path)}"
    status = _status(path)
    return (ABSENT if not status else "folder" if stat.S_ISDIR(status.st_mode) else "file") + link


def _size(path: str) -> str:
    status = _status(path)
    return str(status.st_size) if status and stat.S_ISREG(status.st_mode) else _kind(path)


def _modified(path: str) -> str:
    return str(status.st_mtime_ns) if (status := _status(path)) else ABSENT


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def _names(folder: str) -> str:
    try:
        names = sorted(os.listdir(folder))
    except (OSError, ValueError):
        return ABSENT
    return digest([n for n in names if n not in _CLUTTER and not n.endswith(_EDITORS_ENDINGS)])


def _settings(libraries: str) -> str:
    """The variables that are named after them, as `POLARS_FMT_MAX_ROWS` is."""
    prefixes = set(libraries.upper().split("/"))
    return digest(sorted(each for each in os.environ.items() if _owner(each[0]) in prefixes))


def _owner(variable: str) -> str:
    return variable.partition("_")[0] if "_" in variable else ""


OF_PATHS: dict[str, Callable[[str], str]] = {
    "kind": _kind,
    "size": _size,
    "modified": _modified,
    "names": _names,
}
OF_SURROUNDINGS: dict[str, Callable[[str], str]] = {
    # Digests, so that no secret reaches the cache.
    "variable": lambda name: digest(os.environ.get(name)),
    "environment": lambda _: digest(sorted(os.environ.items())),
    "settings": _settings,
    "moment": lambda _: os.urandom(8).hex(),
    "date": lambda _: f"{time.localtime()[:3]} here, {time.gmtime()[:3]} in UTC",
}
