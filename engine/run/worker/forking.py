"""Run each job in a forked copy of the host, which has no thread, so that forking is safe."""

import _thread
import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import time
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from engine.run.worker.channel import Finished, Started, send
from engine.run.worker.job import Job
from engine.run.worker.process import preload, run_job

_TICK_SECONDS = 0.1


class ForkingRunner:
    def __init__(self, replies: int) -> None:
        self._replies = replies
        self._workers: dict[int, tuple[BaseProcess, float]] = {}

    def load(self, libraries: list[str]) -> None:
        gc.disable()
        preload(libraries)
        gc.freeze()  # Otherwise each worker's first collection copies all these pages.
        gc.enable()

    def run(self, ticket: int, job: Job, libraries: list[str]) -> None:
        process = multiprocessing.Process(target=_work, args=(job, libraries), name="MainProcess")
        process.start()
        self._workers[ticket] = process, time.monotonic()
        assert process.pid
        if sys.platform != "win32":
            with contextlib.suppress(OSError):  # Here too, as the build may kill it at once.
                os.setpgid(process.pid, process.pid)
        send(self._replies, Started(ticket, process.pid))

    def wait_for(self, requests: int) -> None:
        """Report the jobs that end before the next request."""
        while self._workers:
            # What a worker has forked holds its sentinel open, hence the tick.
            sentinels = [process.sentinel for process, _ in self._workers.values()]
            ready = wait([requests, *sentinels], _TICK_SECONDS)
            for ticket, (process, started) in [*self._workers.items()]:
                if process.sentinel in ready or not process.is_alive():
                    seconds = time.monotonic() - started
                    _kill(process)
                    del self._workers[ticket]
                    send(self._replies, Finished(ticket, process.exitcode or 0, seconds))
            if requests in ready:
                return

    def close(self) -> None:
        for process, _ in self._workers.values():
            _kill(process)


def _work(job: Job, libraries: list[str]) -> None:
    if sys.platform != "win32":
        os.setpgid(0, 0)
    _thread.start_new_thread(_end_with_host, ())  # Unlike a `Thread`, the job does not see it.
    if libraries:  # Before the job, just as if the host had them.
        preload(libraries)
    run_job(job)
    os._exit(0)  # A thread that the course left running must not keep the worker alive.


def _end_with_host() -> None:
    if (host := multiprocessing.parent_process()) and sys.platform != "win32":
        host.join()
        os.killpg(0, signal.SIGKILL)


def _kill(process: BaseProcess) -> None:
    """End a worker, and whatever it started."""
    if sys.platform != "win32" and process.pid:
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.join()
