"""Notice changes to the course's files, also while a build runs."""

import os
import threading
import time
from pathlib import Path
from typing import NamedTuple, Self

import watchfiles

from engine.options import MANIFEST

_QUIET_MS = 20
"""An editor's save can be several writes: they count as one until this much silence."""
_LONGEST_SAVE_MS = 200


class Change(NamedTuple):
    path: str
    noticed: float


class Watcher:
    """Watches from when it is entered, so a save during the first build is seen."""

    def __init__(self, course: Path) -> None:
        self._course = course
        self._ordinary = watchfiles.DefaultFilter(ignore_dirs=())
        self._changes: list[Change] = []
        self._arrived = threading.Condition()
        self._stop = threading.Event()
        self._batches = watchfiles.watch(
            course,
            watch_filter=self._matters,
            step=_QUIET_MS,
            debounce=_LONGEST_SAVE_MS,
            rust_timeout=_QUIET_MS,
            yield_on_timeout=True,
            stop_event=self._stop,
            ignore_permission_denied=True,
        )
        self._thread = threading.Thread(target=self._collect, daemon=True)

    def __enter__(self) -> Self:
        next(self._batches)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    @property
    def has_news(self) -> bool:
        return bool(self._changes)

    def take(self, seconds: float = 0) -> list[Change]:
        """The changes since the last call. Waits so long for one."""
        with self._arrived:
            self._arrived.wait_for(lambda: self._changes, seconds)
            changes, self._changes = self._changes, []
        return changes

    def _collect(self) -> None:
        for batch in filter(None, self._batches):
            with self._arrived:
                self._changes += [Change(path, time.time()) for path in {p for _, p in batch}]
                self._arrived.notify()

    def _matters(self, change: watchfiles.Change, path: str) -> bool:
        inside = path.removeprefix(os.path.join(self._course, ""))
        parts = inside.split(os.sep)
        if inside == path or any(part[:1] in ("", ".") or part == "__pycache__" for part in parts):
            return False
        if change == watchfiles.Change.modified and os.path.isdir(path):
            return False  # Some systems report a file's folder along with the file.
        return self._ordinary(change, path) and not (self._course / parts[0] / MANIFEST).exists()
