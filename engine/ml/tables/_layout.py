"""Where the table is in a grid: its header, and the rows around it that are not data."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.ml.tables._name_matching import spelling_key, tidy

HEAD_ROWS = 60
MISSING_MARKS = frozenset(
    {"na", "n/a", "n.a", "nan", "nat", "null", "none", "nil", "missing", "?", "-", "--", "–", "—"}
    | {".", "\\n", "<na>", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
_VALUE = re.compile(r"[-+−(]?[$€£¥]? ?[.,]?\d[\d.,:/'’ TZeE+-]*[)%€]?")
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|totale|totaal|итого|合计|合計):?")


@dataclass(frozen=True)
class LeftOutRows:
    """How many rows were set aside, and why."""

    reason: str
    rows: int


@dataclass(frozen=True)
class Layout:
    """The name of each column ("" for none), and the positions of the rows that hold data."""

    names: list[str]
    data_rows: NDArray[np.intp]
    left_out: tuple[LeftOutRows, ...]


def looks_like_value(cell: str) -> bool:
    """Say whether a cell is a number or a date, and so unlikely to be a column's name."""
    return _VALUE.fullmatch(cell.strip()) is not None


def find_layout(cells: pa.Table, header_row: int | None) -> Layout:
    """Find the header, unless `header_row` gives it, and sort the other rows into data or not."""
    filled = np.flatnonzero(~_blank_rows(cells))
    if not len(filled):
        raise ValueError("The file is empty. Export the table again.")
    if header_row is None:
        header = _find_header(cells, filled[:HEAD_ROWS].tolist())
    elif (header := header_row - 1) not in filled:
        raise ValueError(f"Row {header_row} is empty. Give --header-row the row of column names.")
    names = _row(cells, header)
    below = filled[filled > header]
    reasons = Counter({"Above the column names": int((filled < header).sum())})
    if len(below):
        reasons["Empty"] = int(below[-1] - header - len(below))
    repeats = _repeats_of(cells, header, names)[below]
    reasons["A repeat of the column names"] = int(repeats.sum())
    below = below[~repeats]
    while len(below) > 1 and (reason := _footer(_row(cells, below[-1]), _row(cells, below[0]))):
        reasons[reason] += 1
        below = below[:-1]
    if len(below) > 2 and _is_units([_row(cells, position) for position in below[:20]]):
        reasons["Units or descriptions below the column names"] += 1
        below = below[1:]
    if not len(below):
        raise ValueError("The table has column names but no rows. Export it again with its data.")
    _require_named_cells(cells, names, below)
    return Layout(names, below, tuple(LeftOutRows(*item) for item in reasons.items() if item[1]))


def _row(cells: pa.Table, position: int) -> list[str]:
    return [tidy(column[int(position)].as_py() or "") for column in cells.columns]


def _is_blank(column: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(pc.fill_null(pc.utf8_is_space(column), True))


def _blank_rows(cells: pa.Table) -> NDArray[np.bool_]:
    blank = np.ones(cells.num_rows, dtype=bool)
    for column in cells.columns:
        if blank.any():
            blank &= _is_blank(column)
    return blank


def _find_header(cells: pa.Table, positions: list[int]) -> int:
    rows = [[cell for cell in _row(cells, position) if cell] for position in positions]
    counts = sorted(map(len, rows))
    usual = counts[len(counts) * 3 // 4]
    has_values = [any(map(looks_like_value, row)) for row in rows]
    wide = [i for i, row in enumerate(rows) if len(row) * 2 > usual]
    best = next((i for i in wide if not rows[i][0].endswith(":")), wide[0])
    # Export details and group names can be wide too; the names below them are more or fuller.
    for i in wide[: wide.index(best) + 6]:
        if best < i < len(rows) - 1 and not has_values[i] and has_values[i + 1]:
            set_apart = positions[i] - positions[i - 1] > 1 and has_values[best]
            narrower = all(len(set(row)) < len(set(rows[i])) for row in rows[best:i])
            if (set_apart or narrower) and _is_units(
                [_row(cells, position) for position in positions[i : i + 20]], at_least=1
            ):
                best = i
    if sum(map(looks_like_value, rows[best])) * 2 >= len(rows[best]):
        raise ValueError(
            f"Row {positions[best] + 1} holds numbers where column names should be. Add a row of "
            f"names, or if these are the names, say so with --header-row {positions[best] + 1}."
        )
    return positions[best]


def _is_units(rows: list[list[str]], at_least: int = 2) -> bool:
    """Say whether the first row has no numbers, and words on top of columns of numbers."""
    if any(map(looks_like_value, rows[0])):
        return False
    on_numbers = []
    for top, *rest in zip(*rows, strict=True):
        values = [cell for cell in rest if cell and spelling_key(cell) not in MISSING_MARKS]
        if top and values and all(map(looks_like_value, values)):
            on_numbers.append(spelling_key(top))
    # A dash means "no unit" only in a row that holds nothing else; beside a label it is a gap.
    gaps = MISSING_MARKS - {"-"} if len(on_numbers) == sum(map(bool, rows[0])) else MISSING_MARKS
    return sum(top not in gaps for top in on_numbers) >= at_least


def _repeats_of(cells: pa.Table, header: int, names: list[str]) -> NDArray[np.bool_]:
    named = [column for column, name in zip(cells.columns, names, strict=True) if name][-3:]
    if len(named) < 2:
        return np.zeros(cells.num_rows, dtype=bool)
    same = reduce(pc.and_, [pc.equal(column, column[header]) for column in named])
    return np.asarray(pc.fill_null(same, False))


def _footer(row: list[str], first_row: list[str]) -> str | None:
    filled = [cell for cell in row if cell]
    words = [cell for cell in filled if not looks_like_value(cell)]
    if len(words) == 1 and _TOTAL.fullmatch(words[0].casefold()) and words[0] not in first_row:
        return "Totals"
    if filled == words == row[:1] and (sum(map(bool, first_row)) > 2 or row[0] == "```"):
        return "A note below the table"
    return None


def _require_named_cells(cells: pa.Table, names: list[str], rows: NDArray[np.intp]) -> None:
    """Refuse cells to the right of the last name: an unquoted separator has shifted their row."""
    last = max(position for position, name in enumerate(names) if name)
    for column in cells.columns[last + 1 :]:
        if len(spilled := rows[~_is_blank(column)[rows]]):
            raise ValueError(
                f"Row {spilled[0] + 1:,} has more cells than there are column names. Name every "
                "column, put quotation marks around values that hold the separator, or set "
                "--separator or --header-row."
            )
