"""Learn from a module's syntax tree what it defines and what it depends on."""

import ast
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from engine.store.records import digest

KINDS = ("fixture", "experiment", "chart")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Parameter(NamedTuple):
    name: str
    default: str | None
    """The source of its default. Having one makes it a setting."""


class Definition(NamedTuple):
    name: str
    kind: str
    line: int
    parameters: tuple[Parameter, ...]
    """For a chart, all but the first."""


class Import(NamedTuple):
    module: str
    level: int
    names: tuple[str, ...]
    eager: bool
    """Outside any function or `if`, so worth loading before workers are forked."""


class Scan(NamedTuple):
    digest: str
    """Of the syntax tree, so comments and layout don't count."""
    definitions: tuple[Definition, ...] = ()
    imports: tuple[Import, ...] = ()
    imports_by_name: bool = False
    spans: tuple[tuple[str, int, int], ...] = ()
    """The first and last line of each top-level function, class and constant."""
    constants: tuple[tuple[str, str], ...] = ()
    read_names: tuple[str, ...] = ()
    problems: tuple[tuple[int, str], ...] = ()
    parses: bool = True


def scan_source(source: bytes | str) -> Scan:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        tree_digest = digest(ast.dump(tree))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        reason = getattr(error, "msg", None) or "it cannot be parsed"
        problem = (getattr(error, "lineno", 1) or 1, f"not valid Python: {reason}. Mend this line.")
        return Scan(digest(source), problems=(problem,), parses=False)
    nodes = list(ast.walk(tree))
    marks = _mark_names(nodes)
    definitions, problems = [], []
    top_level = set(tree.body)
    for function in (node for node in nodes if isinstance(node, _Function)):
        for decorator in function.decorator_list:
            called = decorator.func if isinstance(decorator, ast.Call) else decorator
            if kind := marks.get(ast.unparse(called)):
                if problem_text := _problem(function, decorator, kind, function in top_level):
                    problems.append((decorator.lineno, problem_text))
                else:
                    definitions.append(_definition(function, kind))
    names = {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Load}
    changed = (node.target for node in nodes if isinstance(node, ast.AugAssign))
    names |= {target.id for target in changed if isinstance(target, ast.Name)}
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return Scan(
        digest=tree_digest,
        definitions=tuple(definitions),
        imports=tuple(_imports(tree.body, eager=True)),
        imports_by_name=bool({"import_module", "__import__"} & (names | attributes)),
        spans=tuple(_spans(tree)),
        constants=tuple((name, ast.unparse(value)) for name, value, _ in _assignments(tree)),
        read_names=tuple(sorted(names)),
        problems=tuple(problems),
    )


def _mark_names(nodes: list[ast.AST]) -> dict[str, str]:
    """How this module spells the decorators. pytest's `fixture` is not ours."""
    marks: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module in ("engine", "engine.decorators"):
            for alias in node.names:
                marks |= {alias.asname or kind: kind for kind in KINDS if alias.name in (kind, "*")}
        elif isinstance(node, ast.Import):
            for alias in node.names:
                if alias.name.partition(".")[0] == "engine":
                    marks |= {f"{alias.asname or 'engine'}.{kind}": kind for kind in KINDS}
    return marks


def _problem(function: _Function, decorator: ast.expr, kind: str, top_level: bool) -> str:
    arguments = function.args
    if not top_level or isinstance(function, ast.AsyncFunctionDef):
        return f"@{kind} marks only a plain function at the top of a module. Move it there."
    if arguments.vararg or arguments.kwarg:
        return f"{function.name} takes *args or **kwargs. Name each parameter."
    if kind != "chart":
        is_plain = not isinstance(decorator, ast.Call) or (
            not decorator.args and [keyword.arg for keyword in decorator.keywords] == ["inputs"]
        )
        return "" if is_plain else f"@{kind} takes only inputs=[…]. Drop the brackets."
    if not isinstance(decorator, ast.Call) or "alt" not in [k.arg for k in decorator.keywords]:
        return 'this chart has no alt text. Write @chart(alt="what the chart shows").'
    if not arguments.posonlyargs + arguments.args:
        return f"{function.name} has nothing to draw on. Give it `ax` as its first parameter."
    return ""


def _definition(function: _Function, kind: str) -> Definition:
    arguments = function.args
    positional = arguments.posonlyargs + arguments.args
    required = [None] * (len(positional) - len(arguments.defaults))
    defaults = [*required, *arguments.defaults, *arguments.kw_defaults]
    parameters = [
        Parameter(argument.arg, None if default is None else ast.unparse(default))
        for argument, default in zip(positional + arguments.kwonlyargs, defaults, strict=True)
    ]
    return Definition(function.name, kind, function.lineno, tuple(parameters[kind == "chart" :]))


def _imports(nodes: list[ast.stmt], *, eager: bool) -> Iterator[Import]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (Import(alias.name, 0, (), eager) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield Import(node.module or "", node.level, tuple(a.name for a in node.names), eager)
        else:
            deferred = isinstance(node, _Function | ast.If)
            for field in ("body", "orelse", "handlers", "finalbody", "cases"):
                yield from _imports(getattr(node, field, []), eager=eager and not deferred)


def _assignments(tree: ast.Module) -> Iterator[tuple[str, ast.expr, ast.stmt]]:
    for node in tree.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name):
                    yield target.id, node.value, node


def _spans(tree: ast.Module) -> Iterator[tuple[str, int, int]]:
    for name, _, statement in _assignments(tree):
        yield name, statement.lineno, statement.end_lineno or statement.lineno
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            yield node.name, first, node.end_lineno or first
