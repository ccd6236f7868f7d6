"""The one way in for a user's table: CSV, TSV, Excel or Parquet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from engine.ml.tables._column_types import (
    AmbiguousError,
    Distinct,
    TextColumn,
    Typed,
    from_floats,
    plain_numbers,
)
from engine.ml.tables._file_formats import Grid, read_delimited, read_workbook
from engine.ml.tables._layout import LeftOutRows, find_layout
from engine.ml.tables._name_matching import find_name, tidy
from engine.ml.tables.options import MAX_BYTES, MAX_WORKBOOK_BYTES, ReadOptions, require_size

_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_PARQUET = {".parquet", ".pq"}
_DAY_NUMBERS = (36_526, 49_309)  # the years 2000 to 2034 in a spreadsheet


@dataclass(frozen=True)
class Note:
    """Something that the reader decided. `column` is empty when it is about the whole file."""

    column: str
    text: str


@dataclass(frozen=True)
class Table:
    """The data, and an account of how the file became it that quotes none of its rows."""

    frame: pd.DataFrame
    names: tuple[str, ...]  # every column of the file, asked for or not
    left_out: tuple[LeftOutRows, ...]
    notes: tuple[Note, ...]


def read_table(
    path: str | Path, options: ReadOptions | None = None, *, columns: Sequence[str] | None = None
) -> Table:
    """Read a table as its author meant it, or raise ValueError with the cause and the remedy.

    `columns` keeps only those columns, matched whatever their letter case.
    """
    path, options = Path(path), options or ReadOptions()
    suffix = path.suffix.lower()
    try:
        limit = MAX_WORKBOOK_BYTES if suffix in _WORKBOOKS else MAX_BYTES
        if (size := path.stat().st_size) > limit:
            raise ValueError(
                f"The file is larger than {limit // 10**6:,} MB, the limit for its kind. "
                "Export a random sample of its rows, or save it as Parquet."
            )
        if not size:
            raise ValueError("The file is empty. Export the table again.")
        if suffix in _PARQUET:
            return _read_parquet(path, options, columns)
        grid = (read_workbook if suffix in _WORKBOOKS else read_delimited)(path, options)
    except OSError as error:
        reason = error.strerror or error
        raise ValueError(f"The file can't be read ({reason}). Check its path.") from None
    return _from_grid(grid, options, columns)


def _from_grid(grid: Grid, options: ReadOptions, wanted: Sequence[str] | None) -> Table:
    layout = find_layout(grid.cells, options.header_row)
    rows = layout.data_rows
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    body = grid.cells.slice(rows[0], len(rows)) if unbroken else grid.cells.take(rows)
    # Margins around a table are not columns of it.
    used = [
        i
        for i, name in enumerate(layout.names)
        if name or (any(layout.names[i:]) and body.column(i).null_count < len(rows))
    ]
    require_size(len(rows), len(used))
    names, notes = _unique_names([layout.names[i] for i in used])
    body = body.select(used).rename_columns(names)
    stored = {name for name, i in zip(names, used, strict=True) if i in grid.stored_numbers}
    # Where commas separate cells, an unquoted 1.234 has a decimal point.
    pointed = set(names) if grid.separator == "," and options.decimal != "," else stored
    frame, column_notes = _typed_frame(body, rows + 1, options, wanted, pointed)
    notes = [*(Note("", text) for text in grid.notes), *notes, *column_notes]
    return Table(frame, tuple(names), layout.left_out, tuple(notes))


def _read_parquet(path: Path, options: ReadOptions, wanted: Sequence[str] | None) -> Table:
    try:
        with path.open("rb") as handle:
            file = pyarrow.parquet.ParquetFile(handle)
            stored = file.schema_arrow.names
            require_size(file.metadata.num_rows, len(stored))
            body = file.read()
    except pa.ArrowException as error:
        raise ValueError(f"The file can't be read as Parquet ({error}). Export it again.") from None
    if not body.num_rows:
        raise ValueError("The table has column names but no rows. Export it again with its data.")
    names, notes = _unique_names([tidy(name) for name in stored])
    rows = np.arange(body.num_rows) + 1
    frame, column_notes = _typed_frame(body.rename_columns(names), rows, options, wanted, set())
    return Table(frame, tuple(names), (), (*notes, *column_notes))


def _unique_names(written: list[str]) -> tuple[list[str], list[Note]]:
    names: list[str] = []
    notes, seen = [], Counter[str]()
    for position, given in enumerate(written, start=1):
        name = base = given or f"column {position}"
        while name in names or (name != given and name in written):
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        if name != given:
            cause = "An earlier column has the same name" if given else "The file gives no name"
            notes.append(Note(name, f"{cause}, so this one was made up."))
        names.append(name)
    return names, notes


def _typed_frame(
    body: pa.Table,
    row_numbers: np.ndarray,
    options: ReadOptions,
    wanted: Sequence[str] | None,
    pointed: set[str],
) -> tuple[pd.DataFrame, list[Note]]:
    names = body.column_names
    options = replace(
        options,
        text=[find_name(name, names) for name in options.text],
        dates=[find_name(name, names) for name in options.dates],
    )
    kept = names if wanted is None else list(dict.fromkeys(find_name(n, names) for n in wanted))

    def read(name: str, settled: ReadOptions) -> Typed:
        return _read_column(TextColumn(name, body[name], row_numbers), settled, name in pointed)

    typed, unsettled = {}, []
    for name in kept:
        try:
            typed[name] = read(name, options)
        except AmbiguousError:
            unsettled.append(name)
    # One file keeps to one convention, so a column that proves it settles the others.
    proved = {column.proves for column in typed.values()}
    if len(proved & {".", ","}) == 1:
        options = replace(options, decimal=options.decimal or ("." if "." in proved else ","))
    if len(proved & {"day-first", "month-first"}) == 1 and not options.date_order:
        options = replace(
            options, date_order="day-first" if "day-first" in proved else "month-first"
        )
    for name in unsettled:
        typed[name] = read(name, options)
        typed[name].notes.append("It reads in two ways; the file's other columns settled which.")
    frame = pd.DataFrame({name: typed[name].values for name in kept}, copy=False)
    return frame, [Note(name, text) for name in kept for text in typed[name].notes]


def _read_column(column: TextColumn, options: ReadOptions, pointed: bool) -> Typed:
    as_text, as_dates = column.name in options.text, column.name in options.dates
    kind = column.cells.type
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    if pa.types.is_nested(kind) or kind in (pa.binary(), pa.large_binary()):
        empty = np.full(len(column.cells), np.nan)
        return Typed(empty, ["It holds lists, records or bytes, which were not read."])
    if not as_text and (stored := _stored_values(column.cells.cast(kind), options, as_dates)):
        return stored
    pointed = pointed or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    try:
        column = replace(column, cells=column.cells.cast(pa.string()))
    except pa.ArrowException:
        return Typed(np.full(len(column.cells), np.nan), [f"Its type, {kind}, was not read."])
    missing = frozenset(tidy(value).lower() for value in options.missing)
    if as_text:
        return Distinct(column, missing).as_typed()
    if as_dates:
        return Distinct(column, missing).dates(options.date_order, required=True)
    mark = "." if pointed else options.decimal
    typed = plain_numbers(column, mark) if mark != "," else None
    if typed is None:
        if pc.any(pc.match_substring(column.cells, ",")).as_py():  # "1,5" in quotation marks
            mark = options.decimal
        typed = Distinct(column, missing).infer(mark, options.date_order)
    return _finish_numbers(typed, options)


def _stored_values(cells: pa.ChunkedArray, options: ReadOptions, as_dates: bool) -> Typed | None:
    """Return a Parquet column that needs no reading, or None if it has to go through text."""
    kind = cells.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return Typed(cells.cast(pa.timestamp("us"), safe=False).to_numpy())
    if not as_dates and (pa.types.is_floating(kind) or pa.types.is_integer(kind)):
        numbers = cells.cast(pa.float64(), safe=False).to_numpy()
        if pa.types.is_floating(kind) or not (np.abs(numbers) >= 1e15).any():
            return _finish_numbers(from_floats(numbers), options)
    return None


def _finish_numbers(typed: Typed, options: ReadOptions) -> Typed:
    values = typed.values
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "if":
        return typed
    codes = pd.to_numeric(pd.Series(list(options.missing), dtype=object), errors="coerce").dropna()
    if len(codes) and (coded := np.isin(values, codes)).any():
        typed.values = np.where(coded, np.nan, values)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if _DAY_NUMBERS[0] <= low < high <= _DAY_NUMBERS[1]:
        typed.notes.append("Read as numbers. If these are spreadsheet dates, use --dates.")
    return typed
