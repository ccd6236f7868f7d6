"""What a node's result depends on.

A key is a digest of named ingredients, so that comparing two sets of them says why a node reran.
It cannot see the network, the clock, what a subprocess reads, or a file outside the course that
native code opens by a computed path.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from engine.course.folder_contents import FolderContents
from engine.course.modules import Closure, Module, Modules, Search
from engine.resources import PACKAGE
from engine.run.libraries import Libraries
from engine.store.disk import Disk
from engine.store.records import digest

CHART_STYLE = PACKAGE / "run" / "worker" / "matplotlibrc"
WORKER_MODULES = {
    "experiment": "engine.run.worker.encoding",
    "chart": "engine.run.worker.drawing",
    "cells": "engine.run.worker.cells",
}
_ONLY_FOR = {
    "encoding.py": ("experiment", "cells"),
    "drawing.py": ("chart", "cells"),
    "matplotlibrc": ("chart", "cells"),
    "chart_text.py": ("chart", "cells"),
    "cells.py": ("cells",),
    "fences": (),
    "server.py": (),
    "channel.py": (),
}


class Ingredients(NamedTuple):
    """A group that many nodes share, and so is hashed once."""

    items: dict[str, str]
    digest: str


class Code(NamedTuple):
    """A module, with all that its functions of one kind can reach."""

    module: Module
    closure: Closure
    search: Search
    ingredients: tuple[Ingredients, ...]


def ingredients(items: dict[str, str]) -> Ingredients:
    return Ingredients(items, digest(sorted(items.items())))


class Keys:
    def __init__(self, disk: Disk, modules: Modules, libraries: Libraries) -> None:
        self._disk = disk
        self._modules = modules
        self._libraries = Ingredients(libraries.ingredients, libraries.digest)
        self._code: dict[tuple[Path, str, str], Code] = {}
        self._data: dict[Path, Ingredients] = {}
        self._runtime: dict[str, Ingredients] = {}

    def code(self, module: Module, search: Search, kind: str) -> Code:
        key = module.path, module.scan.digest, kind
        if key not in self._code:
            closure = self._modules.closure(module, search)
            root = search[-1].folder
            groups = (
                ingredients(self._code_items(closure.modules, root)),
                *(self._data_of(folder, root) for folder in search),
                self._runtime_of(kind),
                self._libraries,
            )
            self._code[key] = Code(module, closure, search, groups)
        return self._code[key]

    def _code_items(self, modules: Iterable[Module], root: Path) -> dict[str, str]:
        items = {}
        for module in modules:
            label = module.name if module.in_engine else relative_path(str(module.path), root)
            items[label] = module.scan.digest
            if not module.in_engine:
                items |= {f"${name}": self._disk.variable(name) for name in module.scan.variables}
        return items

    def _data_of(self, files: FolderContents, root: Path) -> Ingredients:
        if files.folder not in self._data:
            prefix = "" if files.folder == root else f"{relative_path(str(files.folder), root)}/"
            self._data[files.folder] = ingredients({prefix + n: d for n, d in files.data.items()})
        return self._data[files.folder]

    def _runtime_of(self, kind: str) -> Ingredients:
        if kind not in self._runtime:
            items = {
                relative_path(path, PACKAGE.parent): self._disk.digest(path)
                for path in runtime_files(kind, self._disk)
            }
            self._runtime[kind] = ingredients(items)
        return self._runtime[kind]


def runtime_files(kind: str, disk: Disk) -> list[str]:
    """The engine's files that a worker of this kind runs. Parsing them would delay every start."""
    folder = CHART_STYLE.parent
    names = [name for name, _ in disk.entries(folder) if kind in _ONLY_FOR.get(name, (kind,))]
    if kind == "cells":
        names += [f"fences/{name}" for name, _ in disk.entries(folder / "fences")]
    shared = (PACKAGE / "run" / "plain.py", PACKAGE / "store" / "records.py")
    return [str(path) for path in (*(folder / name for name in names), *shared)]


def relative_path(path: str, root: Path) -> str:
    """From the course folder, so that a course keeps its cache when it moves."""
    same_drive = os.path.splitdrive(path)[0].lower() == root.drive.lower()
    return os.path.relpath(path, root).replace(os.sep, "/") if same_drive else path


def is_course_file(relative: str) -> bool:
    """Whether a page may name this `relative_path`: one outside tells of the author's machine."""
    return not relative.startswith(".") and "/." not in relative and not os.path.isabs(relative)


def why_different(before: dict[str, str] | None, now: dict[str, str], folder: str) -> str:
    if before is None:
        return "first run"
    changes = [
        f"{name.removeprefix(folder + '/')} "
        + ("changed" if name in before and name in now else "added" if name in now else "removed")
        for name in now | before
        if before.get(name) != now.get(name)
    ]
    more = f" and {len(changes) - 3} more" if len(changes) > 3 else ""
    return ", ".join(changes[:3]) + more or "not in the cache"
