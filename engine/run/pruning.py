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
from engine.run.reach import Reach
from engine.run.statements import Statement, statements_of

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
        public = Reach(files, roots).needed
        secret = Reach(files, [*roots, *marked]).needed - public
        self._files = files
        self._reach = _PublicReach(files, roots, secret, public)
        self.modules = {name: modules[name] for name in sorted(self._reach.loaded)}
        """Those that are needed at all."""

    def sources(self) -> dict[str, bytes]:
        return {name: self._reach.source(name).encode() for name in self.modules}

    def statements(self, module: str) -> list[Statement]:
        """Those that stay, whole or in part."""
        found = self._files[module].statements
        return [each for each, text in zip(found, self._reach.texts(module), strict=True) if text]

    def keeps(self, module: str, statements: Collection[str]) -> bool:
        """All of them, by their digests."""
        kept = self.statements(module) if module in self.modules else ()
        return bool(statements) and {each.digest for each in kept}.issuperset(statements)


class _PublicReach(Reach):
    """Where the code does not spell its needs out, it keeps all that touches no `secret`."""

    def __init__(
        self,
        files: Mapping[str, NameIndex],
        roots: Collection[str],
        secret: set[str],
        public: Collection[str],
    ) -> None:
        self._secret = secret
        self._public = public
        self._texts: dict[str, list[str]] = {}
        super().__init__(files, roots)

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

    def _use_as_a_value(self, module: str) -> None:
        self._waiting += self._own_names(module) - self._secret

    def _own_names(self, module: str) -> set[str]:
        """Less the course's modules that it imports whole, which would bring in all of theirs."""
        file = self._files[module]
        modules = {each.name for each in file.imports if each.target in self._files}
        return {f"{module}.{name}" for name in file.bound - modules}

    def _acts_on_loading(self, module: str, statement: Statement) -> bool:
        """As a call that sets a library's option does, or a decorator that fills a registry."""
        node = statement.node
        is_guard = isinstance(node, ast.If) and "__name__" in ast.unparse(node.test)
        if is_guard:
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
        reached = Reach(self._files, [f"{module}.{chain}" for chain in call.reads])
        filled, sets_a_library = set(), False
        for name, file in self._files.items():
            found, imported = file.statements, {each.name for each in file.imports}
            functions = {n for each in found if each.runs_later for n in each.binds}
            for statement in (each for each in found if reached.keeps(name, each)):
                globals_ = statement.fills & {chain.partition(".")[0] for chain in statement.reads}
                filled |= {f"{name}.{n}" for n in globals_ - imported - functions - _BUILT_IN}
                sets_a_library |= bool(globals_ & imported)
        if not filled or not filled.isdisjoint(self._public):
            return False
        return not sets_a_library or not filled.isdisjoint(self._secret)

    def _text(self, module: str, statement: Statement) -> str:
        if self.keeps(module, statement):
            return statement.text
        if not isinstance(statement.node, ast.Import | ast.ImportFrom):
            return ""
        node = copy.copy(statement.node)
        node.names = [
            alias
            for alias, imported in zip(node.names, statement.imports, strict=True)
            if self.needs_import(module, imported)
        ]
        if node.names == statement.node.names:
            return statement.text
        return ast.unparse(node) if node.names else ""


def _is_docstring(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Expr) and isinstance(statement.node.value, ast.Constant)
