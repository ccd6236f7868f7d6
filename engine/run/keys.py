"""What a node's result depends on, as far as that is known before it runs.

A key is a digest of named ingredients, so that comparing two sets of them says why a node reran.
No place is among them: a result outlives the moving of its lesson or its course. What the node
turns out to read is in `inputs`.
"""

import functools
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine.course.modules import Closure, Module, Modules, Search
from engine.resources import PACKAGE
from engine.store.disk import Disk
from engine.store.memo import Memo
from engine.store.records import digest

if TYPE_CHECKING:
    from engine.run.used_code import Used, UsedCode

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
    "fences": ("cells",),
}


class Ingredients(NamedTuple):
    """A group that many nodes share, and so is hashed once."""

    items: dict[str, str]
    digest: str


class Code(NamedTuple):
    """A module, with all that it can import."""

    module: Module
    closure: Closure
    search: Search
    digest: str

    @property
    def own_modules(self) -> list[Module]:
        return [module for module in self.closure.modules if not module.in_engine]


def ingredients(items: dict[str, str]) -> Ingredients:
    return Ingredients(items, digest(sorted(items.items())))


class Keys:
    def __init__(self, disk: Disk, modules: Modules, memo: Memo) -> None:
        self._disk = disk
        self._modules = modules
        self._memo = memo
        self._code: dict[tuple[object, ...], Code] = {}
        self._runtime: dict[str, Ingredients] = {}
        self._used: dict[tuple[str, str], Used] = {}

    def code(self, module: Module, search: Search) -> Code:
        key = module.path, module.scan.digest, search[0].folder
        if key not in self._code:
            closure = self._modules.closure(module, search)
            whole = digest([(each.name, each.scan.digest) for each in closure.modules])
            self._code[key] = Code(module, closure, search, whole)
        return self._code[key]

    def code_named(self, module: str, search: Search) -> Code | None:
        found = self._modules.find(module, search)
        return found and self.code(found, search)

    def of_definition(self, code: Code, name: str) -> Ingredients:
        """The code that a name of the module reaches. With no name, that the whole module does."""
        label = f"{name} in {code.module.name} for {code.search[0].folder}"
        found: Ingredients | None = self._memo.get(label, code.digest)
        if found is None:
            used = self.used(code, name)
            items = {_file_name(each): part for each, part in used.digests.items()}
            for module in code.closure.modules:
                if module.in_engine and (module.name in used.imports or module is code.module):
                    engine = self.code(module, code.search[-1:]).closure.modules
                    items |= {each.name: each.scan.digest for each in engine}
            self._memo.put(label, code.digest, found := ingredients(items))
        return found

    def used(self, code: Code, name: str) -> "Used":
        root = f"{code.module.name}.{name}" if name else code.module.name
        if (code.digest, root) not in self._used:
            self._used[code.digest, root] = self._analysis.of(root, code.own_modules)
        return self._used[code.digest, root]

    def of_loading(self, code: Code) -> str:
        """Changes with whatever may keep the module from loading, though no node reaches it."""
        label = f"loading of {code.module.name} for {code.search[0].folder}"
        found: str | None = self._memo.get(label, code.digest)
        if found is None:
            found = self._analysis.loading([m for m in code.own_modules if m.name != "__main__"])
            self._memo.put(label, code.digest, found)
        return found

    def of_runtime(self, kind: str) -> Ingredients:
        if kind not in self._runtime:
            items = {
                relative_path(path, PACKAGE.parent): self._disk.digest(path)
                for path in runtime_files(kind, self._disk)
            }
            self._runtime[kind] = ingredients(items | {"Python": sys.version})
        return self._runtime[kind]

    @functools.cached_property
    def _analysis(self) -> "UsedCode":
        from engine.run.used_code import UsedCode  # An edit to prose never needs it.

        return UsedCode()


def _file_name(module: str) -> str:
    return "a fence" if module == "__main__" else f"{module.replace('.', '/')}.py"


def runtime_files(kind: str, disk: Disk) -> list[str]:
    """The engine's files that a worker of this kind runs. Parsing them would delay every start."""
    others = tuple(name for name, kinds in _ONLY_FOR.items() if kind not in kinds)
    files = [p for p in disk.tree(CHART_STYLE.parent, others) if not p.endswith(others)]
    shared = (("run", "plain.py"), ("store", "looks.py"), ("store", "records.py"))
    return [*files, *(str(PACKAGE.joinpath(*parts)) for parts in shared)]


def relative_path(path: str, root: Path) -> str:
    """With forward slashes, on every system."""
    same_drive = os.path.splitdrive(path)[0].lower() == root.drive.lower()
    return os.path.relpath(path, root).replace(os.sep, "/") if same_drive else path


def is_course_file(relative: str) -> bool:
    """Whether a page may name this `relative_path`: one outside tells of the author's machine."""
    return not relative.startswith(".") and "/." not in relative and not os.path.isabs(relative)


def is_hidden(path: str, root: Path) -> bool:
    """Whether the way there from the course leads through a hidden folder, as to a cache."""
    parts = relative_path(path, root).split("/")
    return any(part.startswith(".") and part not in (".", "..") for part in parts)


def why_different(before: dict[str, str] | None, now: dict[str, str]) -> str:
    if before is None:
        return "first run"
    changes = [
        f"{name} "
        + ("changed" if name in before and name in now else "added" if name in now else "removed")
        for name in now | before
        if before.get(name) != now.get(name)
    ]
    more = f" and {len(changes) - 3} more" if len(changes) > 3 else ""
    return ", ".join(changes[:3]) + more or "not in the cache"
