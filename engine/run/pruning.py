"""Keep of a course's modules only what the published results need.

The student edition's download is made so: a solution's functions, helpers, constants, imports and
comments are left out because nothing that is published reaches them.
"""

import ast
import builtins
import copy
from collections.abc import Collection, Mapping

from engine.course.modules import Module
from engine.run.name_index import NameIndex
from engine.run.statements import Imported, Statement, statements_of

_DEEPEST = 12
_BY_NAME = {"globals", "eval", "exec"}
_OUTPUT = {"print", "pprint", "display"}
_BUILT_IN = set(vars(builtins))
_SPACED = (ast.FunctionDef, ast.ClassDef)


class Pruned:
    def __init__(
        self, modules: Mapping[str, Module], roots: Collection[str], dropped: Collection[str] = ()
    ) -> None:
        """A root is "module.name", or a whole "module". `dropped` has what solutions mention."""
        files = {name: NameIndex(statements_of(module)) for name, module in modules.items()}
        marked = [f"{name}.{d.name}" for name, m in modules.items() for d in m.scan.definitions]
        marked += [f"{n}.{d}" for n, m in modules.items() for d, *_ in m.scan.spans if d in dropped]
        # What a module does as it loads, or looks up by name, stays unless it touches a secret.
        public = _Reach(files, roots).needed
        secret = _Reach(files, [*roots, *marked]).needed - public
        self._files = files
        self._reach = _Reach(files, roots, secret, public)
        self.modules = {name: modules[name] for name in sorted(self._reach.loaded)}
        """Those that are needed at all."""

    def sources(self) -> dict[str, bytes]:
        return {name: self._reach.source(name).encode() for name in self.modules}

    def statements(self, module: str) -> list[Statement]:
        """Those that stay, whole or in part."""
        found = self._files[module].statements
        return [each for each, text in zip(found, self._reach.texts(module), strict=True) if text]

    def keeps(self, module: str, position: int) -> bool:
        return module in self.modules and any(self._reach.texts(module)[position : position + 1])


class _Reach:
    """With no `secret`, it follows only what the code spells out."""

    def __init__(
        self,
        files: Mapping[str, NameIndex],
        roots: Collection[str],
        secret: set[str] | None = None,
        public: Collection[str] = (),
    ) -> None:
        self.needed: set[str] = set()
        self.loaded: set[str] = set()
        self._files = files
        self._secret = secret
        self._public = public
        self._texts: dict[str, list[str]] = {}
        self._kept: set[tuple[str, int]] = set()
        self._seen: set[str] = set()
        self._to_keep: list[tuple[str, Statement]] = []
        self._waiting = [root for root in roots if root not in files]
        for whole in files.keys() & roots:
            self._load(whole)
            for statement in files[whole].statements:
                self._keep(whole, statement)
        while self._waiting or self._to_keep:
            if self._to_keep:
                self._keep(*self._to_keep.pop())
                continue
            dotted = ".".join(self._waiting.pop().split(".")[:_DEEPEST])
            if dotted not in self._seen:
                self._seen.add(dotted)
                self._use(dotted)

    def texts(self, module: str) -> list[str]:
        """What stays of each statement."""
        if module in self._texts:
            return self._texts[module]
        found = self._files[module].statements
        texts = self._texts[module] = [self._text(module, statement) for statement in found]
        # A docstring speaks of the whole module, so it stays only with the whole module.
        whole = all(text == each.text for text, each in zip(texts[1:], found[1:], strict=True))
        if found and whole and _is_docstring(found[0]):
            texts[0] = found[0].text
        return texts

    def source(self, module: str) -> str:
        out, previous = "", None
        for text, statement in zip(self.texts(module), self._files[module].statements, strict=True):
            if text and previous:
                spaced = isinstance(statement.node, _SPACED) or isinstance(previous.node, _SPACED)
                out += "\n" * (2 if spaced else statement.lines.start > previous.lines.stop)
            if text:
                out, previous = f"{out}{text}\n", statement
        return out

    def _use(self, dotted: str) -> None:
        parts = dotted.split(".")
        for cut in range(1, len(parts) + 1):
            if (module := ".".join(parts[:cut])) not in self._files:
                continue
            self._load(module)
            if cut < len(parts):
                self._need(module, parts[cut], parts[cut + 1 :], self._files[module].everywhere)
            elif self._secret is not None:
                self._waiting += self._own_names(module) - self._secret

    def _own_names(self, module: str) -> set[str]:
        """Less the course's modules that it imports whole, which would bring in all of theirs."""
        file = self._files[module]
        modules = {each.name for each in file.imports if each.target in self._files}
        return {f"{module}.{name}" for name in file.bound - modules}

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
                    if self._for_its_effect(module, imported):
                        self._load(imported.module)
                        self._load(imported.target)
            elif self._acts_on_loading(module, statement):
                self._keep(module, statement)

    def _keep(self, module: str, statement: Statement) -> None:
        if (module, id(statement)) in self._kept:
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

    def _acts_on_loading(self, module: str, statement: Statement) -> bool:
        """As a call that sets a library's option does, or a decorator that fills a registry."""
        node = statement.node
        is_guard = isinstance(node, ast.If) and "__name__" in ast.unparse(node.test)
        if self._secret is None or is_guard:
            return False
        file = self._files[module]
        libraries = {each.name for each in file.imports if each.module not in self._files}
        own_decorators = (file.bound & {*statement.decorators}) - libraries
        acts = statement.changes - file.variables - _OUTPUT or own_decorators
        names = {chain.partition(".")[0] for chain in statement.reads} | statement.binds
        if not acts or {f"{module}.{name}" for name in names} & self._secret:
            return False
        return not self._fills_only_unpublished(module, statement)

    def _fills_only_unpublished(self, module: str, call: Statement) -> bool:
        """As `load_answers()` does, where no published code reads what it loads."""
        reached = _Reach(self._files, [f"{module}.{chain}" for chain in call.reads])._kept
        filled, sets_a_library = set(), False
        for name, file in self._files.items():
            found, imported = file.statements, {each.name for each in file.imports}
            functions = {n for each in found if each.runs_later for n in each.binds}
            for statement in (each for each in found if (name, id(each)) in reached):
                globals_ = statement.fills & {chain.partition(".")[0] for chain in statement.reads}
                filled |= {f"{name}.{n}" for n in globals_ - imported - functions - _BUILT_IN}
                sets_a_library |= bool(globals_ & imported)
        if not filled or not filled.isdisjoint(self._public):
            return False
        return not sets_a_library or not filled.isdisjoint(self._secret or ())

    def _for_its_effect(self, module: str, imported: Imported) -> bool:
        """An import that its module never mentions again, unless it only hands a name on."""
        if imported.name == "*":
            return True
        hands_on = imported.module in self._files and imported.target not in self._files
        return not hands_on and imported.name not in self._files[module].read

    def _text(self, module: str, statement: Statement) -> str:
        if (module, id(statement)) in self._kept:
            return statement.text
        if not isinstance(statement.node, ast.Import | ast.ImportFrom):
            return ""
        node = copy.copy(statement.node)
        node.names = [
            alias
            for alias, imported in zip(node.names, statement.imports, strict=True)
            if f"{module}.{imported.name}" in self.needed or self._for_its_effect(module, imported)
        ]
        if node.names == statement.node.names:
            return statement.text
        return ast.unparse(node) if node.names else ""


def _is_docstring(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Expr) and isinstance(statement.node.value, ast.Constant)
