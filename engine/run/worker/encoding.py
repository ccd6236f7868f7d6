"""Turn what an experiment returns into plain values."""

import dataclasses
import datetime
import enum
import functools
import numbers
import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from engine.run.plain import Frame
from engine.run.worker.errors import AuthorError
from engine.run.worker.number_types import Exact, Float16, Float32

MOST_VALUES = 5_000_000
DEEPEST = 50
_NARROW_FLOATS = {2: Float16, 4: Float32}
"""By their size in bytes."""


class RepeatedLabel(AuthorError):
    """A label would stand for two values."""


def plain_result(name: str, value: object) -> Any:
    if value is None:
        raise AuthorError(f"{name} returned nothing. End it with `return` and the values to quote.")
    return Encoder(MOST_VALUES).plain(value, name)


class Encoder:
    def __init__(self, most_values: int) -> None:
        self._most_values = most_values
        self._count = 0
        self._in_property = False

    def plain(self, value: Any, path: str, depth: int = 0) -> Any:
        if value is None or type(value) in (bool, int, float, str, Float32, Float16):
            return value
        if depth > DEEPEST:
            raise AuthorError(f"{path[:80]}… nests over {DEEPEST} deep. Return something flatter.")
        # A value can only be of these libraries' types if the course has loaded them.
        numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
        if pandas and (value is pandas.NA or value is pandas.NaT):
            return None
        if numpy and isinstance(value, numpy.generic | numpy.ndarray):
            return self._from_numpy(value, path, depth)
        if pandas and type(value).__module__.startswith("pandas"):
            return self._from_pandas(pandas, value, path, depth)
        if isinstance(value, getattr(sys.modules.get("polars"), "DataFrame", ())):
            return self._from_polars(value, path, depth)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            names = [field.name for field in dataclasses.fields(value)]
            return self._record(value, names, path, depth)
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return self._record(value, value._fields, path, depth)
        if isinstance(value, Mapping):
            return self._mapping(value.items(), len(value), path, depth)
        if isinstance(value, set | frozenset):
            value = sorted(value, key=lambda item: (type(item).__name__, item))
        if isinstance(value, list | tuple | range):
            self._spend(len(value), path)
            return [self.plain(item, f"{path}[{n}]", depth + 1) for n, item in enumerate(value)]
        return self._scalar(value, path, depth)

    def _scalar(self, value: Any, path: str, depth: int) -> Any:
        if isinstance(value, enum.Enum):
            return self.plain(value.value, path, depth + 1)
        if isinstance(value, str):
            return str.__str__(value)
        if isinstance(value, numbers.Integral):
            return int(value)
        if isinstance(value, Decimal):
            return Exact(value) if value.is_finite() else float("nan" if value.is_nan() else value)
        if isinstance(value, numbers.Rational):
            return Exact(Fraction(int(value.numerator), int(value.denominator)))
        if isinstance(value, numbers.Real):
            return float(value)
        if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
            return str(value).removesuffix(" 00:00:00")
        raise AuthorError(
            f"{path} is of type {type(value).__name__}, which is not plain data. Return numbers, "
            "text, lists, dicts, dataclasses, arrays or DataFrames; keep the rest in a @fixture."
        )

    def _from_numpy(self, value: Any, path: str, depth: int) -> Any:
        kind = value.dtype.kind
        if kind in "Mm":
            value = value.astype(f"{kind}8[us]")
        elif kind == "f" and value.dtype.itemsize > 8:
            value = value.astype(float)
        if kind in "biuf":
            self._spend(value.size, path)
            return _as_list(value)
        return self.plain(value.tolist(), path, depth + 1)

    def _from_pandas(self, pandas: Any, value: Any, path: str, depth: int) -> Any:
        if isinstance(value, pandas.DataFrame):
            return self._frame(value, path, depth)
        if isinstance(value, pandas.Series) and not value.index.is_unique:
            return self._frame(value.to_frame(value.name or "value"), path, depth)
        if isinstance(value, pandas.Series) and not _counts_rows(value.index):
            return self._mapping(
                zip(_as_list(value.index), _as_list(value), strict=True), len(value), path, depth
            )
        if hasattr(value, "tolist"):
            return self.plain(_as_list(value), path, depth + 1)
        if isinstance(value, pandas.Interval | pandas.Period):
            return str(value)
        return self._scalar(value, path, depth)

    def _from_polars(self, frame: Any, path: str, depth: int) -> Frame:
        self._spend(frame.height * frame.width, path)
        return Frame(frame.columns, self.plain(frame.to_dicts(), path, depth), labelled=False)

    def _frame(self, frame: Any, path: str, depth: int) -> Frame:
        self._spend(frame.size, path)
        index = frame.index
        # Sorting shuffles the row numbers. Beside numbered columns, they are a matrix's labels.
        numbered = _counts_rows(index if frame.columns.dtype.kind in "iu" else _in_order(index))
        columns = [(name, _as_list(column)) for name, column in frame.items()]
        levels = [] if numbered or frame.empty else list(enumerate(index.names))
        labels, taken = [], [name for name, _ in columns]
        for level, name in levels:
            values = index.get_level_values(level)
            if name is not None and name in taken and _repeats(frame[name], values):
                continue  # A column repeats these labels.
            heading = " " * level if name is None or name in taken else name
            labels.append((heading, _as_list(values)))
        names = [self._key(name, path) for name, _ in labels + columns]
        if len(set(names)) < len(names):
            raise RepeatedLabel(f"{path} has two columns with one name. Rename one.")
        rows = [
            {
                name: self.plain(cell, f"{path}[{number}].{name}", depth + 1)
                for name, cell in zip(names, row, strict=True)
            }
            for number, row in enumerate(
                zip(*(cells for _, cells in labels + columns), strict=True)
            )
        ]
        return Frame(names, rows, labelled=len(labels) == 1 and index.is_unique)

    def _mapping(
        self, items: Iterable[tuple[Any, Any]], length: int, path: str, depth: int
    ) -> dict[Any, Any]:
        self._spend(length, path)
        plain = {self._key(k, path): self.plain(v, f"{path}.{k}", depth + 1) for k, v in items}
        if len(plain) < length:
            raise RepeatedLabel(f"{path} has two entries with one label. Make the labels unique.")
        return plain

    def _key(self, key: object, path: str) -> Any:
        plain = self.plain(key, f"a key of {path}")
        if isinstance(plain, Float32):  # So that the key as it is written finds it.
            plain = float(repr(plain))
        if isinstance(plain, dict):
            plain = list(plain.values())
        return ", ".join(str(p) for p in plain if p != "") if isinstance(plain, list) else plain

    def _record(self, value: object, names: Iterable[str], path: str, depth: int) -> dict[str, Any]:
        record = {n: self.plain(getattr(value, n), f"{path}.{n}", depth + 1) for n in names}
        outer = self._in_property
        kind: type = type(value)
        for name in _properties(kind):
            try:
                derived = getattr(value, name)
                # A property may return a record with the same property, without end.
                if not outer or isinstance(derived, numbers.Number | str):
                    self._in_property = True
                    record[name] = self.plain(derived, f"{path}.{name}", depth + 1)
            except Exception:  # One that fails is not offered to the page.
                continue
            finally:
                self._in_property = outer
        return record

    def _spend(self, count: int, path: str) -> None:
        if self._count + count > self._most_values:
            raise AuthorError(
                f"{path} takes the result over {self._most_values:,} values. Keep long data in a "
                "@fixture, and return only what the page quotes."
            )
        self._count += count


def _as_list(array: Any) -> Any:
    """`tolist` alone would widen a float32 0.7 to 0.699999988079071."""
    dtype = getattr(array.dtype, "subtype", array.dtype)  # A sparse column has one.
    narrow = _NARROW_FLOATS.get(getattr(dtype, "itemsize", 0))

    def narrowed(item: Any) -> Any:
        if isinstance(item, list):
            return list(map(narrowed, item))
        return narrow(item) if narrow and isinstance(item, float) else item

    return narrowed(array.tolist()) if narrow and array.dtype.kind == "f" else array.tolist()


def _repeats(column: Any, labels: Any) -> bool:
    return column.ndim == 1 and bool(labels.equals(sys.modules["pandas"].Index(column)))


def _in_order(index: Any) -> Any:
    return index.sort_values() if index.dtype.kind in "iu" else index


def _counts_rows(index: Any) -> bool:
    return index.name is None and index.tolist() == list(range(len(index)))


@functools.cache
def _properties(kind: type) -> list[str]:
    return [
        name
        for base in reversed(kind.__mro__)
        for name, member in vars(base).items()
        if isinstance(member, property | functools.cached_property) and not name.startswith("_")
    ]
