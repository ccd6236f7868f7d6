"""What top-level statements do as their module loads, beyond binding their names."""

import ast
import builtins
from collections.abc import Mapping

from engine.run.name_index import NameIndex
from engine.run.statements import Statement
from engine.store.records import digest

_HARMLESS_MODULES = ("dataclasses", "enum", "fractions", "math", "typing")
_HARMLESS = {
    *("abs", "bool", "dict", "float", "frozenset", "int", "len", "list", "max", "min", "range"),
    *("round", "set", "sorted", "str", "sum", "tuple", "classmethod", "property", "staticmethod"),
    *("abc.abstractmethod", "collections.namedtuple", "contextlib.contextmanager"),
    *("datetime.date", "datetime.datetime", "datetime.timedelta", "decimal.Decimal"),
    *("functools.cache", "functools.cached_property", "functools.lru_cache", "functools.partial"),
    *("functools.total_ordering", "os.path.dirname", "os.path.join", "pathlib.Path", "re.compile"),
    *(f"numpy.{name}" for name in ("arange", "array", "geomspace", "linspace", "logspace")),
    *("numba.jit", "numba.njit", "numpy.random.default_rng", "pandas.Timestamp"),
    *(f"engine.{name}" for name in ("chart", "experiment", "fixture")),
}
_HARMLESS_METHODS = {"absolute", "format", "join", "joinpath", "resolve", "setter", "with_name"}


class Effects:
    def __init__(self, file: NameIndex) -> None:
        self._own = {name for each in file.statements if not each.is_import for name in each.binds}
        self._targets: dict[str, set[str]] = {}
        for imported in file.imports:
            self._targets.setdefault(imported.name, set()).add(imported.target)

    def found_in(self, node: ast.stmt) -> bool:
        """In doubt, a statement has an effect."""
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return self._decorates(node.decorator_list) or self._acts(node.args, node.returns)
            case ast.ClassDef():
                return (
                    self._decorates(node.decorator_list)
                    or bool(node.keywords)
                    or any(map(self._may_register, node.bases))
                    or any(map(self.found_in, node.body))
                )
            case ast.Assign() | ast.AnnAssign():
                inside = ast.walk(node)
                parts = (each for each in inside if isinstance(each, ast.Attribute | ast.Subscript))
                return any(isinstance(part.ctx, ast.Store) for part in parts) or self._acts(node)
            case ast.If(orelse=[]):
                return ast.unparse(node.test) != "__name__ == '__main__'"
            case ast.Expr(ast.Constant()) | ast.Pass():
                return False
        return True

    def _acts(self, *nodes: ast.AST | None) -> bool:
        inside = (each for node in nodes if node for each in ast.walk(node))
        calls = [each for each in inside if isinstance(each, ast.Call)]
        calls_back = any(keyword.arg == "key" for call in calls for keyword in call.keywords)
        return calls_back or not all(self._harmless(call.func) for call in calls)

    def _decorates(self, decorators: list[ast.expr]) -> bool:
        named = (each for each in decorators if not isinstance(each, ast.Call))
        return self._acts(*decorators) or not all(map(self._harmless, named))

    def _may_register(self, base: ast.expr) -> bool:
        """A class of the course's own may note its subclasses. A well-known one does not."""
        name = self._full_name(base.value if isinstance(base, ast.Subscript) else base)
        top, dot, _ = name.partition(".")
        return not name or (bool(dot) and top not in (*_HARMLESS_MODULES, "abc", "sklearn"))

    def _harmless(self, called: ast.expr) -> bool:
        name = self._full_name(called)
        if name in _HARMLESS or name.rpartition(".")[0] in _HARMLESS_MODULES:
            return True
        if not isinstance(called, ast.Attribute) or called.attr not in _HARMLESS_METHODS:
            return False
        return called.attr == "setter" or isinstance(called.value, ast.Constant | ast.Call)

    def _full_name(self, node: ast.expr) -> str:
        """Of something imported or built in. Empty for anything else."""
        if isinstance(node, ast.Attribute):
            owner = self._full_name(node.value)
            return owner and f"{owner}.{node.attr}"
        if not isinstance(node, ast.Name) or node.id in self._own:
            return ""
        targets = self._targets.get(node.id, set() if "*" in self._targets else {node.id})
        return min(targets) if len(targets) == 1 else ""


def loading_digest(files: Mapping[str, NameIndex]) -> str:
    """Of all that runs as these modules load, less what nothing mentions and can't fail."""
    statements = [each for file in files.values() for each in file.statements]
    names = [chain for each in statements for chain in each.reads]
    names += [imported.target for each in statements for imported in each.imports]
    mentioned = {word for name in names for word in name.split(".")}
    return digest(
        [
            (module, _on_loading(statement.node))
            for module, file in files.items()
            for statement in file.statements
            if _may_fail(statement, mentioned)
        ]
    )


def _may_fail(statement: Statement, mentioned: set[str]) -> bool:
    node = statement.node
    if not isinstance(node, ast.FunctionDef) or node.decorator_list or node.name in mentioned:
        return True
    header = (each for part in (node.args, node.returns) if part for each in ast.walk(part))
    return not all(
        isinstance(each, ast.arguments | ast.arg | ast.Constant | ast.Load)
        or getattr(each, "id", "") in vars(builtins)
        for each in header
    )


def _on_loading(node: ast.stmt) -> object:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        header = [node.args, node.returns, *node.decorator_list]
        return node.name, [ast.dump(part) for part in header if part]
    if isinstance(node, ast.ClassDef):
        parts = [*node.bases, *node.keywords, *node.decorator_list]
        return node.name, list(map(ast.dump, parts)), list(map(_on_loading, node.body))
    return ast.dump(node)
