"""See what a node depends on while it runs, in its child processes too."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from engine.run.worker.job import Job
from engine.run.worker.watch import files, imports, native_readers, notes, surroundings
from engine.store import records

_JOB = "job"


@functools.cache
def install() -> None:
    """Call it before any library loads. The hooks do next to nothing between jobs."""
    imports.install()
    files.install()
    surroundings.install()
    native_readers.install()


@contextlib.contextmanager
def watching(job: Job) -> Iterator[notes.Notes]:
    install()
    records.save(Path(job.folder, _JOB), job)
    startup = os.path.join(os.path.dirname(__file__), "startup")
    for_children = {
        "PYTHONPATH": os.pathsep.join(filter(None, [startup, os.environ.get("PYTHONPATH")])),
        "LESSONPROOF_WATCHED": "\n".join([sys.prefix, job.folder]),
    }
    if sys.platform != "win32" and "JOBLIB_TEMP_FOLDER" not in os.environ:
        # By default its large arrays go to shared memory, and would outlast a killed worker.
        for_children["JOBLIB_TEMP_FOLDER"] = job.folder
    before = {name: os.environ.get(name) for name in for_children}
    os.environ.update(for_children)
    loaded = set(sys.modules)
    notes.current = taken = notes.Notes(job, in_child=False)
    try:
        yield taken
    finally:
        for name in sys.modules.keys() - loaded:
            taken.add("import", imports.unit(name))
        files.note_failed_imports(taken)
        notes.current = None
        for name, value in before.items():
            os.environ.pop(name, None)
            os.environ.update({name: value} if value is not None else {})


def watch_child(folder: str) -> None:
    """In a Python that a job started afresh. One that was forked is watched already."""
    if job := records.load(Path(folder, _JOB)):
        install()
        notes.current = notes.Notes(job, in_child=True)
