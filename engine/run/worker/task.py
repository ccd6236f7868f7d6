"""Run one node, and leave its value and its outcome in the job's folder."""

import importlib
import os
import sys
from pathlib import Path
from typing import Any

from engine.run.worker import values
from engine.run.worker.calling import simulate
from engine.run.worker.errors import AuthorError, explain
from engine.run.worker.job import OUTCOME, PLAIN, Job, Outcome, Seen
from engine.run.worker.seeding import seed_from
from engine.run.worker.watch import watching
from engine.run.worker.watch.files import note_files
from engine.run.worker.watch.notes import Notes
from engine.run.worker.watch.summary import summarise
from engine.store import records


class _DamagedArgument(Exception):
    """Holds its name."""


def perform(job: Job) -> None:
    folder = Path(job.folder)
    sys.path[:] = [*job.search_path, *(each for each in sys.path if each not in job.search_path)]
    for name in job.module_names:  # A course's `statistics.py` wins, whatever was preloaded.
        sys.modules.pop(name, None)
    seed_from(job.name, numpy=job.seeds_numpy)
    loaded = set(sys.modules)
    outcome = Outcome(Seen((), (), {}))
    with watching(job) as notes:
        try:
            saved = _compute(job, notes)
            plain = values.stored(folder / PLAIN) if (folder / PLAIN).exists() else None
            if saved.holds_its_place or (plain and _tells_its_place(job, folder / PLAIN)):
                notes.add("place")
            packages = loaded - {"engine", *job.module_names}
            late = tuple(n for n in [*sys.modules] if n not in loaded and _top(n) in packages)
            outcome = Outcome(outcome.seen, saved.files, plain, saved.classes_from, late)
        except _DamagedArgument as damaged:
            outcome = outcome._replace(damaged_argument=str(damaged))
        except BaseException as error:
            place, problem = explain(error, job)
            outcome = outcome._replace(problem=problem, place=place)
    records.save(folder / OUTCOME, outcome._replace(seen=summarise(notes)))


def _top(module: str) -> str:
    return module.partition(".")[0]


def _compute(job: Job, notes: Notes) -> values.Saved:
    folder = Path(job.folder)
    arguments: dict[str, Any] = dict(job.settings)
    for name, argument in job.arguments.items():
        try:
            arguments[name] = values.load(argument)
        except values.Damaged:
            raise _DamagedArgument(name) from None
    if job.kind == "load":
        for module in job.function.split():
            importlib.import_module(module)
        return values.Saved()
    # Imported by name so that a change to how charts are drawn reruns no experiment.
    if job.kind == "cells":
        _note_declared(notes, job.inputs)
        cells = importlib.import_module("engine.run.worker.cells")
        shown, states = cells.run_cells(job, arguments)
        records.save(folder / PLAIN, shown)
        return values.save(job, states)
    function = getattr(importlib.import_module(job.module), job.function)
    _note_declared(notes, getattr(function, "inputs", None))
    if job.kind == "chart":
        drawing = importlib.import_module("engine.run.worker.drawing")
        records.save(folder / PLAIN, drawing.draw(function, arguments))
        return values.Saved()
    if job.kind == "practice":
        simulate(function, folder / job.practice_file)
        return values.Saved((values.stored(folder / job.practice_file),))
    value = function(**arguments)
    if job.kind == "experiment":
        encoding = importlib.import_module("engine.run.worker.encoding")
        records.save(folder / PLAIN, encoding.plain_result(job.name, value))
    return values.save(job, value)


def _note_declared(notes: Notes, inputs: Any) -> None:
    if inputs is None:
        return
    notes.add("declared")
    for path in map(os.fsdecode, [inputs] if isinstance(inputs, str | os.PathLike) else inputs):
        # A misspelt input would never change, and so leave the result stale.
        if not note_files(
            notes, sys._getframe(), path, "file" if os.path.isfile(path) else "related"
        ):
            raise AuthorError(
                f'inputs names "{path}", but there is no such file. Paths start in the folder '
                f"of {os.path.basename(notes.job.file)}."
            )


def _tells_its_place(job: Job, plain: Path) -> bool:
    """The output of fences has paths in their anonymous form."""
    root, here = job.search_path[-1], os.path.dirname(job.file)
    spellings = (root, f"…/course{here.removeprefix(root)}" if here != root else root)
    return any(os.fsencode(spelling) in plain.read_bytes() for spelling in spellings)
