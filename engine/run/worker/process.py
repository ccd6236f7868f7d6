"""The process in which a job runs."""

import multiprocessing
import os
import signal
import sys
import threading
import warnings

from engine.run.worker.job import LOG, Job
from engine.run.worker.task import perform


def run_job(job: Job, inherited_descriptors: tuple[int, ...]) -> None:
    for descriptor in inherited_descriptors:
        os.close(descriptor)
    _isolate(job)
    perform(job)
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream and not stream.closed:
            stream.flush()
    os._exit(0)  # A thread that the course left running must not keep the worker alive.


def _isolate(job: Job) -> None:
    if sys.platform != "win32":
        os.setpgid(0, 0)
    threading.Thread(target=_end_with_server, daemon=True).start()
    log = os.open(os.path.join(job.folder, LOG), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    # The default format quotes the source line, and reading it would make comments an input.
    warnings.formatwarning = _one_line_warning
    os.chdir(os.path.dirname(job.file))
    sys.argv = [job.file]


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(1)


def _one_line_warning(
    message: Warning | str,
    category: type[Warning],
    filename: str,
    lineno: int,
    line: str | None = None,
) -> str:
    return f"{os.path.basename(filename)}:{lineno}: {category.__name__}: {message}\n"
