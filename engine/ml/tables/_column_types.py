"""What one column of text holds: numbers, dates, true and false, or labels."""

from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.ml.tables._dates import from_day_numbers, look_like_dates, read_dates
from engine.ml.tables._layout import MISSING_MARKS
from engine.ml.tables._name_matching import INVISIBLE, listed, spelling_key, tidy
from engine.ml.tables._numbers import are_codes, read_numbers

_SAMPLE = 500
_MOST_LABELS = 5_000  # past this, values are keys, in which letter case can matter
_FEW_LABELS = 12
_NO_NUMBER = pa.array(sorted(MISSING_MARKS | {"n.a.", "inf", "-inf", "infinity", "-infinity"}))


class AmbiguousError(ValueError):
    """A column reads in two ways, and nothing in it says which is meant."""


@dataclass
class Typed:
    """A column's values, what was done to get them, and any convention that they prove."""

    values: Any
    notes: list[str] = field(default_factory=list)
    proves: str | None = None  # a decimal mark or a date order


@dataclass(frozen=True)
class TextColumn:
    """The cells of one column, with their row numbers for messages."""

    name: str
    cells: pa.ChunkedArray
    row_numbers: NDArray[np.intp]


def plain_numbers(column: TextColumn, mark: str | None) -> Typed | None:
    """Read a column in which every cell is a number as programs write it; the quick way."""
    try:
        column.cells[:_SAMPLE].cast(pa.float64())
        numbers = column.cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    typed = from_floats(numbers)
    whole = np.array_equal(numbers, np.floor(numbers), equal_nan=True)
    if whole and are_codes(column.cells):
        return None
    if pc.any(pc.match_substring_regex(column.cells[:_SAMPLE], r"\.(\d\d?|\d{4,})$|^0\.")).as_py():
        typed.proves = "."
    elif mark is None and pc.any(pc.match_substring(column.cells, ".")).as_py():
        return None  # 1.234 may be over a thousand
    return typed


def from_floats(numbers: NDArray[np.float64]) -> Typed:
    """Return integers where every value is whole, and count an infinite value as missing."""
    if infinite := int(np.isinf(numbers).sum()):
        note = f"Infinite values count as missing ({_cells(infinite)})."
        return Typed(np.where(np.isinf(numbers), np.nan, numbers), [note])
    whole = np.array_equal(numbers, np.floor(numbers)) and np.abs(numbers).max() < 2**53
    return Typed(numbers.astype(np.int64) if whole else numbers)


