"""What a hidden cell computes only for answers. The students' notebook would show it."""

import ast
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
    for cell in reversed([node for node in nodes if node.kind == "cell"] if in_solutions else []):
        try:
            statements = parse(cell.text).body
        except SyntaxError:  # It has a magic.
            continue
        moved: set[int] = set()
        for statement in reversed(statements):
            defined, used = names(ast.Module([statement], []))
            is_hidden = cell.options["hide-code"] and isinstance(statement, _DEFINITIONS)
            if cell in in_solutions:
                private |= used
            elif is_hidden and defined & private and not defined & public:
                private |= used
                above = (node.lineno for node in getattr(statement, "decorator_list", ()))
                first = min([statement.lineno, *above])
                moved.update(range(first, (statement.end_lineno or first) + 1))
            else:
                public |= used
        if moved:
            _split(cell, moved)
            page.source.note(cell.place, "moved what only an answer uses into a solution")


def _split(cell: Node, moved: set[int]) -> None:
    lines = list(enumerate(cell.text.split("\n"), 1))
    kept = replace(cell, text="\n".join(line for row, line in lines if row not in moved))
    code = "\n".join(line for row, line in lines if row in moved)
    answer = document.block(cell.place, "solution", [document.cell(cell.place, code)])
    cell.name = ""
    cell.become(document.group(cell.place, [kept, answer]))
