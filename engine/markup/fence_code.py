"""Read a running fence as plain Python, line for line, to learn its names, imports and strings.

IPython runs the fence as typed. It is not asked here, because its import would double the time
of a rebuild.
"""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator

_ESCAPED = re.compile(r"(\s*)((?:[\w.,\[\]() *]+=\s*)?)([%!?].*|[\w.*]+\?\??\s*)", re.DOTALL)
_RUNS_PYTHON = re.compile(r"%%?(?:time|timeit|prun|capture)\b(?:\s+-(?:[nrplsTD]\s*\S+|-?\w\S*))*")
_NAMED = re.compile(r"[{$]([^\W\d]\w*)|^\?*([^\W\d]\w*)")
_MOST_MAGICS = 200


def as_python(code: str) -> str:
    """Code that does not parse becomes strings: running it will tell what is wrong."""
    lines = textwrap.dedent(code).split("\n") if code[:1].isspace() else code.split("\n")
    for row, line in enumerate(lines):
        if line.startswith("%%") and _RUNS_PYTHON.match(line):
            lines[row] = "" if line.startswith("%%capture") else _statement(line)
        elif line.startswith("%%"):
            return "\n".join([*lines[:row], *map(repr, lines[row:])])
        elif line.strip():
            break
    for _ in range(_MOST_MAGICS):
        row = _first_error(lines)
        if row < 0:
            return "\n".join(lines)
        end = row + 1
        while end < len(lines) and lines[end - 1].endswith("\\"):
            end += 1
        joined = " ".join(line.removesuffix("\\") for line in lines[row:end])
        if not (escaped := _ESCAPED.fullmatch(joined)):
            break
        statement = escaped[1] + escaped[2] + _statement(escaped[3])
        lines[row:end] = [statement, *[""] * (end - row - 1)]
    return "\n".join(map(repr, code.split("\n")))


def python_tree(code: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(as_python(code))


def names_read(code: str) -> Iterator[str]:
    for node in ast.walk(python_tree(code)):
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            yield node.id if isinstance(node, ast.Name) else node.attr
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            yield node.target.id


def names_made(code: str) -> Iterator[str]:
    waiting: list[ast.AST] = [python_tree(code)]
    for node in waiting:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        else:
            waiting += ast.iter_child_nodes(node)


def names_taken(fences: Iterable[str]) -> set[str]:
    """That they may read before they give them a value, and so take from the lesson's code."""
    statements = [statement for code in fences for statement in python_tree(code).body]
    return set(_taken(statements, set()))


def _taken(nodes: Iterable[ast.AST], bound: set[str]) -> Iterator[str]:
    for node in nodes:
        inner = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif isinstance(node, ast.Name | ast.AugAssign):
            target = node.target if isinstance(node, ast.AugAssign) else node
            yield from {getattr(target, "id", "")} - bound
            yield from _taken(inner, bound)
        elif isinstance(node, ast.arg | ast.alias):
            bound.add(node.arg if isinstance(node, ast.arg) else node.asname or node.name)
        elif isinstance(node, ast.arguments):
            yield from _taken([*node.defaults, *filter(None, node.kw_defaults), *inner], bound)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr):
            yield from _taken(reversed(inner), bound)  # The value is read first.
        elif isinstance(node, ast.For | ast.comprehension):
            own = bound if isinstance(node, ast.comprehension) else set(bound)
            yield from _taken([node.iter, *inner], own)
        elif isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
            yield from _taken([*node.generators, *inner], set(bound))
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            bound.add(node.name)
            yield from _taken(inner, set(bound))
        elif isinstance(node, ast.If):
            for branch in (node.body, node.orelse):
                yield from _taken([node.test, *branch], set(bound))
        else:
            is_scope = isinstance(
                node, ast.Lambda | ast.Try | ast.While | ast.AsyncFunctionDef | ast.Match
            )
            yield from _taken(inner, set(bound) if is_scope else bound)


def _statement(escaped: str) -> str:
    if magic := _RUNS_PYTHON.match(escaped):
        return escaped[magic.end() :].strip() or "None"
    names = (first or second for first, second in _NAMED.findall(escaped))
    return ", ".join([repr(escaped), *(name for name in names if _first_error([f"{name},"]) < 0)])


def _first_error(lines: list[str]) -> int:
    """The row where Python's own parser stops, or -1."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n".join(lines))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return min(getattr(error, "lineno", 1) or 1, len(lines)) - 1
    return -1
