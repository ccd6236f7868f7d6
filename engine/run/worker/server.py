"""Load the libraries once, then start a fresh process for each job.

Each request from the build gets one reply, when a job ends, another request comes, or a tick has
passed. That needs no thread, so forking is safe, and a build that dies is noticed at once.
"""

import contextlib
import gc
import importlib
import multiprocessing
import os
import signal
import sys
import time
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple

from engine.run.worker.channel import receive, send
from engine.run.worker.job import LOG, Ended, Job
from engine.run.worker.process import run_job

_TICK_SECONDS = 0.1
_LONGEST_LOG = 1 << 20


class _Worker(NamedTuple):
    job: Job
    process: BaseProcess
    started: float


def serve(method: str) -> None:
    requests, replies = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    context: Any = multiprocessing.get_context(method)
    inherited = [requests, replies] if method == "fork" else []
    workers: list[_Worker] = []
    try:
        _preload(receive(requests))
        while True:
            libraries, jobs = receive(requests)
            _preload(libraries)
            for job in jobs:
                process = context.Process(target=run_job, args=(job, tuple(inherited)))
                process.start()
                workers.append(_Worker(job, process, time.monotonic()))
            # Windows can't wait on this pipe, and there a build has one server to attend to.
            wait([*inherited[:1], *(worker.process.sentinel for worker in workers)], _TICK_SECONDS)
            send(replies, _collect(workers))
    except (EOFError, OSError) as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        for worker in workers:
            _kill(worker.process)
    os._exit(0)  # Unloading the libraries would take as long as a small experiment.


def _preload(libraries: list[str]) -> None:
    if not libraries:
        return
    gc.disable()
    for name in libraries:
        # The worker that needs it repeats the import and reports the failure at the right line.
        with contextlib.suppress(Exception, SystemExit):
            module = importlib.import_module(name)
            if name == "engine.run.worker.drawing":
                module.warm_up()
    gc.freeze()  # Otherwise each worker's first collection copies all these pages.
    gc.set_threshold(10_000)  # Workers inherit it: most end before they need a collection.
    gc.enable()


def _collect(workers: list[_Worker]) -> list[Ended]:
    ended = []
    for worker in workers[:]:
        job, process, started = worker
        seconds = time.monotonic() - started
        timed_out = seconds > job.timeout and process.is_alive()
        if timed_out or wait([process.sentinel], 0) or not process.is_alive():
            _kill(process)
            workers.remove(worker)
            ended.append(Ended(job.folder, process.exitcode or 0, timed_out, seconds))
        else:
            log = os.path.join(job.folder, LOG)
            with contextlib.suppress(OSError):
                if os.path.getsize(log) > _LONGEST_LOG:
                    os.truncate(log, 0)
    return ended


def _kill(process: BaseProcess) -> None:
    """End a worker, and whatever it started."""
    if sys.platform != "win32" and process.pid:
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.join()
