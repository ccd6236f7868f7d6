"""The files that code names. Nothing else tells what a native reader, such as DuckDB, opens."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping

_JOINERS = {"Path", "PurePath", "join", "joinpath", "resolve", "absolute", "str"}
_QUOTED_OR_ADDRESSED = re.compile(r"""["']([^"'\n]+)["']|:///?([^\s?]+)""")
"""A path inside a query, or in an address such as `sqlite:///marks.db`."""
_DEEPEST = 20


class NamedPaths:
    def __init__(self, code: Collection[ast.stmt], files: Collection[str]) -> None:
        """`files` are all that there are, from the course folder."""
        self._files = files
        self._constants: Mapping[str, ast.expr] = {
            target.id: statement.value
            for statement in code
            if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value
            for target in getattr(statement, "targets", None) or [getattr(statement, "target", 0)]
            if isinstance(target, ast.Name)
        }
        self._unread = self._unread_entries(code)
        self._words = {
            word for each in code for path in self._paths(each) for word in path.split("/")
        }
        self._by_name: dict[str, list[str]] = {}
        for file in files:
            self._by_name.setdefault(posixpath.basename(file), []).append(file)

    def in_statement(self, statement: ast.stmt, folders: Collection[str]) -> set[str]:
        """`folders` are those that its relative paths may start from."""
        found = set()
        for path in self._paths(statement):
            exact = {posixpath.normpath(posixpath.join(folder, path)) for folder in folders}
            found |= {file for file in exact if file in self._files} or self._ending(path, folders)
        return found

    def _unread_entries(self, code: Collection[ast.stmt]) -> set[ast.AST]:
        """Of each dict that is only ever read as in `FILES["train"]`, the other values."""
        nodes = [node for statement in code for node in ast.walk(statement)]
        picks: dict[ast.AST, ast.AST] = {
            n.value: n.slice for n in nodes if isinstance(n, ast.Subscript)
        }
        unread: set[ast.AST] = set()
        for name, table in self._constants.items():
            if not isinstance(table, ast.Dict):
                continue
            uses = (n for n in nodes if _last_name(n) == name and not _is_target(n))
            keys = [picks.get(use) for use in uses]
            if all(isinstance(key, ast.Constant) for key in [*keys, *table.keys]):
                read = {ast.dump(key) for key in keys if key}
                entries = zip(table.keys, table.values, strict=True)
                unread |= {value for key, value in entries if key and ast.dump(key) not in read}
        return unread

    def _ending(self, path: str, folders: Collection[str]) -> set[str]:
        """The code may name a file in one place and its folder in another."""
        known = self._words | set(folders)
        return {
            file
            for file in self._by_name.get(posixpath.basename(path), ())
            if f"/{file}".endswith(f"/{path}") and known.issuperset(file.split("/")[:-1])
        }

    def _paths(self, statement: ast.stmt) -> Iterator[str]:
        waiting: list[ast.AST] = [statement]
        while waiting:
            node = waiting.pop()
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if is_docstring or node in self._unread:
                continue
            if not isinstance(node, ast.Name | ast.Attribute) and (path := self._joined(node)):
                yield path
                yield from ("".join(inner) for inner in _QUOTED_OR_ADDRESSED.findall(path))
            else:
                waiting += ast.iter_child_nodes(node)

    def _joined(self, node: ast.AST, depth: int = 0) -> str:
        """As much of a path's end as is spelled out: `HERE / "raw" / "a.db"` gives `raw/a.db`."""
        pieces: list[ast.expr] = []
        if isinstance(node, ast.Constant):
            return node.value if isinstance(node.value, str) else ""
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
            pieces = [node.left, node.right]
        elif isinstance(node, ast.Call) and _last_name(node.func) in _JOINERS:
            on_path = isinstance(node.func, ast.Attribute) and node.func.attr != "join"
            pieces = [*([getattr(node.func, "value", node)] if on_path else []), *node.args]
        elif _last_name(node) in self._constants:
            pieces = [self._constants[_last_name(node)]]
        path = ""
        for piece in pieces if depth < _DEEPEST else ():
            text = self._joined(piece, depth + 1)
            path = text and posixpath.join(path, text)
        return path


def _is_target(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def _last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
