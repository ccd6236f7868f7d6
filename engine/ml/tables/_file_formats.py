"""Text files and workbooks as grids of cells, before anything is known about their meaning."""

import csv
import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
from clevercsv import Detector

from engine.ml.tables._layout import HEAD_ROWS, looks_like_value
from engine.ml.tables._name_matching import find_name, listed
from engine.ml.tables.options import ReadOptions, require_size

_SEPARATORS = [",", ";", "\t", "|"]
_SAMPLE_CHARACTERS = 20_000
_BATCH_ROWS = 20_000


@dataclass(frozen=True)
class Grid:
    """Every row of a file as text, so that position `i` is what a spreadsheet calls row `i + 1`."""

    cells: pa.Table
    separator: str | None = None
    stored_numbers: frozenset[int] = frozenset()  # columns whose decimal mark is known: a point
    notes: tuple[str, ...] = ()


def read_delimited(path: Path, options: ReadOptions) -> Grid:
    """Read CSV, TSV and the like."""
    try:
        with path.open(encoding=options.encoding) as file:
            head = list(islice(file, HEAD_ROWS))
            sample = "".join(head).removeprefix("\ufeff")
            if sample.count("\0") * 4 > len(sample):
                raise UnicodeError
            separator = _separator(sample, options)
            widths = [len(row) for row in csv.reader(head, delimiter=separator)]
            width = max(widths, default=0)
            lines = len(head)
            while block := file.read(1 << 22):
                lines += block.count("\n") + (not block.endswith("\n") and len(block) < 1 << 22)
                require_size(lines - HEAD_ROWS, width)
        # Arrow is many times quicker, but takes a quote after a space as part of the value.
        regular = f'{separator} "' not in sample
        cells = _read_regular(path, options, separator, widths) if regular and width else None
        if cells is None or cells.num_rows != lines:
            cells = _from_rows(_read_irregular(path, options, separator))
    except (UnicodeError, LookupError):
        raise ValueError(
            f"The file is not {options.encoding} text. Name its encoding, as in --encoding cp1252 "
            "(Excel's CSV on Windows) or --encoding utf-16, or save it as CSV UTF-8."
        ) from None
    except csv.Error as error:
        raise ValueError(f"The file is not a table ({error}). Save it as CSV.") from None
    return Grid(cells, separator)


def _separator(sample: str, options: ReadOptions) -> str:
    if options.separator is not None:
        given = "\t" if options.separator in ("tab", "\\t") else options.separator
        if len(given) != 1 or not given.isascii() or given in '"\r\n':
            raise ValueError(f"{given!r} can't separate cells. Give --separator one character.")
        return given
    if declared := re.match(r'"?sep=([,;\t|])"?\n', sample):
        return declared[1]
    present = [mark for mark in _SEPARATORS if mark in sample]
    # Decimal commas can outnumber the separator, but the column names hold none.
    first_line = sample.partition("\n")[0]
    on_top = [mark for mark in present if mark in first_line]
    if len(on_top) == 1 and all(on_top[0] in line for line in sample.splitlines()):
        return on_top[0]
    if not on_top and all(map(looks_like_value, sample.splitlines()[1:])) and present == [","]:
        return ";" if re.search(r"^-?\d+,\d+$", sample, re.MULTILINE) else ","
    if len(present) < 2:
        return present[0] if present else ","
    dialect = Detector().detect(sample[:_SAMPLE_CHARACTERS].replace("\0", ""), delimiters=present)
    if dialect is None or not dialect.delimiter:
        raise ValueError(
            f"The cells could be separated by any of {listed(present)}. Name one with --separator."
        )
    return str(dialect.delimiter)


def _read_regular(
    path: Path, options: ReadOptions, separator: str, widths: list[int]
) -> pa.Table | None:
    """Read rows of one length with Arrow, below any shorter title rows, or else return None."""
    names = [str(position) for position in range(max(widths))]
    titles = widths.index(len(names))
    try:
        with pa.OSFile(str(path)) as file:
            body = pyarrow.csv.read_csv(
                file,
                pyarrow.csv.ReadOptions(
                    skip_rows=titles,
                    column_names=names,
                    encoding=options.encoding,
                ),
                pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
    except (pa.ArrowInvalid, UnicodeEncodeError):
        return None
    above = _from_rows(islice(_read_irregular(path, options, separator), titles))
    return pa.concat_tables([above, body], promote_options="default")


def _read_irregular(path: Path, options: ReadOptions, separator: str) -> Iterator[list[str]]:
    """Yield rows of any length, with line breaks in cells, refusing a quote that never closes."""
    with path.open(encoding=options.encoding) as file:
        if file.read(1) != "\ufeff":
            file.seek(0)
        rows = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
        line = 0
        try:
            for row in rows:
                yield row
                line = rows.line_num
        except csv.Error as error:
            raise ValueError(
                f"Line {line + 1:,} has a quotation mark that does not enclose a whole cell "
                f'({error}). Close it, and write a quotation mark inside a cell twice: "".'
            ) from None


def _from_rows(rows: Iterable[Sequence[str]]) -> pa.Table:
    remaining, batches = iter(rows), []
    while batch := list(islice(remaining, _BATCH_ROWS)):
        require_size(len(batch), max(map(len, batch)))
        columns = list(zip_longest(*batch)) or [(None,) * len(batch)]
        arrays = [pa.array([cell or None for cell in cells], pa.string()) for cells in columns]
        batches.append(pa.table({str(position): cells for position, cells in enumerate(arrays)}))
    return pa.concat_tables(batches, promote_options="default") if batches else pa.table({})


def read_workbook(path: Path, options: ReadOptions) -> Grid:
    """Read one sheet of an Excel or OpenDocument workbook: the one named, or else the largest."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if options.sheet is not None:
            names = [find_name(options.sheet, book.sheet_names, what="sheet")]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    except CalamineError as error:
        raise ValueError(
            f"The file can't be read as a workbook ({error}). Save it again without a password, "
            "or as CSV."
        ) from None
    require_size(sheet.total_height, sheet.total_width)
    rows = sheet.to_python(skip_empty_area=False)
    stored = frozenset(
        position
        for position, cells in enumerate(zip(*rows, strict=True))
        if any(isinstance(cell, float) for cell in cells)
        and not any(isinstance(cell, str) and looks_like_value(cell) for cell in cells)
    )
    chosen = f"Of {len(names)} sheets the largest, {sheet.name!r}, was read (see --sheet)."
    cells = _from_rows([_cell_text(cell) for cell in row] for row in rows)
    return Grid(cells, stored_numbers=stored, notes=(chosen,) if len(names) > 1 else ())


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)
