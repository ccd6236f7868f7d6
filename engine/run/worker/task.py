"""Run one node, and leave its value and its outcome in the job's folder."""

import importlib
import os
import pickle
import sys
from pathlib import Path
from types import FunctionType
from typing import Any

from engine.run.worker.calling import seed_from, simulate
from engine.run.worker.errors import AuthorError, Unpicklable, explain
from engine.run.worker.job import OUTCOME, PLAIN, Job, Outcome
from engine.run.worker.watch import Watch, import_from_hashed_bytes
from engine.store import records


def perform(job: Job) -> None:
    folder = Path(job.folder)
    watch = Watch(job)
    import_from_hashed_bytes(job, watch.writes)
    seed_from(job.name, numpy=job.seeds_numpy)
    try:
        if damaged := _damaged_argument(job):
            outcome = Outcome({}, (), {}, damaged_argument=damaged)
        else:
            loaded = set(sys.modules)
            with watch:
                classes_from = _compute(job, folder)
            value = folder / job.value_name
            checksum = records.file_checksum(value) if value.exists() else 0
            packages = loaded - {"engine", *job.module_names}
            late = tuple(n for n in [*sys.modules] if n not in loaded and _top(n) in packages)
            outcome = Outcome(
                watch.reads, tuple(watch.writes), watch.openers, checksum, classes_from, late
            )
    except BaseException as error:
        place, problem = explain(error, job)
        outcome = Outcome(watch.reads, tuple(watch.writes), {}, problem=problem, place=place)
    records.save(folder / OUTCOME, outcome)


def _top(module: str) -> str:
    return module.partition(".")[0]


def _damaged_argument(job: Job) -> str:
    for name, (path, checksum, _) in job.arguments.items():
        if checksum is None:
            continue
        if not os.path.isfile(path) or records.file_checksum(path) != checksum:
            return name
    return ""


def _compute(job: Job, folder: Path) -> tuple[str, ...]:
    """Returns the modules that the saved value needs."""
    arguments: dict[str, Any] = dict(job.settings)
    for name, (path, _, pickled) in job.arguments.items():
        if pickled:
            with open(path, "rb") as file:
                arguments[name] = pickle.load(file)
        else:
            arguments[name] = Path(path)
    # Imported by name so that a change to how charts are drawn reruns no experiment.
    if job.kind == "cells":
        cells = importlib.import_module("engine.run.worker.cells")
        shown, states = cells.run_cells(job, arguments)
        records.save(folder / PLAIN, shown)
        return _save_value(job, states, folder / job.value_name)
    function = getattr(importlib.import_module(job.module), job.function)
    if job.kind == "chart":
        drawing = importlib.import_module("engine.run.worker.drawing")
        records.save(folder / PLAIN, drawing.draw(function, arguments))
    elif job.kind == "practice":
        simulate(function, folder / job.value_name)
    else:
        value = function(**arguments)
        if job.kind == "experiment":
            encoding = importlib.import_module("engine.run.worker.encoding")
            records.save(folder / PLAIN, encoding.plain_result(job.name, value))
        return _save_value(job, value, folder / job.value_name)
    return ()


class _Pickler(pickle.Pickler):
    modules: set[str]

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, type | FunctionType):
            self.modules.add(str(value.__module__))
        return NotImplemented


def _save_value(job: Job, value: object, path: Path) -> tuple[str, ...]:
    with path.open("wb") as file:
        pickler = _Pickler(file, pickle.HIGHEST_PROTOCOL)
        pickler.modules = set()
        try:
            pickler.dump(value)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            problem = (
                f"the value of {job.name} cannot be pickled ({error}). Return its fields in a "
                "dict, with no lambda or open file, and define classes at the top of a module."
            )
            if job.kind != "experiment":
                raise AuthorError(problem) from None
            # Pages read its plain form, so only a function that takes it has to fail.
            file.seek(0)
            file.truncate()
            pickle.dump(Unpicklable(problem), file)
    return tuple(sorted(pickler.modules))
