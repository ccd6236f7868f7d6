"""Make this process a job's own, and run the job."""

import os
import sys
import warnings

from engine.run.worker.job import LOG, Job
from engine.run.worker.task import perform


def run_job(job: Job) -> None:
    log = os.open(os.path.join(job.folder, LOG), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.close(log)
    # The default format quotes the source line, and reading it would make comments an input.
    warnings.formatwarning = _one_line_warning
    os.chdir(os.path.dirname(job.file))
    sys.argv = [job.file]
    perform(job)
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream and not stream.closed:
            stream.flush()


def _one_line_warning(
    message: Warning | str,
    category: type[Warning],
    filename: str,
    lineno: int,
    line: str | None = None,
) -> str:
    return f"{os.path.basename(filename)}:{lineno}: {category.__name__}: {message}\n"
