"""The build's end of a process that loads libraries once and then runs jobs."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from queue import SimpleQueue
from typing import IO

from engine.faults import CourseError, Fault
from engine.resources import PACKAGE
from engine.run.cores import start_method
from engine.run.keys import CHART_STYLE
from engine.run.worker.channel import Finished, Loaded, Started, receive, send
from engine.run.worker.family import Family
from engine.run.worker.job import LOG, Ended, Job

IN_WORKER = "LESSONPROOF_WORKER"
_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR", "NUMBA", "RAYON")
_ENVIRONMENT = {
    **{f"{pool}_NUM_THREADS": "1" for pool in _THREAD_POOLS},
    "VECLIB_MAXIMUM_THREADS": "1",
    "POLARS_MAX_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONOPTIMIZE": "",
    "MATPLOTLIBRC": str(CHART_STYLE),
    "MPLBACKEND": "agg",
    IN_WORKER: "1",
}
_START = """
import sys
if sys.argv[1] not in sys.path:
    sys.path.insert(0, sys.argv[1])
from engine.run.worker.{} import serve
serve(sys.argv[2])
"""
_LONGEST_LOG = 1 << 20

Reply = Loaded | Started | Finished | None
"""None once the process has gone."""
Inbox = SimpleQueue[tuple["Host", Reply]]


@dataclass
class _Running:
    job: Job
    pid: int = 0
    started: float = 0
    timed_out: bool = False
    cancelled: bool = False


class Host:
    """With `fork` it forks for each job. With `spawn` it runs them itself, one at a time."""

    def __init__(self, inbox: Inbox) -> None:
        self.forks = start_method() == "fork"
        self.libraries: set[str] = set()
        self.loading = 0
        self.closed = False
        self._running: dict[int, _Running] = {}
        self._tickets = 0
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the process)
        self._process = start_process("server", self._log)
        # One that forks runs no course code, so it can be trusted to notice the build's end.
        self._family = None if self.forks else Family(self._process.pid)
        assert self._process.stdin
        self._requests = self._process.stdin
        self._listener = threading.Thread(target=self._listen, args=(inbox,), daemon=True)
        self._listener.start()

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def load(self, libraries: Iterable[str]) -> None:
        if missing := set(libraries) - self.libraries:
            self.libraries |= missing
            self.loading += 1
            self._send(sorted(missing))

    def run(self, job: Job, libraries: Iterable[str]) -> None:
        """Those of the libraries that are not loaded yet are loaded for this job alone."""
        self._tickets += 1
        self._running[self._tickets] = _Running(job)
        self._send((self._tickets, job, sorted(set(libraries) - self.libraries)))

    def hear(self, reply: Reply) -> list[Ended]:
        """Raises CourseError if the process died, and no job is to blame."""
        match reply:
            case _ if self.closed:
                pass
            case Loaded():
                self.loading -= 1
            case Started(ticket, pid):
                running = self._running[ticket]
                running.pid, running.started = pid, time.monotonic()
            case Finished(ticket, exit_code, seconds, why_retired):
                running = self._running.pop(ticket)
                if why_retired:
                    self.close()
                ended = Ended(running.job.folder, exit_code, running.timed_out, seconds)
                return [] if running.cancelled else [ended]
            case None:
                return self._gone()
        return []

    def supervise(self) -> None:
        """Stop jobs that take too long, and keep their logs short."""
        for running in [each for each in self._running.values() if each.pid]:
            keep_log_short(running.job)
            if time.monotonic() - running.started > running.job.timeout:
                running.timed_out = True
                self._kill(running)

    def cancel(self) -> bool:
        """Kill the jobs. Returns whether to wait for a reply and call again."""
        if self._running and not self.forks:
            self.close()
        for running in self._running.values():
            if running.pid and not running.cancelled:
                running.cancelled = True
                self._kill(running)
        # While it loads, it would not confirm their end for seconds.
        return any(not (each.cancelled and self.loading) for each in self._running.values())

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        if self._family:
            self._family.end()
        for running in self._running.values() if self.forks else ():
            self._kill(running)
        self._running = {}
        self._process.kill()
        self._process.wait()
        self._listener.join(1)
        self._requests.close()
        self._log.close()

    def _kill(self, running: _Running) -> None:
        if self._family:
            self._family.end()
        elif running.pid and sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(running.pid, signal.SIGKILL)

    def _gone(self) -> list[Ended]:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._log.seek(0)
        last_words = self._log.read().decode("utf-8", "replace").strip().rpartition("\n")[2]
        blamed = [] if self.forks else [each for each in self._running.values() if each.pid]
        needed = self.busy or self.loading
        self.close()
        status, now = self._process.returncode, time.monotonic()
        if needed and not blamed:
            message = (
                f"the process that starts workers died (status {status}). "
                f"{last_words or 'Check that memory is not short'}, and build again."
            )
            raise CourseError(Fault(None, 0, message))
        return [Ended(r.job.folder, status, r.timed_out, now - r.started) for r in blamed]

    def _listen(self, inbox: Inbox) -> None:
        """In a thread, since Windows can't wait on several pipes at once."""
        assert self._process.stdout
        with self._process.stdout as replies, contextlib.suppress(EOFError, OSError):
            while True:
                inbox.put((self, receive(replies.fileno())))
        inbox.put((self, None))

    def _send(self, message: object) -> None:
        with contextlib.suppress(OSError):  # The listener reports it.
            send(self._requests.fileno(), message)


def keep_log_short(job: Job) -> None:
    log = os.path.join(job.folder, LOG)
    with contextlib.suppress(OSError):
        if os.path.getsize(log) > _LONGEST_LOG:
            os.truncate(log, 0)


def start_process(module: str, log: IO[bytes]) -> "subprocess.Popen[bytes]":
    """It runs `serve` of that module of `engine.run.worker`."""
    search_path = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    python_path = os.pathsep.join(os.path.abspath(folder) for folder in search_path if folder)
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START.format(module), str(PACKAGE.parent), start_method()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        cwd=os.path.abspath(os.sep),
        env=os.environ | _ENVIRONMENT | {"PYTHONPATH": python_path},
        # Ctrl-C reaches only the build, which then ends the workers in order.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
