"""Run jobs in the host itself, where there is no `fork`, for as long as that is safe."""

import contextlib
import contextvars
import gc
import importlib
import os
import sys
import time
import traceback
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from engine.run.worker import seeding
from engine.run.worker.channel import Finished, Started, send
from engine.run.worker.family import Family
from engine.run.worker.job import OUTCOME, Job
from engine.run.worker.known_libraries import hides_state, is_inert
from engine.run.worker.process import preload, run_job
from engine.run.worker.reuse.baseline import Baseline
from engine.store import records

_LASTING_EVENTS = {"ctypes.dlopen", "object.__setattr__", "resource.setrlimit", "sys.addaudithook"}
# Python has no public hook that is called both before and after a module loads.
_MACHINERY: Any = importlib.import_module("importlib._bootstrap")


class ReusingRunner:
    def __init__(self, replies: int) -> None:
        self._replies = replies
        self._errors = os.dup(2)
        self._baseline: Baseline | None = None
        self._unknown = ""
        self._job: Job | None = None
        self._why_retired = ""
        self._importing = self._loading_unknown = False
        if sys.platform == "win32":
            # The build may hold only a virtual environment's launcher, and not this process.
            self._family = Family(os.getpid())
        self._load = _MACHINERY._load_unlocked

    def load(self, libraries: list[str]) -> None:
        known = (n in sys.modules and is_inert(n) and "engine." not in n for n in libraries)
        if self._baseline and all(known):
            return
        gc.disable()
        with self._baseline.importing() if self._baseline else contextlib.nullcontext():
            # The engine's modules last, as they may bring in the others.
            preload([name for name in libraries if is_inert(name) and "engine." not in name])
            if not (self._baseline or self._unknown):  # Any sooner, it would slow those imports.
                sys.addaudithook(self._notice)
            self._load_unknown([name for name in libraries if not is_inert(name)])
            preload([name for name in libraries if "engine." in name])
        if self._baseline:
            self._baseline.accept()
        elif not self._unknown:
            self._baseline = Baseline([vars(self), vars(seeding)])
        gc.freeze()  # From here on, the collector lists and visits only what is newer.
        gc.enable()

    def run(self, ticket: int, job: Job, libraries: list[str]) -> None:
        if libraries:
            self.load(libraries)
        send(self._replies, Started(ticket, os.getpid()))
        self._why_retired = self._foreseen(job)
        folder, children, started = os.getcwd(), self._children(), time.monotonic()
        if not self._why_retired:
            self._job, _MACHINERY._load_unlocked = job, self._load_module
        _fresh_context().run(run_job, job)
        self._job, _MACHINERY._load_unlocked = None, self._load
        seconds = time.monotonic() - started
        try:
            why = self._why_retired or self._left_running(job, children) or self._tidy(folder)
        except Exception as error:
            why = f"tidying raised {error!r}"
        send(self._replies, Finished(ticket, 0, seconds, why))

    def wait_for(self, requests: int) -> None:
        pass

    def close(self) -> None:
        pass

    def _load_unknown(self, libraries: list[str]) -> None:
        """All that Python code keeps is in the baseline. Of native code, nothing is."""
        before = set(sys.modules)
        self._loading_unknown = True
        preload(libraries)
        self._loading_unknown = False
        packages = {name.partition(".")[0] for name in libraries}
        brought = (n for n in [*sys.modules] if n not in before or n.partition(".")[0] in packages)
        self._unknown = next(filter(hides_state, brought), self._unknown)

    def _foreseen(self, job: Job) -> str:
        if job.kind == "cells":
            return "it started a shell"
        if self._unknown:
            return f"it uses {self._unknown}"
        shadows = sys.modules.keys() | sys.stdlib_module_names
        return next((f"it hides {name}" for name in job.module_names if name in shadows), "")

    def _left_running(self, job: Job, children: object) -> str:
        outcome = records.load(Path(job.folder, OUTCOME))
        if outcome is None or outcome.problem:
            return "it failed"
        if len(sys._current_frames()) > 1:
            return "it left a thread running"
        return "it started a process" if self._children() != children else ""

    def _children(self) -> object:
        """Differs once a process has been started, which may have left others behind."""
        if sys.platform == "win32":
            return self._family.accounts().started
        import resource

        with contextlib.suppress(ChildProcessError):
            return os.waitpid(-1, os.WNOHANG), object()
        return resource.getrusage(resource.RUSAGE_CHILDREN)

    def _tidy(self, folder: str) -> str:
        assert self._baseline
        why = self._baseline.put_back()
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
        os.dup2(self._errors, 1)
        os.dup2(self._errors, 2)
        os.chdir(folder)
        return why

    def _notice(self, event: str, details: tuple[Any, ...]) -> None:
        if event not in _LASTING_EVENTS:
            return
        if event == "ctypes.dlopen":
            # threadpoolctl opens only what is loaded already.
            if details[0] and not _is_called_by(("threadpoolctl", "xgboost")):
                self._why_retired = f"it loaded {details[0]}"
                self._unknown = details[0] if self._loading_unknown else self._unknown
        elif self._job and self._baseline and not self._importing:
            is_new = event == "object.__setattr__" and not self._baseline.has_code(details[0])
            self._why_retired = self._why_retired if is_new else f"it called {event}"

    def _load_module(self, spec: ModuleSpec) -> Any:
        """A library that a job imports stays loaded, so it has to join the baseline."""
        job, baseline = self._job, self._baseline
        if job is None or baseline is None or self._why_retired:
            return self._load(spec)
        if not _is_library(spec, job):
            if self._importing or str(spec.origin).endswith((".so", ".pyd")):
                self._why_retired = f"it loaded {spec.name} for good"
            return self._load(spec)
        if self._importing:
            return self._load(spec)
        # matplotlib looks for settings in the job's folder.
        if spec.name == "matplotlib" or not (is_inert(spec.name) and baseline.suits_an_import()):
            self._why_retired = f"it imported {spec.name}"
            return self._load(spec)
        self._importing = True
        try:
            with baseline.importing():
                return self._load(spec)
        except BaseException:
            self._why_retired = f"it could not import {spec.name}"
            raise
        finally:
            self._importing = False


def _is_called_by(packages: tuple[str, ...]) -> bool:
    frames = traceback.walk_stack(sys._getframe(2))
    names = (str(frame.f_globals.get("__name__")) for frame, _ in frames)
    return next((n for n in names if not n.startswith("ctypes")), "").startswith(packages)


def _is_library(spec: ModuleSpec, job: Job) -> bool:
    places = [spec.origin] if spec.origin else spec.submodule_search_locations or []
    folders = ("built-in", "frozen", os.path.join(sys.base_prefix, "DLLs"), *job.library_folders)
    return all(place.startswith(folders) for place in places)


def _fresh_context() -> contextvars.Context:
    """NumPy and `decimal` keep their settings in context variables."""
    context = contextvars.copy_context()
    if decimal := sys.modules.get("decimal"):
        context.run(decimal.setcontext, decimal.getcontext().copy())
    return context
