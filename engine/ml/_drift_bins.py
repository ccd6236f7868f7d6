"""Bins that are fixed by reference values, so that later values can be counted in the same ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

MOST_CATEGORIES = 50


@dataclass(frozen=True)
class Binned:
    """The bins' labels, and the number of the bin that each value falls in."""

    labels: list[str]
    reference: NDArray[np.intp]
    current: NDArray[np.intp]


def bin_values(reference: ArrayLike, current: ArrayLike, *, bins: int) -> Binned:
    """Bin numbers at the reference's quantiles and anything else by category.

    Missing values fall in the last bin. Some bins may be empty on both sides.
    """
    if bins < 2:
        raise ValueError(f"Got bins={bins}, which can show no change. Ask for two or more.")
    before, after = _column(reference, "reference"), _column(current, "current")
    numeric = {_is_numeric(side) for side in (before, after) if side.notna().any()}
    if len(numeric) > 1:
        raise ValueError(
            f"The reference holds {before.dtype} values and the current ones are {after.dtype}. "
            "Convert both to numbers, or both to text."
        )
    if numeric == {True}:
        return _by_quantile(_floats(before), _floats(after), bins)
    return _by_category(before, after)


def _column(values: ArrayLike, name: str) -> pd.Series:
    if np.ndim(values) != 1 or not len(column := pd.Series(values, copy=False)):
        raise ValueError(f"The {name} values are not one column with some rows. Pass one column.")
    if column.dtype.kind in "mM":
        raise ValueError("Dates always drift. Compare a number made from them, such as the month.")
    return column.infer_objects()


def _is_numeric(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in {
        "boolean",
        "decimal",
        "floating",
        "integer",
        "mixed-integer-float",
    }


def _floats(column: pd.Series) -> NDArray[np.float64]:
    return np.asarray(column.to_numpy(dtype=np.float64, na_value=np.nan))


def _by_quantile(before: NDArray[np.float64], after: NDArray[np.float64], bins: int) -> Binned:
    ordered = np.sort(before[np.isfinite(before)])
    ranks = -(-np.arange(1, bins) * len(ordered) // bins) - 1
    cuts = np.unique(ordered[ranks]) if len(ordered) else ordered
    # A value that would overfill a bin gets one of its own. Otherwise a column that is nearly
    # always 1 would have the single bin "up to 1", and could turn to 0 unnoticed.
    ties = np.searchsorted(ordered, cuts, "right") - np.searchsorted(ordered, cuts, "left")
    crowded = ties > max(1, len(ordered) / bins)

    edges: list[float] = []
    labels: list[str] = []
    lower = ""
    for cut, name, alone in zip(cuts, _distinct_names(cuts), crowded, strict=True):
        if alone:
            edges += [np.nextafter(cut, -np.inf), cut]
            labels += [f"{lower} to < {name}" if lower else f"< {name}", name]
        else:
            edges.append(cut)
            labels.append(f"{lower} to {name}" if lower else f"≤ {name}")
        lower = name
    labels += [f"> {lower}" if lower else "Any value", "Missing"]

    def place(values: NDArray[np.float64]) -> NDArray[np.intp]:
        return np.where(np.isnan(values), len(labels) - 1, np.searchsorted(edges, values))

    return Binned(labels, place(before), place(after))


def _distinct_names(cuts: NDArray[np.float64]) -> list[str]:
    """Write the cuts with the fewest digits that tell them apart."""
    for digits in range(2, 18):
        names = [
            np.format_float_positional(cut, precision=digits, fractional=False, trim="-")
            for cut in cuts
        ]
        if len(set(names)) == len(names):
            break
    return names


def _by_category(before: pd.Series, after: pd.Series) -> Binned:
    counts = before.value_counts()
    # Ties go by name, so that the order of the rows can't change which categories are kept.
    commonest = sorted(counts[counts > 0].items(), key=lambda item: (-item[1], str(item[0])))
    kept = pd.Index([category for category, _ in commonest[:MOST_CATEGORIES]], dtype=object)

    def place(values: pd.Series) -> NDArray[np.intp]:
        codes, found = pd.factorize(values)  # -1 for a missing value
        known = kept.get_indexer(found.astype(object))
        return np.asarray(np.append(np.where(known < 0, len(kept), known), len(kept) + 1)[codes])

    return Binned([*map(str, kept), "Other", "Missing"], place(before), place(after))
