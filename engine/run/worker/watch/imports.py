"""Know which code a node ran: the hashed bytes of the course, and which libraries.

A library that was loaded before the job imports nothing again. So what each one imports is noted
from the start of the process, and a job uses all that its own imports lead to.
"""

import builtins
import importlib
import importlib.util
import sys
from collections import defaultdict
from collections.abc import Iterable
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from engine.run.worker.watch import notes
from engine.run.worker.watch.notes import caller
from engine.store.records import file_signature

LOOKED_FOR = "?"
"""Before a name that was only looked for."""
_imported_by: dict[str, set[str]] = defaultdict(set)


def install() -> None:
    plain_import = builtins.__import__

    def watched_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if not level:
            _note_import(globals, name)
            if fromlist and name.startswith("engine."):
                for item in fromlist:
                    _note_import(globals, f"{name}.{item}")
        return plain_import(name, globals, locals, fromlist, level)

    notes.replace(builtins, "__import__", watched_import)
    _watch_by_name(importlib, "import_module", "")
    _watch_by_name(importlib.util, "find_spec", LOOKED_FOR)
    _compile_from_source()
    notes.on_events(["import", "pickle.find_class"], _notice_event)


def unit(module: str) -> str:
    """A library is one thing. The engine is not, as its modules use different libraries."""
    return module if module.startswith("engine.") else module.partition(".")[0]


def libraries_behind(names: Iterable[str], own: Iterable[str]) -> set[str]:
    """With what they looked for."""
    found: set[str] = set()
    waiting, not_followed = list(names), {"__main__", "engine", *sys.stdlib_module_names}
    not_followed.update(map(unit, own))
    for name in waiting:
        if name not in found and name.lstrip(LOOKED_FOR) not in not_followed:
            found.add(name)
            waiting += _imported_by.get(name, ())
    return {name for name in found if not name.lstrip(LOOKED_FOR).startswith("engine.")}


def _note_import(namespace: Any, name: object, mark: str = "") -> None:
    """It runs for every `import` statement, also within functions, so it leaves early."""
    if not isinstance(name, str) or name in sys.stdlib_module_names or not (imported := unit(name)):
        return
    if isinstance(namespace, dict):
        _imported_by[unit(str(namespace.get("__name__")))].add(mark + imported)
    if notes.current:
        notes.current.add("import", mark + imported)


def _watch_by_name(owner: Any, function: str, mark: str) -> None:
    original = getattr(owner, function)

    def watched(name: str, package: str | None = None) -> Any:
        _note_import(caller().f_globals, name, mark)
        return original(name, package)

    notes.replace(owner, function, watched)


def _compile_from_source() -> None:
    """All but library code: a `.pyc` trusts size and modification time."""
    library_code = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        taken = notes.current
        if taken and loader.path in taken.job.sources and not taken.has("write", loader.path):
            taken.add("module", name)
            return loader.source_to_code(taken.job.sources[loader.path], loader.path)
        if not taken or loader.path.startswith(taken.job.library_folders):
            return library_code(loader, name)
        return loader.source_to_code(loader.get_data(loader.path), loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def _notice_event(taken: notes.Notes, _: object, event: str, details: tuple[Any, ...]) -> None:
    if event == "pickle.find_class":
        # A pickle holds only the names of its classes and functions, and none of their code.
        if details[0] in taken.job.module_names or details[0].startswith("engine.ml"):
            taken.add("definition", f"{details[0]}:{details[1].partition('.')[0]}")
    elif details[1] and not details[1].startswith((*taken.job.library_folders, sys.base_prefix)):
        taken.add("file", details[1], file_signature)  # Native code of the author's own.
        taken.add("unseen reader")
