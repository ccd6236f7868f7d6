"""The columns that a model reads, in the same types whichever source they came from."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.ml._table_arguments import require_columns

Kind = Literal["number", "text", "date"]
Inputs = Mapping[str, Kind]

_TYPES: dict[Kind, tuple[type, ...]] = {
    "number": (Real, Decimal, np.bool_),
    "text": (str,),
    "date": (date, np.datetime64, str),
}


def find_inputs(rows: pd.DataFrame, names: Iterable[str]) -> dict[str, Kind]:
    """Return the kind of each named column of the training rows."""
    names = list(dict.fromkeys(names))
    require_columns(rows, names)
    return {name: _kind(rows[name].dropna(), name) for name in names}


def conform(rows: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    """Return the input columns as floats, Python strings and dates, with gaps as NaN or NaT.

    A value of the wrong kind is refused, not converted: `"0800"` and 800 are different things.
    """
    require_columns(rows, inputs)
    columns = {name: _conformed(rows[name], name, kind) for name, kind in inputs.items()}
    # Without a stated dtype, pandas would turn Python strings into its own text type.
    return pd.DataFrame(
        {name: pd.Series(values, dtype=values.dtype) for name, values in columns.items()},
        copy=False,
    )


def _kind(known: pd.Series, name: str) -> Kind:
    if known.empty:
        raise ValueError(f"{name!r} has no value to learn from. Leave its features out.")
    first = known.iloc[0]
    for kind, types in _TYPES.items():
        if isinstance(first, types):
            return kind
    raise ValueError(f"{name!r} holds {type(first).__name__}. Use numbers, text or dates.")


def _conformed(column: pd.Series, name: str, kind: Kind) -> NDArray[Any]:
    if column.dtype.kind not in {"number": "biuf", "text": "", "date": "M"}[kind]:
        values: NDArray[Any] = column.to_numpy(dtype=object, copy=True)
        gaps = pd.isna(values)
        for found in set(map(type, values[~gaps])):
            if not issubclass(found, _TYPES[kind]):
                raise ValueError(
                    f"{name!r} holds a value of type {found.__name__}, but it is a {kind} column. "
                    f"Supply {kind} values only."
                )
        values[gaps] = np.nan
        if kind == "text":
            return values
        column = pd.Series(values, dtype=object)
    if kind == "date":
        try:
            moments = pd.to_datetime(column, format="ISO8601", utc=True)
        except ValueError:
            raise ValueError(f"{name!r} holds no date. Write dates as 2024-12-31.") from None
        return np.asarray(moments.dt.tz_localize(None), dtype="datetime64[us]")
    numbers = np.asarray(column.to_numpy(dtype=np.float64, na_value=np.nan))
    if np.isinf(numbers).any():
        raise ValueError(f"{name!r} holds an infinite value. Repair it, or leave it empty.")
    return numbers
