"""Answer for a lesson's fences from its live shell at once, and then run them cleanly.

A round is one build of the preview, with the check of the other edition that follows it. A clean
run outlasts the round that wanted it. When it ends another round starts, and is handed its result.
"""

import contextlib
import os
import shutil
import threading
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from engine.run.jobs import make_job
from engine.run.libraries import Libraries
from engine.run.node import Node
from engine.run.scheduler import Results
from engine.run.worker.job import Ended, Job
from engine.store.records import file_signature
from engine.workflow.echoes import Echoes, Run
from engine.workflow.job_files import (
    created_by,
    has_failed,
    has_read_older,
    is_never_cached,
    outcome_of,
    written_by,
)
from engine.workflow.live_shell import Basis, LiveShell, Task, basis_of

MOST_SHELLS = 4
_TICK_SECONDS = 0.05

_Fences = tuple[Path, bool]
"""A lesson's file, and whether this is the run that has its solutions."""


class _Request(NamedTuple):
    node: Node
    job: Job
    basis: Basis

    @property
    def fences(self) -> _Fences:
        return _fences(self.node)

    @property
    def work(self) -> object:
        """All but where the fences are on the page, and where the files are."""
        job = self.job
        taken = {name: each.digests or each.paths for name, each in job.arguments.items()}
        return self.node.id, self.basis, taken, job.sources, job.inputs, job.timeout


@dataclass
class _CleanRun:
    request: _Request
    task: Task | None = None
    wanted: bool = True
    """Whether this round has asked for its fences."""
    data_saved: bool = False
    handed_over: bool = False
    """It then stands until the next save, since the cache does not take every result."""

    def is_spoilt_by(self, saved: Collection[str]) -> bool:
        job = self.task and self.task.job
        return bool(job and (has_read_older(job, saved) or written_by(job).intersection(saved)))

    def answers(self, request: _Request) -> bool:
        if self.request.work != request.work:
            return False
        if not (self.task and self.task.ended):
            return True
        # A fault names a line, and nothing tells which files a program read.
        is_misplaced = has_failed(self.task.job) and self.task.job.cells != request.job.cells
        return not (is_misplaced or (self.data_saved and is_never_cached(self.task.job)))


