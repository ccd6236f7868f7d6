"""Follow names from some definitions to every top-level statement that they can reach.

The keys of the cache and the students' download both rest on this walk. They differ in what they
do where the code does not spell its needs out, which is left to a subclass.
"""

from collections.abc import Collection, Mapping

from engine.run.name_index import NameIndex
from engine.run.statements import Imported, Statement

_DEEPEST = 12
_BY_NAME = {"globals", "eval", "exec"}


class Reach:
    def __init__(self, files: Mapping[str, NameIndex], roots: Collection[str]) -> None:
        """`files` are the course's modules. A root is "module.name", or a whole "module"."""
        self.needed: set[str] = set()
        self.loaded: set[str] = set()
        self._files = files
        self._kept: set[tuple[str, int]] = set()
        self._to_keep: list[tuple[str, Statement]] = []
        self._waiting = [root for root in roots if root not in files]
        for whole in files.keys() & roots:
            self._keep_whole(whole)
        seen: set[str] = set()
        while self._waiting or self._to_keep:
            if self._to_keep:
                self._keep(*self._to_keep.pop())
                continue
            dotted = ".".join(self._waiting.pop().split(".")[:_DEEPEST])
            if dotted not in seen:
                seen.add(dotted)
                self._use(dotted)

    def keeps(self, module: str, statement: Statement) -> bool:
        return (module, id(statement)) in self._kept

    def needs_import(self, module: str, imported: Imported) -> bool:
        return f"{module}.{imported.name}" in self.needed or self._for_its_effect(module, imported)

    def _acts_on_loading(self, module: str, statement: Statement) -> bool:
        """Whether the statement counts although nothing names it."""
        return False

    def _use_as_a_value(self, module: str) -> None:
        """The module itself is handed about, as in `getattr(helpers, name)`."""

    def _follow_unspelled(self, module: str, statement: Statement) -> None:
        """What a kept statement may reach by other means than its names."""

    def _use(self, dotted: str) -> None:
        parts = dotted.split(".")
        for cut in range(1, len(parts) + 1):
            if (module := ".".join(parts[:cut])) not in self._files:
                continue
            self._load(module)
            if cut < len(parts):
                self._need(module, parts[cut], parts[cut + 1 :], self._files[module].everywhere)
            else:
                self._use_as_a_value(module)

    def _need(self, module: str, name: str, attributes: list[str], within: range) -> None:
        self.needed.add(f"{module}.{name}")
        file = self._files[module]
        starred = (source for position, source in file.stars if position in within)
        self._waiting += [".".join([source, name, *attributes]) for source in starred]
        for statement in file.makers(name, within):
            for imported in statement.imports if name in statement.binds else ():
                if imported.name == name:
                    self._load(imported.module)
                    self._waiting.append(".".join([imported.target, *attributes]))
            if not statement.is_import:
                self._to_keep.append((module, statement))

    def _load(self, module: str) -> None:
        if "." in module:
            self._load(module.rpartition(".")[0])
        if module in self.loaded or module not in self._files:
            return
        self.loaded.add(module)
        for statement in self._files[module].statements:
            if statement.is_import:
                for imported in statement.imports:
                    self._load_import(module, imported)
            elif self._acts_on_loading(module, statement):
                self._keep(module, statement)

    def _load_import(self, module: str, imported: Imported) -> None:
        if self._for_its_effect(module, imported):
            self._load(imported.module)
            self._load(imported.target)

    def _keep_whole(self, module: str) -> None:
        self._load(module)
        self._to_keep += [(module, statement) for statement in self._files[module].statements]

    def _keep(self, module: str, statement: Statement) -> None:
        if self.keeps(module, statement):
            return
        self._kept.add((module, id(statement)))
        for imported in statement.imports:
            self._load(imported.module)
            self._load(imported.target)
            if imported.target not in self._files:
                self._waiting.append(imported.target)
        for chain in statement.reads:
            name, dot, rest = chain.partition(".")
            if statement.runs_later or name not in self._files[module].variables:
                self._waiting.append(f"{module}.{chain}")
            elif name not in statement.temporaries:
                lifetime = self._files[module].lifetime(name, statement)
                self._need(module, name, chain.split(".")[1:], lifetime)
            self._waiting += [i.target + dot + rest for i in statement.imports if i.name == name]
            if name in _BY_NAME:
                self._waiting.append(module)
            if chain.endswith(("import_module", "__import__")):
                self._waiting += statement.strings & self._files.keys()
        self._follow_unspelled(module, statement)

    def _for_its_effect(self, module: str, imported: Imported) -> bool:
        """An import that its module never mentions again, unless it only hands a name on."""
        if imported.name == "*":
            return True
        hands_on = imported.module in self._files and imported.target not in self._files
        return not hands_on and imported.name not in self._files[module].read
