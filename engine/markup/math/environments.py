"""The environments that a formula may use, and their rows and columns."""

import re
from collections.abc import Sequence
from itertools import islice, takewhile

from engine.markup.math.tokens import LONGEST, bad_latex
from engine.markup.math.tree import Cursor, Node, spelling

# Each environment that numbers its rows, and the one of math-core's that lays it out.
NUMBERED = {
    **{name: name for name in ("equation", "align", "gather", "multline")},
    **dict.fromkeys(("eqnarray", "alignat", "flalign"), "align"),
}
MATRIX_FENCES = {
    "matrix": (".", "."),
    "pmatrix": ("(", ")"),
    "bmatrix": ("[", "]"),
    "Bmatrix": (r"\{", r"\}"),
    "vmatrix": ("|", "|"),
    "Vmatrix": (r"\|", r"\|"),
}
ENVIRONMENTS = (
    *(name + star for name in (*NUMBERED, *MATRIX_FENCES) for star in ("", "*")),
    *("aligned", "alignedat", "gathered", "split", "array", "smallmatrix", "displaymath"),
    *("cases", "dcases", "rcases"),
)
ROW_ENDS = ("\\\\", r"\cr", r"\newline")

_ROW_GAP = re.compile(r"\[\s*[-+]?[\d.]+\s*(pt|em|ex|mm|cm|in|mu|px|pc|bp|\\[a-z]+)\s*\]")


def split_rows(nodes: Sequence[Node]) -> list[list[Node]]:
    rows: list[list[Node]] = [[]]
    cursor = Cursor(nodes)
    while cursor:
        node = cursor.popleft()
        if node not in ROW_ENDS:
            rows[-1].append(node)
            continue
        rows.append([])
        # `\\[2pt]` asks for a wider gap, but `\\[a, b]` begins a row with an interval.
        if node == "\\\\" and cursor and cursor[0] == "[":
            ahead = takewhile(lambda later: isinstance(later, str), islice(cursor, 20))
            if _ROW_GAP.match(spelling(ahead)):
                cursor.option()
    return rows


def join_last_columns(row: Sequence[Node]) -> list[Node]:
    """`a & = & b`, as `eqnarray` has it, becomes `a & = b`."""
    ampersands = [position for position, node in enumerate(row) if node == "&"]
    return [node for position, node in enumerate(row) if position not in ampersands[1:2]]


def column_letters(nodes: Sequence[Node]) -> str:
    """An array's columns, without the shorthand and the widths that math-core can't read."""
    letters, cursor = "", Cursor(nodes)
    while cursor:
        node = cursor.popleft()
        if node == "*":
            count = spelling(cursor.argument("*"))
            repeated = column_letters(cursor.argument("*"))
            if not count.isdecimal() or len(letters) + int(count[:6]) * len(repeated) > LONGEST:
                raise bad_latex(f'an array can\'t repeat its columns "{count}" times')
            letters += repeated * int(count[:6])
        elif node in ("p", "m", "b"):
            cursor.argument("a column")
            letters += "l"
        elif node != "@":
            letters += spelling([node])
        elif spelling(cursor.argument("@")) not in ("", r"\,", r"\;", r"\quad", r"\qquad"):
            raise bad_latex("an array takes nothing between its columns but | and spaces")
    return letters
