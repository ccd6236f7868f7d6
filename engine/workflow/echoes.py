"""Tell an author's saves from echoes: the changes that the course's own code makes as it runs.

A node that fails, or that starts a program, runs on every build. If it also writes a file, taking
that for a save would set it off for ever.
"""

import contextlib
import os
import time
from dataclasses import dataclass, field

from engine.run.worker.job import Job
from engine.workflow.job_files import is_never_cached, written_by
from engine.workflow.watching import Change

_LATEST_NOTICE_SECONDS = 2
_MOST_UNEXPLAINED_RUNS = 3


@dataclass
class Run:
    job: Job
    started: float = field(default_factory=time.time)
    ended: float | None = None
    repeats: bool = True
    """Whether the next build would run it again."""
    unexplained: set[str] = field(default_factory=set)
    """What changed while it ran, with no write seen: a program's writes, or an author's."""
    unexplained_before: set[str] = field(default_factory=set)
    unexplained_runs: int = 0
    written: set[str] = field(default_factory=set)

    def end(self) -> None:
        self.written = written_by(self.job)  # Its folder is about to be removed.
        self.ended, self.repeats = time.time(), is_never_cached(self.job)

    def has_written(self, path: str) -> bool:
        if self.ended is None and path not in self.written:
            self.written = written_by(self.job)
        return path in self.written

    def spans(self, change: Change) -> bool:
        if change.noticed < self.started or self.ended is None:
            return change.noticed >= self.started
        with contextlib.suppress(OSError):
            if os.stat(change.path).st_mtime > self.ended:
                return False
        return change.noticed < self.ended + _LATEST_NOTICE_SECONDS


class Echoes:
    def __init__(self) -> None:
        self._runs: dict[object, Run] = {}
        """The latest of each name."""

    def begin(self, name: object, job: Job) -> Run:
        run, last = Run(job), self._runs.get(name)
        if last and last.repeats and last.unexplained:
            run.unexplained_before = last.unexplained
            run.unexplained_runs = last.unexplained_runs + 1
        self._runs[name] = run
        return run

    def written(self) -> set[str]:
        return {path for run in self._runs.values() for path in run.written}

    def expect_repeats(self) -> None:
        for run in self._runs.values():
            run.repeats = True

    def is_echo(self, change: Change, *, authored: bool) -> bool:
        """What changes each time that a node runs is its doing, unless it is text or code."""
        runs = [run for run in self._runs.values() if run.spans(change)]
        if any(run.has_written(change.path) for run in runs):
            return True
        if authored:
            return False
        for run in runs:
            run.unexplained.add(change.path)
        return any(
            change.path in run.unexplained_before or run.unexplained_runs >= _MOST_UNEXPLAINED_RUNS
            for run in runs
        )
