"""Checks and conversions for the tables that callers pass in, shared by the whole library."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import _safe_indexing, indexable  # public API, despite the underscore

_COLUMNS_LISTED = 20


def take(table: Any, positions: NDArray[np.integer]) -> Any:
    """Return a copy of the rows at these positions, from any table that scikit-learn accepts."""
    if isinstance(table, np.ndarray):
        return table[positions]
    return _safe_indexing(indexable(table)[0], positions)


def column_names(rows: Any, names: Iterable[str] | None = None) -> list[str]:
    """`names`, or a DataFrame's own, or `x0`, `x1`, …: one for each column of `rows`."""
    width = np.shape(rows)[-1]
    if names is None:
        names = getattr(rows, "columns", (f"x{column}" for column in range(width)))
    found = [str(name) for name in names]
    if len(found) != width:
        raise ValueError(
            f"There are {len(found)} names for {width} columns. Give one name for each column, "
            "in the columns' order."
        )
    return found


def require_columns(rows: Any, names: Iterable[str]) -> None:
    """Refuse anything but a DataFrame that has each of these columns, and no name twice."""
    if not isinstance(rows, pd.DataFrame):
        raise ValueError(
            f"Got {type(rows).__name__}, but columns are found by name. Pass a DataFrame; "
            'after a scikit-learn step, use set_output(transform="pandas").'
        )
    if not rows.columns.is_unique:
        raise ValueError("Two columns share a name. Rename one of them.")
    if isinstance(names, str):
        raise ValueError(f"The columns are one string. Pass a list, as in [{names!r}].")
    if absent := [name for name in names if name not in rows.columns]:
        more = " and more" if len(rows.columns) > _COLUMNS_LISTED else ""
        raise ValueError(
            f"The rows lack {absent}. Add what is missing, or choose from "
            f"{list(rows.columns[:_COLUMNS_LISTED])}{more}."
        )


def in_order(rows: Any, names: Iterable[str] | None) -> Any:
    """Return a DataFrame's columns of these names, in their order. Other tables have no names."""
    if names is None or not isinstance(rows, pd.DataFrame):
        return rows
    by_text = {str(name): name for name in rows.columns}  # XGBoost keeps every name as text
    wanted = [by_text.get(str(name), name) for name in names]
    if wanted == list(rows.columns):
        return rows
    require_columns(rows, wanted)
    return rows[wanted]


def is_number(dtype: Any) -> bool:
    """Whether a column of this NumPy or pandas type holds numbers or booleans."""
    return dtype.kind in "biuf"


def as_numbers(values: Any) -> NDArray[np.float64]:
    """Return a table or a column as dense floats, with NaN for each of pandas' kinds of gap."""
    if sparse.issparse(values):
        raise ValueError("Models disagree on what a sparse matrix's gaps mean. Give dense rows.")
    if isinstance(values, pd.DataFrame):
        for name, dtype in values.dtypes.items():
            if not is_number(dtype) and not pd.api.types.is_object_dtype(dtype):
                raise ValueError(f"{name!r} does not hold numbers. Encode it, or leave it out.")
    try:
        if isinstance(values, pd.DataFrame | pd.Series):
            return np.asarray(values.to_numpy(dtype=np.float64, na_value=np.nan))
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Expected numbers ({error}). Encode other values first.") from None
