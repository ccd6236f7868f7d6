"""A host: it loads the libraries once, and then runs the jobs that a build sends."""

import gc
import multiprocessing
import os
import sys
from typing import Any

from engine.run.worker import seeding, watch
from engine.run.worker.channel import Loaded, receive, send


def serve(method: str) -> None:
    requests, replies = set_up(method)
    gc.set_threshold(10_000)  # Most jobs end before they need a collection.
    runner: Any
    if method == "fork":
        from engine.run.worker.forking import ForkingRunner

        runner = ForkingRunner(replies)
    else:
        from engine.run.worker.reuse.runner import ReusingRunner

        runner = ReusingRunner(replies)
    try:
        while True:
            runner.wait_for(requests)
            request = receive(requests)
            if isinstance(request, list):
                runner.load(request)
                send(replies, Loaded())
            else:
                runner.run(*request)
    except (EOFError, OSError) as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        runner.close()
    os._exit(0)  # Unloading the libraries would take as long as a small experiment.


def set_up(method: str) -> tuple[int, int]:
    """Returns the descriptors for requests and replies, which are out of a job's way."""
    requests, replies = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    _close_in_forks([requests, replies])
    watch.install()
    multiprocessing.set_start_method(method)
    seeding.install()
    return requests, replies


def _close_in_forks(descriptors: list[int]) -> None:
    """The build knows of this process's end by that of its pipes."""

    def close() -> None:
        while descriptors:
            os.close(descriptors.pop())

    if sys.platform != "win32":
        os.register_at_fork(after_in_child=close)
