"""Cut a module into its top-level statements, each with the names that it binds and reads."""

import ast
import functools
import re
import symtable
import warnings
from collections.abc import Iterator
from importlib.util import decode_source, resolve_name
from typing import NamedTuple

from engine.course.modules import Module
from engine.store.records import digest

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
    fills: frozenset[str]
    """The same, with what its functions would fill in when they are called."""
    replaces: frozenset[str]
    """The names that it sets anew, whatever they held."""
    temporaries: frozenset[str]
    """The names that it sets before it reads them, as `file` in `with open(…) as file`."""
    runs_later: bool
    """Whether it holds a function, which reads a name as it is when called."""
    decorators: tuple[str, ...]
    imports: tuple[Imported, ...]
    strings: frozenset[str]
    """Docstrings apart."""
    attributes: frozenset[str]
    digest: str
    """Comments, layout and place don't count."""

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


def statements_of(module: Module) -> tuple[Statement, ...]:
    is_package = module.path.name == "__init__.py"
    return _statements(module.source, module.name if is_package else module.name.rpartition(".")[0])


@functools.lru_cache(256)
def _statements(source: bytes, package: str) -> tuple[Statement, ...]:
    text = _CODING.sub("", decode_source(source), count=1)  # What is kept is written as UTF-8.
    lines = text.split("\n")
    found: list[Statement] = []
    previous_end = 0
    with warnings.catch_warnings(action="ignore"):
        body = ast.parse(text).body
        for node, following in zip(body, [*body[1:], None], strict=False):
            first = min(n.lineno for n in [node, *getattr(node, "decorator_list", ())])
            while first < node.lineno and not lines[first - 1].lstrip().startswith("@"):
                first -= 1
            last = node.end_lineno or first
            shares_line = first <= previous_end or (following and following.lineno <= last)
            while first - 1 > previous_end and lines[first - 2].startswith("#"):
                first -= 1
            own = ast.unparse(node) if shares_line else "\n".join(lines[first - 1 : last])
            parts = [(part, ast.unparse(part)) for part in _separate_assignments(node, found)]
            for part, part_text in parts or [(node, own)]:
                found.append(_statement(part, part_text, range(first, last + 1), package))
            previous_end = last
    return tuple(found)


def _separate_assignments(node: ast.stmt, earlier: list[Statement]) -> list[ast.stmt]:
    """`A, B = 1, 2` as two, so that one can be published without the other. Not so a swap."""
    match node:
        case ast.Assign(
            [ast.Tuple(targets) | ast.List(targets)], ast.Tuple(values) | ast.List(values)
        ):
            names = {target.id for target in targets if isinstance(target, ast.Name)}
        case _:
            return []
    read = {each.id for each in ast.walk(node.value) if isinstance(each, ast.Name)}
    known = read.union(*(statement.binds for statement in earlier))
    plain = [value for value in values if not isinstance(value, ast.Starred)]
    if names & known or not len(names) == len(targets) == len(values) == len(plain):
        return []
    pairs = zip(targets, values, strict=True)
    return [ast.copy_location(ast.Assign([target], value), node) for target, value in pairs]


def _statement(node: ast.stmt, text: str, lines: range, package: str) -> Statement:
    top = symtable.symtable(text, "module", "exec")
    nodes = list(ast.walk(node))
    imports = tuple(imported for each in nodes for imported in _imports(each, package))
    visible = {*_globals(top), *(imported.name for imported in imports)}
    inner = {id(each.value) for each in nodes if isinstance(each, ast.Attribute)}
    chains = (_dotted(each) for each in nodes if id(each) not in inner)
    declared = (name for each in nodes if isinstance(each, ast.Global) for name in each.names)
    unused = {id(each.value) for each in nodes if isinstance(each, ast.Expr)}
    constants = (
        each for each in nodes if isinstance(each, ast.Constant) and id(each) not in unused
    )
    return Statement(
        node,
        text,
        lines,
        binds=frozenset(s.get_name() for s in top.get_symbols() if s.is_local()),
        reads=tuple(dict.fromkeys(c for c in chains if c.partition(".")[0] in visible)),
        changes=frozenset(_changed(node)),
        fills=frozenset([*filter(None, map(_filled, nodes)), *declared]),
        replaces=frozenset(_set_first([node], in_loops=False)),
        temporaries=frozenset(_set_first([node], in_loops=True)),
        runs_later=any(isinstance(each, (*_DEFINITIONS, ast.Lambda)) for each in nodes),
        decorators=tuple(map(_root, getattr(node, "decorator_list", ()))),
        imports=imports,
        strings=frozenset(n.value for n in constants if isinstance(n.value, str)),
        attributes=frozenset(each.attr for each in nodes if isinstance(each, ast.Attribute)),
        digest=digest(ast.dump(node)),
    )


def _globals(table: symtable.SymbolTable) -> Iterator[str]:
    """A function's own variable, or a class's field, is no mention of the global of its name."""
    in_class = isinstance(table, symtable.Class)
    for symbol in table.get_symbols():
        at_top = table.get_type() == "module"
        if at_top or symbol.is_global() or (in_class and symbol.is_referenced()):
            yield symbol.get_name()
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
    if name := _filled(node):
        yield name
    for child in ast.iter_child_nodes(node):
        yield from _changed(child)


def _filled(node: ast.AST) -> str:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return _root(node.value)
    is_part = isinstance(node, ast.Attribute | ast.Subscript)
    return _root(node) if is_part and not isinstance(getattr(node, "ctx", 0), ast.Load) else ""


def _set_first(body: list[ast.stmt], *, in_loops: bool) -> set[str]:
    """The names that these statements set before they mention them in any other way."""
    first_use: dict[str, bool] = {}

    def note(node: ast.AST, *, sets: bool = False) -> None:
        for name in (each for each in ast.walk(node) if isinstance(each, ast.Name)):
            first_use.setdefault(name.id, sets and isinstance(name.ctx, ast.Store))

    waiting = body[::-1]
    while waiting:
        node = waiting.pop()
        steps: list[tuple[ast.AST, ast.AST | None]] = [(node, None)]
        if isinstance(node, ast.Assign):
            steps = [(node.value, target) for target in node.targets]
        elif isinstance(node, ast.AnnAssign) and node.value:
            steps = [(node.value, node.target)]
        elif isinstance(node, ast.With):
            steps = [(item.context_expr, item.optional_vars) for item in node.items]
            waiting += node.body[::-1]
        elif isinstance(node, ast.For) and in_loops and not node.orelse:
            steps = [(node.iter, node.target)]
            waiting += node.body[::-1]
        for value, target in steps:
            note(value)
            if target:
                note(target, sets=True)
    return {name for name, is_set in first_use.items() if is_set}


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return _dotted(node)