class Shells:
    def __init__(self, folder: Path, echoes: Echoes) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        self.unconfirmed: set[str] = set()
        """The ids of the nodes that a live shell has answered for in this round."""
        self.doubts_a_fault = False
        self._folder, self._echoes = folder, echoes
        self._stirred = threading.Event()
        self._shells: dict[_Fences, LiveShell] = {}
        """The one that was used last comes last."""
        self._clean_runs: dict[_Fences, _CleanRun] = {}
        self._answered_cleanly: set[_Fences] = set()
        self._awaited: list[tuple[_Request, Task]] = []
        self._abandoned: list[Task] = []
        self._under_way: list[tuple[Task, Run, _Fences]] = []
        self._open_files: set[Path] = set()
        self._confirmed_too_late = False
        """Whether a clean run went to the other edition's check, with the page still waiting."""
        self._provisional_files: dict[_Fences, dict[str, object]] = defaultdict(dict)

    @property
    def in_background(self) -> tuple[str, ...]:
        runs = self._clean_runs.values()
        return tuple(run.request.node.label for run in runs if run.task and not run.task.ended)

    def new_round(self, saved: Collection[str]) -> None:
        self.unconfirmed, self.doubts_a_fault = set(), False
        self._confirmed_too_late = False
        for fences, run in [*self._clean_runs.items()]:
            run.wanted = run.handed_over
            run.data_saved |= not all(path.endswith(".md") for path in saved)
            if run.task and saved and (run.handed_over or run.is_spoilt_by(saved)):
                self._drop_clean_run(fences)
        for task, *_ in self._under_way:
            if has_read_older(task.job, saved):
                task.shell.close()

    def new_build(self, open_files: set[Path]) -> None:
        self._answered_cleanly, self._open_files = set(), open_files

    def choose(self, nodes: list[Node]) -> set[str]:
        """The ids of those to run here. For many lessons, ordinary workers are quicker."""
        cells = [node for node in nodes if node.kind == "cells"]
        if len(cells) > MOST_SHELLS:
            known = self._shells.keys() | self._clean_runs.keys()
            cells = [n for n in cells if n.file in self._open_files or _fences(n) in known]
            cells.sort(key=lambda node: node.file not in self._open_files)
        return {node.id for node in cells[:MOST_SHELLS]}

    def start(self, node: Node, job: Job, libraries: Libraries) -> Job:
        """Returns the job as it is run, in a folder that outlasts the build."""
        self._attend()
        request = _Request(node, job, basis_of(node, job, libraries))
        fences = request.fences
        # A build asks twice when it finds that an input has changed since the first run read it.
        is_refuted = fences in self._answered_cleanly
        run = self._clean_runs.get(fences)
        if run and (is_refuted or not (run.task and run.answers(request))):
            self._drop_clean_run(fences)
            run = None
        if run and run.task and run.task.ended:
            task = run.task
            self._keep(fences, task.shell)
        else:
            task = self._run(request, None if is_refuted else self._fitting(request))
        self._awaited.append((request, task))
        return task.job

    def ended(self, *, wait: bool) -> list[Ended]:
        """With `wait`, those that end within a moment."""
        if wait and not any(task.ended for _, task in self._awaited):
            self._stirred.wait(_TICK_SECONDS)
        self._attend()
        over = [(request, task) for request, task in self._awaited if task.ended]
        self._awaited = [(request, task) for request, task in self._awaited if not task.ended]
        return [ended for each in over if (ended := self._answer(*each))]

    def stop_waiting(self) -> None:
        """The shells go on for now: the next build may want some of the same fences."""
        self._abandoned += [task for _, task in self._awaited]
        self._awaited = []

    def start_clean_runs(self) -> None:
        for run in self._clean_runs.values():
            if run.wanted and not run.task:
                run.task = self._task(run.request, LiveShell(self._folder, self._stirred))
                run.data_saved = False

    def has_news(self) -> bool:
        """Whether a clean run has ended, and waits to be handed over."""
        self._attend()
        runs = self._clean_runs.values()
        return self._confirmed_too_late or any(
            run.wanted and run.task and run.task.ended and not run.handed_over for run in runs
        )

    def drop_unwanted(self, *, clean_runs_too: bool) -> None:
        """Stop what this round has not asked for. After a fault, the next one still may."""
        for task in self._abandoned:
            task.abandon()
        self._abandoned = []
        for fences, run in [*self._clean_runs.items()]:
            if clean_runs_too and not run.wanted:
                self._drop_clean_run(fences)

    def warm(
        self, nodes: list[Node], results: Results, libraries: Libraries, timeout: float
    ) -> None:
        """Get shells ready for fences whose results came from the cache."""
        for node in [node for node in nodes if node.kind == "cells"][:MOST_SHELLS]:
            job = make_job(node, results.entries, results.cache, libraries, self._folder, timeout)
            request = _Request(node, job, basis_of(node, job, libraries))
            if not (self._fitting(request) or request.fences in self._clean_runs):
                self._run(request, None)

    def close(self) -> None:
        self._attend()
        for fences in [*self._provisional_files]:
            self._remove_provisional_files(fences)
        for fences in [*self._clean_runs]:
            self._drop_clean_run(fences)
        while self._shells:
            self._shells.popitem()[1].close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _fitting(self, request: _Request) -> LiveShell | None:
        shell = self._shells.get(request.fences)
        return shell if shell and shell.fits(request.basis) else None

    def _run(self, request: _Request, shell: LiveShell | None) -> Task:
        if not shell:
            self._drop_clean_run(request.fences)  # This will be one.
            shell = LiveShell(self._folder, self._stirred)
        self._keep(request.fences, shell)
        return self._task(request, shell)

    def _task(self, request: _Request, shell: LiveShell) -> Task:
        if shell.is_new:
            self._remove_provisional_files(request.fences)
        task = shell.run(request.job, request.basis)
        run = self._echoes.begin((request.fences, task.provisional), task.job)
        self._under_way.append((task, run, request.fences))
        return task

    def _keep(self, fences: _Fences, shell: LiveShell) -> None:
        if (earlier := self._shells.pop(fences, shell)) is not shell:
            earlier.close()
        needed = {request.fences for request, _ in self._awaited}
        spare = [each for each in self._shells if each not in needed]
        if spare and len(self._shells) >= MOST_SHELLS:
            oldest = min(spare, key=lambda each: each[0] in self._open_files)
            self._shells.pop(oldest).close()
            if oldest in self._clean_runs and self._clean_runs[oldest].handed_over:
                self._drop_clean_run(oldest)
        self._shells[fences] = shell

    def _attend(self) -> None:
        self._stirred.clear()
        for task, run, fences in self._under_way:
            task.shell.attend()
            if task.ended:
                run.end()
                self._provisional_files[fences] |= created_by(task.job) if task.provisional else {}
        self._under_way = [each for each in self._under_way if each[1].ended is None]

    def _remove_provisional_files(self, fences: _Fences) -> None:
        """Code that computes a file only if it is missing must not find a provisional one."""
        for path, signature in self._provisional_files.pop(fences, {}).items():
            if file_signature(path) == signature:
                with contextlib.suppress(OSError):
                    os.remove(path)

    def _answer(self, request: _Request, task: Task) -> Ended | None:
        assert task.ended
        node, job, _ = request
        run = self._clean_runs.get(request.fences)
        if not task.provisional:
            again = bool(run and run.handed_over)  # What it wrote may have changed since.
            self._clean_runs[request.fences] = _CleanRun(request, task, handed_over=True)
            self._answered_cleanly.add(request.fences)
            self._confirmed_too_late |= node.id in self.unconfirmed
            return task.hand_over(job)._replace(provisional=again)
        if not (outcome_of(task.job) or task.ended.timed_out):  # The shell is lost.
            self._awaited.append((request, self._run(request, None)))
            return None
        self.doubts_a_fault |= has_failed(task.job)
        if run:
            run.wanted = True
        elif self.unconfirmed.isdisjoint(parent.id for parent in node.upstream.values()):
            self._clean_runs[request.fences] = _CleanRun(request)
        self.unconfirmed.add(node.id)
        return task.hand_over(job)

    def _drop_clean_run(self, fences: _Fences) -> None:
        run = self._clean_runs.pop(fences, None)
        if run and run.task and run.task.shell is not self._shells.get(fences):
            run.task.shell.close()


def _fences(node: Node) -> _Fences:
    return node.file, any(fence.in_answer for fence in node.cells)
