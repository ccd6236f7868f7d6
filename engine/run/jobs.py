"""Translate between nodes and the workers' jobs."""

import signal
from collections.abc import Mapping
from pathlib import Path

from engine.faults import Fault
from engine.run.cache import Cache, Entry
from engine.run.libraries import Libraries
from engine.run.node import Node, with_ancestors
from engine.run.preload import may_use_numpy
from engine.run.worker.job import LOG, Argument, Ended, Job, Outcome

_SHOWN_LINES = 15


def make_job(
    node: Node,
    entries: Mapping[str, Entry],
    cache: Cache,
    libraries: Libraries,
    folder: Path,
    timeout: float,
) -> Job:
    assert node.code
    modules = [
        module
        for ancestor in with_ancestors([node])
        if ancestor.code
        for module in ancestor.code.closure.modules
        if not module.in_engine and module.name != "__main__"
    ]
    return Job(
        name=node.name,
        kind=node.kind,
        module=node.code.module.name,
        function=node.function,
        file=str(node.code.module.path),
        search_path=tuple(str(files.folder) for files in node.code.search),
        sources={str(module.path): module.source for module in modules},
        module_names=tuple({module.name for module in modules}),
        arguments={
            name: argument(parent, entries[parent.id], cache)
            for name, parent in node.upstream.items()
        },
        settings=node.overrides,
        cells=node.cells,
        practice_file=f"practice-{node.data_file}",
        seeds_numpy=may_use_numpy(node),
        library_folders=libraries.folders,
        folder=str(folder),
        inputs=node.inputs,
        timeout=timeout,
    )


def argument(node: Node, entry: Entry, cache: Cache) -> Argument:
    if node.kind == "data":
        return Argument((str(node.data_file),), (), pickled=False)
    paths = tuple(cache.path(entry, file) for file in entry.value)
    return Argument(paths, tuple(file.digest for file in entry.value), node.kind != "practice")


def failure(node: Node, ended: Ended, outcome: Outcome | None, timeout: float) -> Fault | None:
    subject = "a running fence" if node.kind == "cells" else node.name
    if outcome is not None:
        file, line = outcome.place or (node.file, node.line)
        return Fault(Path(file), line, outcome.problem) if outcome.problem else None
    if ended.timed_out:
        problem = (
            f"{subject} hit the timeout of {timeout:g} seconds and was stopped. Look for a loop "
            "that never ends, or raise `timeout` in course.toml."
        )
    elif ended.exit_code < 0:
        cause = signal.strsignal(-ended.exit_code) or "a signal"
        problem = (
            f"the worker running {subject} was killed (signal {-ended.exit_code}: {cause}). If "
            "memory ran out, use fewer rows or --jobs 1; otherwise look for a crash in a library."
        )
    else:
        problem = (
            f"the worker running {subject} exited with status {ended.exit_code} and no result. "
            "Remove any call that ends the process, and check that the disk is not full."
        )
    return Fault(node.file, node.line, problem)


def take_printed(folder: Path) -> list[str]:
    """The last lines that a worker printed. They are for the terminal, not for the cache."""
    log = folder / LOG
    if not log.exists():
        return []
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 8000))
        lines = file.read().decode("utf-8", "replace").splitlines()
    log.unlink()
    return [f"  | {line[:300]}" for line in lines[-_SHOWN_LINES:]]
