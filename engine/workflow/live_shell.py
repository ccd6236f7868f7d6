"""The preview's end of a process that keeps a lesson's shell alive from one job to the next."""

import contextlib
import queue
import shutil
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from engine.run.host import keep_log_short, start_process
from engine.run.libraries import Libraries
from engine.run.node import Node
from engine.run.worker.channel import NO_FENCE, receive, send
from engine.run.worker.family import Family
from engine.run.worker.fences.edits import fences_in_common
from engine.run.worker.job import LOG, PAGE_STATES, Ended, Job
from engine.workflow.job_files import may_hold_a_lock

_SECONDS_TO_HEED_AN_INTERRUPT = 1
_SECONDS_OF_PATIENCE = 2

Basis = dict[tuple[str, str], object]
"""What a lesson's fences take, by kind and name."""


@dataclass
class Task:
    """A job in a folder of the shell's, since it may outlive the build that asked for it."""

    job: Job
    shell: "LiveShell"
    provisional: bool
    """Whether its shell has run another."""
    asked: int = field(default_factory=time.time_ns)
    started: float = 0
    fence: int = NO_FENCE
    """The index of the one that is running."""
    wanted_fences: int | None = None
    """How many of the first are still worth running, if not all."""
    interrupted: float | None = None
    ended: Ended | None = None

    def hand_over(self, job: Job) -> Ended:
        """Leave the files where a build expects them."""
        assert self.ended
        with contextlib.suppress(OSError):  # The cache was deleted: the build finds no result.
            shutil.copytree(self.job.folder, job.folder, dirs_exist_ok=True)
        return self.ended._replace(folder=job.folder, started=self.asked)

    def abandon(self) -> None:
        """Unless another has taken its place, and wants some of its fences."""
        if self.wanted_fences is None:
            self.wanted_fences = 0


class LiveShell:
    def __init__(self, shells: Path, stirred: threading.Event) -> None:
        """`stirred` is set whenever there is something to `attend` to."""
        shells.mkdir(parents=True, exist_ok=True)
        self._folder = Path(tempfile.mkdtemp(dir=shells))
        with (self._folder / LOG).open("wb") as log:
            self._process = start_process("live", log)
        self._family = Family(self._process.pid)
        self._replies: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        self._running: Task | None = None
        self._next: Task | None = None
        self._last: Task | None = None
        self._basis: Basis = {}
        self._clean_seconds = 0.0
        threading.Thread(target=self._listen, args=(stirred,), daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def is_new(self) -> bool:
        return not self._basis

    def fits(self, basis: Basis) -> bool:
        """Whether all that the fences take is as it was, so that only they need to run."""
        return self.alive and all(self._basis.get(key, now) == now for key, now in basis.items())

    def run(self, job: Job, basis: Basis) -> Task:
        """In place of the present job, once that is past the fences that both have."""
        self._folder.mkdir(parents=True, exist_ok=True)
        if self._next:
            self._end(self._next)
        job = job._replace(folder=tempfile.mkdtemp(dir=self._folder))
        self._next = task = Task(job, self, provisional=not self.is_new)
        self._basis |= basis
        if self._running:
            self._running.wanted_fences = fences_in_common(self._running.job.cells, job.cells)
        self.attend()
        return task

    def attend(self) -> None:
        """Take in what the process has said, and tell it what to do next."""
        alive = self.alive
        while self._running and not self._replies.empty():
            if (fence := self._replies.get()) is None:
                alive = alive and not may_hold_a_lock(self._running.job)
                self._end(self._running)
            else:
                self._running.fence = fence
        if self._next and alive and not self._running:
            if self._last:
                shutil.rmtree(self._last.job.folder, ignore_errors=True)
            self._running, self._next = self._next, None
            self._running.started = time.monotonic()
            self._send(self._running.job)
        if self._running and alive:
            self._supervise(self._running)
        elif not alive:
            self._kill()

    def close(self) -> None:
        self._kill()
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _supervise(self, task: Task) -> None:
        now = time.monotonic()
        if now - task.started > task.job.timeout:
            self._kill(timed_out=True)
        elif task.provisional and now - task.started > self._clean_seconds + _SECONDS_OF_PATIENCE:
            self._kill()  # It saves no time, and what an earlier run left may keep it from ending.
        elif task.interrupted is not None:
            if task.fence != NO_FENCE and now - task.interrupted > _SECONDS_TO_HEED_AN_INTERRUPT:
                self._kill()
        elif task.wanted_fences is not None and task.fence >= task.wanted_fences:
            task.interrupted = now
            self._send(None)
        keep_log_short(task.job)

    def _end(self, task: Task, *, timed_out: bool = False) -> None:
        seconds, status = time.monotonic() - task.started, self._process.returncode or 0
        task.ended = Ended(task.job.folder, status, timed_out, seconds, task.provisional)
        if task is self._running:
            self._running, self._last = None, task
            self._clean_seconds = self._clean_seconds if task.provisional else seconds

    def _send(self, message: Job | None) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):  # It has died, and `attend` will see that.
            send(self._process.stdin.fileno(), message)

    def _listen(self, stirred: threading.Event) -> None:
        assert self._process.stdout
        with self._process.stdout as replies, contextlib.suppress(EOFError, OSError):
            while True:
                self._replies.put(receive(replies.fileno()))
                stirred.set()

    def _kill(self, *, timed_out: bool = False) -> None:
        self._family.end()
        self._process.kill()
        self._process.wait()
        if self._running:
            self._end(self._running, timed_out=timed_out)
        if self._next:
            self._end(self._next)
            self._next = None


def basis_of(node: Node, job: Job, libraries: Libraries) -> Basis:
    assert node.code
    modules = (module for module in node.code.own_modules if module is not node.code.module)
    basis: Basis = {("libraries", ""): libraries.digest}
    basis |= {("module", module.name): (module.path, module.scan.digest) for module in modules}
    for name, argument in job.arguments.items():
        if name != PAGE_STATES:  # Each solution is given those again.
            basis["argument", name] = argument.digests or argument.paths
    return basis
