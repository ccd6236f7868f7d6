"""Keep a notebook's solutions out of the student edition."""

import ast
import re

from engine.exchange.importers.jupyter.code import parse
from engine.exchange.importers.jupyter.copied_files import CopiedFiles

# As nbgrader and Otter write them.
_MARK = re.compile(r"BEGIN (?:SOLUTION|HIDDEN TESTS|MARK SCHEME)|# ?SOLUTION\b")
_HINT = re.compile(r"^[ #*_]*+(?<=[ #*_])(?:solution|answer)s?\b", re.IGNORECASE | re.MULTILINE)
_RUNNING_FENCE = re.compile(r"`+python run.*\n((?s:.*))\n`+")


class Solutions:
    def __init__(self, copied: CopiedFiles) -> None:
        self._copied = copied
        self._known: set[str] = set()
        self._withheld: set[str] = set()
        """Names that only solutions have defined, so that a student's build lacks them."""

    def place(self, text: str, tags: set[str]) -> str:
        """A converted cell, inside a solution block if it belongs in one."""
        defined, used = _names(text)
        needed = sorted(used & self._withheld)
        if tags & {"solution", "solutions", "answer"} or _MARK.search(text):
            reason = "it is marked as a solution"
        elif needed:
            reason = f"it uses {needed[0]}, which a solution defines"
        else:
            if _HINT.search(text):
                self._copied.note("this looks like a solution. To hide it, use ::: solution.")
            self._known |= defined
            self._withheld -= defined
            return text
        self._withheld |= defined - self._known
        self._copied.note(f"students won't see this cell, as {reason}")
        return f"::: solution\n{text}\n:::"


def _names(text: str) -> tuple[set[str], set[str]]:
    """The names that a running fence defines, and those that it reads before defining them."""
    fence = _RUNNING_FENCE.fullmatch(text)
    defined: set[str] = set()
    used: set[str] = set()
    for statement in parse(fence[1]).body if fence else ():
        reads: set[str] = set()
        writes: set[str] = set()
        local: set[str] = set()
        for node in ast.walk(statement):
            if isinstance(node, ast.Name):
                (reads if isinstance(node.ctx, ast.Load) else writes).add(node.id)
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                reads.add(node.target.id)
            elif isinstance(node, ast.alias):
                writes.add(node.asname or node.name.partition(".")[0])
            elif isinstance(node, ast.arg):
                local.add(node.arg)
            elif isinstance(node, ast.For | ast.comprehension):
                local |= {n.id for n in ast.walk(node.target) if isinstance(n, ast.Name)}
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            local, writes = local | writes, {statement.name}
        used |= reads - local - defined
        defined |= writes
    return defined, used
