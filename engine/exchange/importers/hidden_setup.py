"""What a hidden cell holds that students don't need. Their notebook would show it."""

import ast
import re
from collections import Counter
from dataclasses import replace

from engine.exchange.importers import document
from engine.exchange.importers.document import Node, walk
from engine.exchange.importers.layout import Page
from engine.exchange.importers.python_code import names, parse

_DEFINITIONS = (ast.Assign, ast.AnnAssign, ast.FunctionDef, ast.ClassDef)


def move_answers_out_of_hidden_cells(page: Page) -> None:
    nodes = list(walk(page.document.nodes))
    in_solutions = set(walk(node for node in nodes if node.is_block("solution")))
    public: set[str] = set()
    private: set[str] = set()
    """Names that the code further down reads, outside solutions and inside them."""
    code = [node for node in nodes if node.kind in ("cell", "syntax")]
    if not any(map(_is_out_of_sight, code)):
        return
    mentions = Counter(word for node in code for word in re.findall(r"\w+", node.text))
    for cell in reversed(code):
        reads = private if cell in in_solutions else public
        try:
            statements = parse(cell.text).body
        except SyntaxError:  # It has a magic.
            reads.update(re.findall(r"\w+", cell.text))
            continue
        moved: set[int] = set()
        is_hidden = reads is public and _is_out_of_sight(cell)
        for statement in reversed(statements):
            defined, used = names(ast.Module([statement], []))
            serves_answers = isinstance(statement, _DEFINITIONS) and defined & private
            is_idle = cell.options.get("hide-output") and _is_idle(statement, defined, mentions)
            if is_hidden and (serves_answers or is_idle) and not defined & public:
                private |= used
                above = (node.lineno for node in getattr(statement, "decorator_list", ()))
                first = min([statement.lineno, *above])
                moved.update(range(first, (statement.end_lineno or first) + 1))
            else:
                reads |= used
        starts = [statement.lineno for statement in statements]
        if moved and len(set(starts)) == len(starts):
            _split(cell, moved)
            page.source.note(cell.place, "moved hidden code that students don't need to a solution")


def _is_out_of_sight(cell: Node) -> bool:
    return bool(cell.options.get("hide-code") or cell.options.get("may_hold_answers"))


def _is_idle(statement: ast.stmt, defined: set[str], mentions: Counter[str]) -> bool:
    """Whether all it does is print, or set a name that nothing else mentions."""
    calls = {ast.unparse(node.func) for node in ast.walk(statement) if isinstance(node, ast.Call)}
    if isinstance(statement, ast.Expr):
        return calls == {"print"}
    is_unused = bool(defined) and all(mentions[name] == 1 for name in defined)
    return isinstance(statement, ast.Assign) and is_unused and not calls


def _split(cell: Node, moved: set[int]) -> None:
    lines = list(enumerate(cell.text.split("\n"), 1))
    kept = replace(cell, text="\n".join(line for row, line in lines if row not in moved))
    code = "\n".join(line for row, line in lines if row in moved)
    answer = document.block(cell.place, "solution", [document.cell(cell.place, code)])
    cell.name = ""
    cell.become(document.group(cell.place, [kept, answer]))