class Distinct:
    """A column's distinct values, tidied. Each is read once, however often it occurs."""

    def __init__(self, column: TextColumn, missing: frozenset[str]) -> None:
        encoded = column.cells.combine_chunks().dictionary_encode(null_encoding="encode")
        self.column = column
        self.codes = encoded.indices.to_numpy()
        self.texts = _tidy_all(pc.fill_null(encoded.dictionary, ""))
        self.counts = np.bincount(self.codes, minlength=len(self.texts))
        lower = pc.utf8_lower(self.texts)
        self.absent = np.asarray(pc.is_in(lower, pa.array(["", *missing])))
        # "NA" is a missing number or date, but among labels it may be North America.
        self.marked = np.asarray(pc.is_in(lower, _NO_NUMBER)) & ~self.absent
        self.present = ~self.absent & ~self.marked

    def infer(self, decimal: str | None, date_order: str | None) -> Typed:
        """Read the column as the kind of value that it holds."""
        sample = self.texts.filter(self.present)
        if not len(sample) or are_codes(sample):
            return self.labels()
        if set(pc.utf8_lower(sample[:20]).to_pylist()) <= {"true", "false"} and len(sample) <= 20:
            truth = np.asarray(pc.equal(pc.utf8_lower(self.texts), "true"))
            flags = pd.arrays.BooleanArray(truth, ~self.present)[self.codes]
            return Typed(flags if flags.isna().any() else flags.to_numpy(bool), self._marks())
        sample = sample[:_SAMPLE]
        if look_like_dates(sample).mean() >= 0.5:
            return self.dates(date_order)
        if read_numbers(sample).readable.mean() >= 0.5:
            return self._numbers(decimal)
        return self.labels()

    def as_typed(self) -> Typed:
        """Return the text with only its spacing tidied."""
        return Typed(self._spread(self.texts))

    def labels(self) -> Typed:
        """Return the text, with every spelling of a label replaced by its most common one."""
        if len(self.texts) > _MOST_LABELS:
            return self.as_typed()
        texts = self.texts.to_pylist()
        usual: dict[str, str] = {}
        for _, text in sorted(
            zip(self.counts, texts, strict=True),
            key=lambda pair: (-pair[0], len(pair[1].encode()), pair[1].isupper(), pair[1]),
        ):
            usual.setdefault(spelling_key(text), text)
        merged = pa.array([usual[spelling_key(text)] for text in texts], pa.string())
        typed = Typed(self._spread(merged))
        if changed := self.counts[np.asarray(pc.not_equal(merged, self.texts))].sum():
            typed.notes.append(
                "Labels that differ only in letter case, width or a final period count as one "
                f"({_cells(changed)}; see --text)."
            )
        return typed

    def dates(self, order: str | None, *, required: bool = False) -> Typed:
        """Read dates; when they are `required`, a spreadsheet's day numbers too."""
        readings = read_dates(self.texts)
        if required and np.isnat(readings["day-first"]).all():
            days = from_day_numbers(read_numbers(self.texts).by_mark["."])
            readings = {key: np.where(np.isnat(d), days, d) for key, d in readings.items()}
        dotted = pc.match_substring_regex(self.texts.filter(self.present), r"^\d\d?\.\d\d?\.")
        if order is None and pc.all(dotted).as_py():  # nobody writes the month first with dots
            order = "day-first"
        choice = "--date-order day-first or --date-order month-first"
        return self._choose(readings, order, "date", choice, required=required)

    def _numbers(self, mark: str | None) -> Typed:
        readings = read_numbers(pc.if_else(self.present, self.texts, "0"))
        typed = self._choose(readings.by_mark, mark, "number", "--decimal . or --decimal ,")
        if isinstance(typed.values, np.ndarray):
            typed.values = from_floats(typed.values).values
            if readings.unit == "%":
                typed.notes.append("Percentages were read as fractions of one.")
            elif readings.unit:
                typed.notes.append(f"The unit {readings.unit!r} was set aside.")
        return typed

    def _choose(
        self,
        readings: dict[str, NDArray[Any]],
        given: str | None,
        kind: str,
        choice: str,
        *,
        required: bool = False,
    ) -> Typed:
        """Take the reading that is given, or else the only one that fits every cell."""
        unread = {key: pd.isna(values) & self.present for key, values in readings.items()}
        best = given or min(unread, key=lambda key: self.counts[unread[key]].sum())
        other = next(key for key in readings if key != best)
        if (neither := unread[best] & unread[other]).any():
            bad, total = self.counts[neither].sum(), self.counts[self.present].sum()
            scale = self.present.sum() <= _FEW_LABELS and self.counts[neither].min() > 2  # 1, 2, 3+
            if required or (not scale and (bad <= total / 10 or bad == 1 < total - 1)):
                self._refuse(neither, f"is not a {kind}, unlike the rest of the column", None)
            typed = self.labels()
            typed.notes.append(f"Read as text, since not all are {kind}s ({_cells(bad)} are not).")
            return typed
        if unread[best].any():
            self._refuse(unread[best], f"is not written like the other {kind}s", choice)
        differ = self.present & (readings[best] != readings[other])
        if given is None and not unread[other].any() and differ.any():
            row, text = self._first(differ)
            raise AmbiguousError(
                f"Row {row:,}, column {self.column.name!r}: the {kind} {text!r} can be read in "
                f"two ways. Settle it with {choice}."
            )
        values = readings[best].copy()
        values[~self.present] = None
        return Typed(values[self.codes], self._marks(), best if unread[other].any() else None)

    def _refuse(self, which: NDArray[np.bool_], problem: str, choice: str | None) -> NoReturn:
        row, text = self._first(which)
        name = self.column.name
        fix = f"check {choice}" if choice else f"count it as empty with --missing {text!r}"
        raise ValueError(
            f"Row {row:,}, column {name!r}: {text!r} {problem}. Correct it, {fix}, "
            f"or keep the column as text with --text {name!r}."
        )

    def _first(self, which: NDArray[np.bool_]) -> tuple[int, str]:
        position = int(np.argmax(which[self.codes]))
        text = self.texts[self.codes[position]].as_py()
        return int(self.column.row_numbers[position]), text[:80]

    def _marks(self) -> list[str]:
        if not self.marked.any():
            return []
        marks = listed(sorted(set(self.texts.filter(self.marked).to_pylist())))
        return [f"{marks} counts as missing ({_cells(self.counts[self.marked].sum())})."]

    def _spread(self, texts: pa.Array) -> pd.Series:
        return pc.if_else(self.absent, None, texts).take(self.codes).to_pandas()


def _tidy_all(texts: pa.Array) -> pa.Array:
    untidy = pc.match_substring_regex(texts, rf"[^ -~]|^ | $|  |{INVISIBLE}")
    tidied = pa.array(map(tidy, texts.filter(untidy).to_pylist()), pa.string())
    return pc.replace_with_mask(texts, untidy, tidied)


def _cells(count: int) -> str:
    return "1 cell" if count == 1 else f"{count:,} cells"
