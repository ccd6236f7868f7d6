"""The state in which each job must find the process: as the libraries' imports left it."""

import contextlib
import gc
import os
import sys
import warnings
from collections.abc import Iterator
from typing import Any

from engine.run.worker.reuse.judging import Judge, options
from engine.run.worker.reuse.settings import Setting, settings
from engine.run.worker.reuse.snapshot import Change, Snapshot, differing_keys, same
from engine.run.worker.watch import imports
from engine.run.worker.watch.notes import unwatched


class Baseline:
    def __init__(self, ignored: list[object]) -> None:
        """Of all that the process holds now."""
        objects = gc.get_objects()
        self._variables = _variables()
        self._settings: dict[str, tuple[Setting, object]] = {}
        self._add_settings()
        restorable = [each for each in options() if isinstance(each, dict | list)]
        self._options, self._snapshot = Snapshot(), Snapshot()
        self._options.add_containers(restorable)
        self._snapshot.ignore([*ignored, *restorable, vars(self), *_notes_of_imports()])
        self._snapshot.add(objects)
        self._misses = _misses(self._snapshot.cached_functions)
        self._judge, self._imported = Judge(self._snapshot.code), False

    @contextlib.contextmanager
    def importing(self) -> Iterator[None]:
        """Take in the objects that an import makes, before a job can change them.

        What it does to older objects, options apart, is later judged as if the job had done it.
        """
        earlier = {change: change.now() for change in self._options.changes()}
        self._imported = True
        older = gc.get_objects()
        yield
        newer = gc.get_objects()
        addresses = {*map(object.__hash__, older), object.__hash__(older)}
        self._snapshot.ignore(_notes_of_imports())
        self._snapshot.add([each for each in newer if object.__hash__(each) not in addresses])
        for change in self._options.changes():
            if change in earlier:
                _carry_over(earlier[change], change)
            else:
                change.accept()
        self._add_settings()
        self._misses += _misses(self._snapshot.cached_functions[len(self._misses) :])

    def suits_an_import(self) -> bool:
        """Not if another thread could change its objects, or if it could read a job's settings."""
        changed = _variables().items() ^ self._variables.items()
        ours = ("LESSONPROOF_", "PYTHONPATH", "JOBLIB_TEMP_FOLDER")
        return len(sys._current_frames()) == 1 and all(n.startswith(ours) for n, _ in changed)

    def has_code(self, candidate: object) -> bool:
        """Whether it is a function or class of a library."""
        return candidate in self._snapshot.code

    def accept(self) -> None:
        """Between jobs, when only imports have changed anything."""
        for change in self._snapshot.changes():
            change.accept()
        self._settings, self._variables, self._imported = {}, _variables(), False
        self._add_settings()
        self._misses = _misses(self._snapshot.cached_functions)

    def put_back(self) -> str:
        """Returns what could not be, if anything."""
        for name, (setting, value) in self._settings.items():
            if not same(setting.read(), value):
                if not setting.write:
                    return f"it changed {name}"
                setting.write(value)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        for change in self._options.changes():
            change.undo()
        self._clear_caches()
        gc.enable()
        gc.collect()
        with warnings.catch_warnings():  # Makes Python forget which warnings it has shown.
            imported, self._imported = self._imported, False
            return self._judge.settle(self._snapshot.changes(), imported=imported)

    def _add_settings(self) -> None:
        with unwatched():
            for setting in settings():
                if setting.name not in self._settings:
                    self._settings[setting.name] = setting, setting.read()

    def _clear_caches(self) -> None:
        for n, misses in enumerate(_misses(self._snapshot.cached_functions)):
            if misses != self._misses[n]:
                self._snapshot.cached_functions[n].cache_clear()
                self._misses[n] = 0


def _variables() -> dict[str, str]:
    with unwatched():
        return dict(os.environ)


def _notes_of_imports() -> list[object]:
    """The watch keeps them for the life of the process."""
    return [imports._imported_by, *imports._imported_by.values()]


def _misses(cached_functions: list[Any]) -> list[int]:
    return [type(function).cache_info(function).misses for function in cached_functions]


def _carry_over(earlier: Any, change: Change) -> None:
    """The import's share of a change that the job had begun."""
    now, change.batch.empty = change.now(), False
    if isinstance(change.holder, dict):
        for key in differing_keys(earlier, now):
            if key in now:
                change.before[key] = now[key]
            else:
                change.before.pop(key, None)
    else:
        known = set(map(id, earlier))
        change.before[:0] = [item for item in now if id(item) not in known]
