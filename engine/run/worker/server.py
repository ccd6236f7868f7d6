"""A host: it loads the libraries once, and then runs the jobs that a build sends."""

import contextlib
import gc
import importlib
import multiprocessing
import os
import sys

from engine.run.worker import watch
from engine.run.worker.channel import Loaded, receive, send
from engine.run.worker.forking import ForkingRunner
from engine.run.worker.reusing import ReusingRunner


def serve(method: str) -> None:
    requests, replies = set_up(method)
    runner = (ForkingRunner if method == "fork" else ReusingRunner)(replies)
    try:
        while True:
            runner.wait_for(requests)
            request = receive(requests)
            if isinstance(request, list):
                _preload(request)
                runner.loaded()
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
    return requests, replies


def _close_in_forks(descriptors: list[int]) -> None:
    """The build knows of this process's end by that of its pipes."""

    def close() -> None:
        while descriptors:
            os.close(descriptors.pop())

    if sys.platform != "win32":
        os.register_at_fork(after_in_child=close)


def _preload(libraries: list[str]) -> None:
    gc.disable()
    for name in libraries:
        # The job that needs it repeats the import and reports the failure at the right line.
        with contextlib.suppress(Exception, SystemExit):
            module = importlib.import_module(name)
            if name == "engine.run.worker.drawing":
                module.warm_up()
    gc.set_threshold(10_000)  # Most jobs end before they need a collection.
    gc.enable()
