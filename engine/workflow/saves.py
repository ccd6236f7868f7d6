"""Decide when the preview is out of date."""

import contextlib
import os
import time

from engine.run.inputs import NEVER
from engine.store.disk import Disk, Look
from engine.workflow.echoes import Echoes
from engine.workflow.watching import Change, Watcher

_AUTHORED = (".md", ".py", ".toml", ".html", ".css", ".js", ".bib")
_SECONDS_BETWEEN_LOOKS = 2


class Saves:
    def __init__(self, watcher: Watcher, echoes: Echoes) -> None:
        self.paths: list[str] = []
        """What the author has saved since the last build started."""
        self._watcher, self._echoes = watcher, echoes
        self._disk: Disk | None = None
        self._outdated_at_end: set[Look] = set()
        self._excused: set[Look] = set()
        self._next_look = 0.0

    def collect(self, seconds: float = 0) -> list[str]:
        """The new ones. Waits so long for a change."""
        new = [change.path for change in self._watcher.take(seconds) if self._is_save(change)]
        self.paths += new
        return new

    def take(self) -> list[str]:
        self.collect()
        paths, self.paths = self.paths, []
        return paths

    def built(self, disk: Disk, *, ran: bool) -> None:
        """A node may change what its own build looked at. That earns one more build, not many."""
        self._disk = disk
        if (NEVER, "") in disk.looks:
            self._echoes.expect_repeats()
        outdated = self._outdated() if ran else set()
        written = self._echoes.written() if outdated else set()
        written |= set(map(os.path.dirname, written))
        self._excused = {x for x in outdated if x in self._outdated_at_end or x[1] in written}
        self._outdated_at_end = outdated
        self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS

    def look_for_unreported(self) -> None:
        """A build also reads files outside the course, which no watcher is told about."""
        if time.monotonic() > self._next_look:
            unreported = self._outdated() - self._excused
            self.paths += [name for _, name in unreported]
            self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS

    def _is_save(self, change: Change) -> bool:
        authored = change.path.endswith(_AUTHORED) and self._was_read(change.path)
        return not self._echoes.is_echo(change, authored=authored)

    def _was_read(self, path: str) -> bool:
        return self._disk is None or ("file", path) in self._disk.looks

    def _outdated(self) -> set[Look]:
        """It takes as long as an unchanged build, so a save cuts it short."""
        outdated = set()
        if disk := self._disk:
            for look, outcome in disk.looks.items():
                if self.paths or (self._watcher.has_news and self.collect()):
                    break
                with contextlib.suppress(OSError):  # It can't be built from either.
                    if look[0] != NEVER and disk.peek(look) != outcome:
                        outdated.add(look)
        return outdated
