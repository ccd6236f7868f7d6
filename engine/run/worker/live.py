"""A process that keeps a lesson's shell from one job to the next, for the preview.

It is sent a job, or None to interrupt one. It replies with each fence's index as that starts, with
NO_FENCE as that ends, and with None as the job ends.
"""

import _thread
import contextlib
import os
import queue
import signal
import sys
import threading
from collections.abc import Iterator

from engine.run.worker.channel import NO_FENCE, receive, send
from engine.run.worker.family import Family
from engine.run.worker.job import Job
from engine.run.worker.process import run_job
from engine.run.worker.server import set_up


class _Interruptible:
    """Only a fence is interrupted, never the bookkeeping around it."""

    def __init__(self, replies: int) -> None:
        self.asked = self._in_fence = False
        self._replies = replies
        signal.signal(signal.SIGINT, self._hear)

    def interrupt(self) -> None:
        self.asked = True
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGINT)
        else:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    @contextlib.contextmanager
    def fence(self, index: int) -> Iterator[None]:
        send(self._replies, index)
        self._in_fence = True
        try:
            self._raise_if_asked()
            yield
        finally:
            self._in_fence = False
            send(self._replies, NO_FENCE)
        self._raise_if_asked()  # The fence may have caught it.

    def _raise_if_asked(self) -> None:
        if self.asked:
            raise KeyboardInterrupt

    def _hear(self, *_: object) -> None:
        if self._in_fence:
            raise KeyboardInterrupt


def serve(method: str) -> None:
    requests, replies = set_up(method)
    if sys.platform == "win32":
        _family = Family(os.getpid())  # The preview may hold only a virtual environment's launcher.
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    interruptible = _Interruptible(replies)

    def listen() -> None:
        with contextlib.suppress(EOFError, OSError):
            while True:
                if job := receive(requests):
                    interruptible.asked = False
                    jobs.put(job)
                else:
                    interruptible.interrupt()
        os._exit(0)

    _thread.start_new_thread(listen, ())  # Unlike a `Thread`, the fences do not see it.
    from engine.run.worker import cells  # Slow, and the preview must not wait to send its job.

    cells.keep_alive(interruptible.fence)
    while True:
        run_job(jobs.get())
        os.chdir(os.path.abspath(os.sep))  # Windows can't rename a folder that a process is in.
        send(replies, None)
