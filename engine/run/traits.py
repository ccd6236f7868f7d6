"""What code may depend on that no hook can see it ask for, judged by the words in it."""

import ast
import re
from collections.abc import Collection, Iterable

from engine.run.statements import Imported, Statement

DATE, FILE_TIMES, FOLDER_NAME, NATIVE_CALLS = "date", "file times", "folder name", "native calls"
FILE_SIZES = "file sizes"
ALL_TRAITS = frozenset([DATE, FILE_SIZES, FILE_TIMES, FOLDER_NAME])

_CLOCK_METHODS = {"now", "today", "utcnow", "yesterday", "tomorrow"}
_CLOCKS = {"date", "datetime", "Timestamp"}
_TIME_FUNCTIONS = {"asctime", "ctime", "gmtime", "localtime", "strftime", "time", "time_ns"}
_CLOCK_IN_TEXT = re.compile(
    r"^(now|today)$|\bcurrent_(date|timestamp)\b|\b(now|today)\(\)|'now'|\b(date|unixepoch)\(\)",
    re.IGNORECASE,
)
_FILE_TIME = re.compile(r"st_(m|c|birth)time(_ns)?|get[mc]time")
_FINDS_ITS_FOLDER = {"__file__", "absolute", "abspath", "cwd", "getcwd", "realpath", "resolve"}
_TAKES_A_NAME = {
    *("basename", "name", "parts", "relative_to", "relpath", "sep", "stem"),
    *("findall", "fullmatch", "match", "search"),
}
_UNWATCHED = ("pyarrow.fs", "pyarrow.lib", "pyarrow.substrait")


def traits_of(statements: Collection[Statement], imports: Iterable[Imported]) -> frozenset[str]:
    """`imports` are those whose names the statements use."""
    imports = [*imports, *(imported for each in statements for imported in each.imports)]
    targets = {imported.name: imported.target for imported in imports}
    chains = {chain.partition(".") for each in statements for chain in each.reads}
    names = {targets.get(name, name) + dot + rest for name, dot, rest in chains}
    words = {word for name in names for word in name.split(".")}
    words = words.union(*(each.attributes for each in statements))
    splits_paths = "os.path.split" in names or any("/" in each.strings for each in statements)
    found = {
        DATE: any(f"time.{function}" in names for function in _TIME_FUNCTIONS)
        or any(_asks_the_date(each, targets.values()) for each in statements),
        FILE_TIMES: any(map(_FILE_TIME.fullmatch, words)),
        FOLDER_NAME: words & _FINDS_ITS_FOLDER and (words & _TAKES_A_NAME or splits_paths),
        NATIVE_CALLS: words & {"cffi", "ctypes", "ctypeslib"}
        or any(name.startswith(_UNWATCHED) for name in names),
        FILE_SIZES: "stat" in words,
    }
    return frozenset(trait for trait, present in found.items() if present)


def may_ask_the_date(text: str) -> bool:
    """Of a script or a query that the build does not parse."""
    return bool(_CLOCK_IN_TEXT.search(text))


def _asks_the_date(statement: Statement, imported: Iterable[str]) -> bool:
    """A field or a dict's key that is called `today` does not."""
    texts = set(filter(_CLOCK_IN_TEXT.search, statement.strings))
    if not (texts or _CLOCK_METHODS & statement.attributes.union(statement.reads)):
        return False
    if any(target.rpartition(".")[2] in _CLOCK_METHODS for target in imported):
        return True
    keys: set[ast.AST | None] = set()
    for node in ast.walk(statement.node):
        match node:
            case ast.Dict():
                keys.update(node.keys)
            case ast.Subscript():
                keys.add(node.slice)
            case ast.Constant(str(text)) if text in texts and node not in keys:
                return True
            case ast.Call(ast.Attribute(attr=method)) if method in _CLOCK_METHODS:
                return True
            case ast.Attribute(owner, method) if method in _CLOCK_METHODS:
                if ast.unparse(owner).rpartition(".")[2] in _CLOCKS:
                    return True
    return False
