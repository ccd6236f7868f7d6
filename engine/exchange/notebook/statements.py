"""Cut a module into its top-level statements, each with the names that it binds and reads."""

import ast
import functools
import re
import symtable
import warnings
from collections.abc import Iterator
from importlib.util import decode_source, resolve_name
from typing import NamedTuple

_CODING = re.compile(r"\A(?:#.*\n)?#.*?coding[:=].*")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Imported(NamedTuple):
    name: str
    """As the importer spells it, or `*`."""
    target: str
    """The dotted name that it stands for."""
    module: str


class Statement(NamedTuple):
    node: ast.stmt
    text: str
    """With the comments right above it."""
    lines: range
    binds: frozenset[str]
    reads: tuple[str, ...]
    """Global and imported names with their attributes, as in `helpers.clean`."""
    changes: frozenset[str]
    """The names that it calls, or fills in, while the module loads."""
    decorators: tuple[str, ...]
    imports: tuple[Imported, ...]
    strings: frozenset[str]

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


@functools.lru_cache(256)
def statements(source: bytes, package: str) -> tuple[Statement, ...]:
    text = _CODING.sub("", decode_source(source), count=1)  # What is kept is written as UTF-8.
    lines = text.split("\n")
    found, previous_end = [], 0
    with warnings.catch_warnings(action="ignore"):
        body = ast.parse(text).body
        for node, following in zip(body, [*body[1:], None], strict=False):
            first = min(n.lineno for n in [node, *getattr(node, "decorator_list", ())])
            while first < node.lineno and not lines[first - 1].lstrip().startswith("@"):
                first -= 1
            last = node.end_lineno or first
            shares_line = first <= previous_end or (following and following.lineno <= last)
            while first - 1 > previous_end and lines[first - 2].lstrip().startswith("#"):
                first -= 1
            own = ast.unparse(node) if shares_line else "\n".join(lines[first - 1 : last])
            found.append(_statement(node, own, range(first, last + 1), package))
            previous_end = last
    return tuple(found)


def _statement(node: ast.stmt, text: str, lines: range, package: str) -> Statement:
    top = symtable.symtable(text, "module", "exec")
    nodes = list(ast.walk(node))
    imports = tuple(imported for each in nodes for imported in _imports(each, package))
    visible = {*_globals(top), *(imported.name for imported in imports)}
    inner = {id(each.value) for each in nodes if isinstance(each, ast.Attribute)}
    chains = (_dotted(each) for each in nodes if id(each) not in inner)
    return Statement(
        node,
        text,
        lines,
        binds=frozenset(s.get_name() for s in top.get_symbols() if s.is_local()),
        reads=tuple(dict.fromkeys(c for c in chains if c.partition(".")[0] in visible)),
        changes=frozenset(_changed(node)),
        decorators=tuple(map(_root, getattr(node, "decorator_list", ()))),
        imports=imports,
        strings=frozenset(
            n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)
        ),
    )


def _globals(table: symtable.SymbolTable) -> Iterator[str]:
    """A function's own variable is no mention of the global that has its name."""
    in_function = isinstance(table, symtable.Function)
    yield from (s.get_name() for s in table.get_symbols() if s.is_global() or not in_function)
    for child in table.get_children():
        yield from _globals(child)


def _imports(node: ast.AST, package: str) -> Iterator[Imported]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            yield Imported(alias.asname or top, alias.name if alias.asname else top, alias.name)
    elif isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        if node.level and package.count(".") + bool(package) >= node.level:
            module = resolve_name(module, package)
        for alias in node.names:
            yield Imported(alias.asname or alias.name, f"{module}.{alias.name}", module)


def _changed(node: ast.AST) -> Iterator[str]:
    if isinstance(node, _DEFINITIONS):
        return
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        yield _root(node.value)
    elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        yield _root(node)
    for child in ast.iter_child_nodes(node):
        yield from _changed(child)


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return _dotted(node)
