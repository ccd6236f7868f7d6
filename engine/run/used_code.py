"""The code that a definition's value can depend on. Where that is unclear, it is all of it."""

import ast
import contextlib
import re
import sys
import warnings
from collections.abc import Collection, Iterable, Mapping, Set
from typing import NamedTuple

from engine.course.modules import Module
from engine.run.effects import Effects, loading_digest
from engine.run.name_index import NameIndex
from engine.run.reach import Reach
from engine.run.statements import Imported, Statement, statements_of
from engine.run.traits import ALL_TRAITS, traits_of
from engine.store.records import digest

_REACHES_ANY_NAME = {
    *("__import__", "import_module", "resolve_name", "__globals__", "__subclasses__"),
    *("f_globals", "f_locals", "getmembers", "getmodule", "testmod"),
}
_EVALUATES_TEXT = {"eval", "evaluate", "execute", "query", "sql"}
_WORD = re.compile(r"[^\W\d]\w*")


class Used(NamedTuple):
    digests: dict[str, str]
    """For each course module, of the part that counts."""
    imports: frozenset[str]
    """The names of all that this part imports."""
    strings: frozenset[str]
    traits: frozenset[str]


class _File(NameIndex):
    def __init__(self, module: Module) -> None:
        super().__init__(statements_of(module))
        effects = Effects(self)
        self.acting = {id(each) for each in self.statements if effects.found_in(each.node)}
        self.helpers = self.bound - {definition.name for definition in module.scan.definitions}
        nodes = (each.node for each in self.statements)
        self.classes = {node.name for node in nodes if isinstance(node, ast.ClassDef)}


class UsedCode:
    """Cuts each module up once, however many definitions are asked about."""

    def __init__(self) -> None:
        self._files: dict[tuple[str, bytes], _File | None] = {}

    def of(self, root: str, modules: Collection[Module]) -> Used:
        """`root` is "module.name" or "module". `modules` are all that it may import."""
        files, broken = self._sorted(modules)
        reach = _CautiousReach(files, files.keys() if broken else [root])
        loaded = [(name, each) for name in reach.loaded for each in files[name].statements]
        kept = [each for name, each in loaded if reach.keeps(name, each)]
        importing = [*kept, *(each for _, each in loaded if each.is_import)]
        imports = [imported for statement in importing for imported in statement.imports]
        return Used(
            {name: reach.digest(name) for name in sorted(reach.loaded)} | broken,
            frozenset(name for each in imports for name in (each.module, each.target)),
            frozenset(text for statement in kept for text in statement.strings),
            ALL_TRAITS if broken else traits_of(kept, reach.used_imports()),
        )

    def loading(self, modules: Collection[Module]) -> str:
        """A digest of what can fail as these load, though none of their functions is called."""
        files, broken = self._sorted(modules)
        return digest(loading_digest(files), broken)

    def _sorted(self, modules: Iterable[Module]) -> tuple[dict[str, _File], dict[str, str]]:
        """Those that compile, and the digests of the others, which a worker will report."""
        files, broken = {}, {}
        for module in modules:
            key = module.name, module.source
            if key not in self._files:
                self._files[key] = _compiled(module)
            if file := self._files[key]:
                files[module.name] = file
            else:
                broken[module.name] = module.scan.digest
        return files, broken


def _compiled(module: Module) -> _File | None:
    with (
        contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        if module.name != "__main__":  # Fences are compiled one by one, by the shell's rules.
            compile(module.source, "", "exec", dont_inherit=True)
        return _File(module)
    return None


class _CautiousReach(Reach):
    _files: Mapping[str, _File]

    def __init__(self, files: Mapping[str, _File], roots: Collection[str]) -> None:
        self._as_values: set[str] = set()
        self._evaluating = {"__main__"}  # Magics hold their code as text.
        self._words: set[str] = set()
        """In the text of every kept statement."""
        super().__init__(files, roots)

    def digest(self, module: str) -> str:
        """Of an import that nothing here uses, only the loading of its module counts."""
        parts: list[object] = []
        loads: set[str] = set()
        for statement in self._files[module].statements:
            if self.keeps(module, statement):
                parts.append(statement.digest)
            elif statement.is_import:
                for imported in statement.imports:
                    if f"{module}.{imported.name}" in self.needed or imported.name == "*":
                        parts.append(imported)
                        loads.add(imported.module)
                    elif (load := self._load_of(module, imported)) not in {*loads, ""}:
                        parts.append(load)
                        loads.add(load)
        return digest(parts)

    def used_imports(self) -> list[Imported]:
        files = self._files
        return [i for m in self.loaded for i in files[m].imports if f"{m}.{i.name}" in self.needed]

    def _load_of(self, module: str, imported: Imported) -> str:
        if imported.module == "engine" or imported.module.split(".")[0] in sys.stdlib_module_names:
            return ""
        is_module = imported.target in self._files or self._for_its_effect(module, imported)
        return imported.target if is_module else imported.module

    def _acts_on_loading(self, module: str, statement: Statement) -> bool:
        # Python itself looks such names up, as it does `__getattr__` and `__all__`.
        is_special = any(name.startswith("__") for name in statement.binds)
        return is_special or id(statement) in self._files[module].acting

    def _load_import(self, module: str, imported: Imported) -> None:
        self._load(imported.module)
        self._load(imported.target)

    def _use_as_a_value(self, module: str) -> None:
        if module not in self._as_values:
            self._as_values.add(module)
            self._keep_whole(module)
            self._waiting += [name for name in self._files if name.startswith(f"{module}.")]
            self._waiting += [i.target.removesuffix(".*") for i in self._files[module].imports]

    def _need(self, module: str, name: str, attributes: list[str], within: range) -> None:
        if name in ("__dict__", "__doc__", "__annotations__"):
            self._use_as_a_value(module)
        super()._need(module, name, attributes, self._files[module].everywhere)

    def _follow_unspelled(self, module: str, statement: Statement) -> None:
        file = self._files[module]
        names = statement.attributes.union(statement.reads)
        if names & _REACHES_ANY_NAME or any(c.startswith("sys.modules") for c in statement.reads):
            self._waiting += self._files.keys()
        if module == "__main__":  # Prose can quote any variable that a star brings in.
            self._waiting += [each.module for each in statement.imports if each.name == "*"]
        if names & {"dir", "locals", "vars"} and _asks_for_its_scope(statement.node):
            self._waiting.append(module)
        # Libraries look names up from text: `rain > @LIMIT`, a formula, SQL over a DataFrame.
        words = {word for text in statement.strings for word in _WORD.findall(text)}
        new = words - self._words
        self._words |= new
        for each in self._evaluating & self._files.keys():
            self._look_up(each, new)
        is_code = any("~" in text or "@" in text for text in statement.strings)
        if statement.attributes & _EVALUATES_TEXT and module not in self._evaluating:
            self._evaluating.add(module)
            self._look_up(module, self._words)
        self._look_up(module, words if is_code else file.classes & statement.strings)

    def _look_up(self, module: str, words: Set[str]) -> None:
        file = self._files[module]
        self._waiting += [f"{module}.{w}" for w in (words if file.stars else words & file.helpers)]


def _asks_for_its_scope(statement: ast.stmt) -> bool:
    bare = (
        node.func for node in ast.walk(statement) if isinstance(node, ast.Call) and not node.args
    )
    return any(getattr(called, "id", "") in ("dir", "locals", "vars") for called in bare)
