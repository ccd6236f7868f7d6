"""What a worker's process does: load libraries, and run a job as its own."""

import contextlib
import importlib
import os
import sys
import warnings

from engine.run.worker import seeding
from engine.run.worker.job import LOG, Job
from engine.run.worker.task import perform

_NOT_REPEATABLE = (
    "Not repeatable: threads drew from the shared random generator, in an order that varies. "
    "Give each task a seed or `random_state` of its own."
)


def preload(libraries: list[str]) -> None:
    loaded = len(sys.modules)
    for name in libraries:
        # The job that needs it repeats the import and reports the failure at the right line.
        with contextlib.suppress(Exception, SystemExit):
            module = importlib.import_module(name)
            if name == "engine.run.worker.drawing":
                module.warm_up()
    if len(sys.modules) > loaded:
        with contextlib.suppress(Exception):
            _warm_up_scikit_learn()


def _warm_up_scikit_learn() -> None:
    """Its first look at any data searches every installed library for plug-ins."""
    if utils := sys.modules.get("sklearn.utils"):
        utils.check_array([[0.0]])
        if pandas := sys.modules.get("pandas"):
            utils.check_array(pandas.DataFrame({"column": [0.0]}))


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
    if seeding.current and seeding.current.shared_by_threads:
        with open(os.path.join(job.folder, LOG), "a", encoding="utf-8") as file:
            print(_NOT_REPEATABLE, file=file)
    seeding.current = None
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
