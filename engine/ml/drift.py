"""The stability index: how far a distribution has moved from a reference."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from engine.ml._drift_bins import bin_values
from engine.ml._row_pairing import require_paired
from engine.ml._table_arguments import require_columns

SOME_CHANGE = 0.1
SIGNIFICANT_CHANGE = 0.25
MOST_PERIODS = 1000


@dataclass(frozen=True)
class Shift:
    """One sample against the reference.

    `shares` are as counted. `terms` are the bins' parts of `index`; when `smoothed`, they come
    from counts with a half added to each, because a bin was empty on one side. `noise` is about
    the index that two samples of these sizes from one distribution give on average.
    """

    label: str
    rows: int
    shares: tuple[float, ...]
    terms: tuple[float, ...]
    index: float
    band: str
    smoothed: bool
    noise: float


@dataclass(frozen=True)
class Stability(Shift):
    """A shift together with the bins and the reference's share of rows in each."""

    bins: tuple[str, ...]
    reference: tuple[float, ...]


@dataclass(frozen=True)
class Drift:
    """Each period against one reference, in one set of bins. It feeds the `drift` explorer."""

    bins: tuple[str, ...]
    reference: tuple[float, ...]
    reference_rows: int
    periods: tuple[Shift, ...]

    @property
    def worst(self) -> Shift:
        """The period with the highest index."""
        return max(self.periods, key=lambda period: period.index)

    @property
    def smoothed(self) -> bool:
        """Whether any period's counts were smoothed."""
        return any(period.smoothed for period in self.periods)


def band(index: float) -> str:
    """Return "stable" below 0.1, "some change" up to 0.25 and "significant change" above."""
    if not index >= 0:
        raise ValueError(f"Got {index}. Pass a stability index, which is zero or more.")
    if index < SOME_CHANGE:
        return "stable"
    return "some change" if index <= SIGNIFICANT_CHANGE else "significant change"


def stability_from_counts(
    reference: ArrayLike, current: ArrayLike, *, bins: Sequence[str] | None = None
) -> Stability:
    """Compare two lists of row counts, one count for each bin. `bins` names the bins.

    Two Series, such as `value_counts()` gives, are matched by their index, which names the bins.
    """
    if isinstance(reference, pd.Series) and isinstance(current, pd.Series):
        if not reference.index.isin(current.index).any():
            raise ValueError("The two indexes share no bin. To match by position, pass arrays.")
        if bins is not None and not reference.index.equals(current.index):
            raise ValueError("The two indexes differ, and name the bins. Leave bins= out.")
        aligned = reference.align(current, fill_value=0)
        bins = list(map(str, aligned[0].index)) if bins is None else bins
        reference, current = aligned
    before, after = _counts(reference, "reference"), _counts(current, "current")
    names = [str(number + 1) for number in range(len(before))] if bins is None else bins
    if not len(before) == len(after) == len(names):
        raise ValueError(
            f"Got {len(before)} reference counts and {len(after)} current ones for "
            f"{len(names)} bins. Count both in the same bins."
        )
    shift = _shift("Current", before, after)
    return Stability(**vars(shift), bins=tuple(names), reference=_shares(before))


def stability_index(reference: ArrayLike, current: ArrayLike, *, bins: int = 10) -> Stability:
    """Compare two columns of values.

    Numbers are cut at the reference's quantiles into about `bins` bins, and other values are
    counted by category. Missing values have a bin of their own.
    """
    return _compare("Current", reference, current, bins)


def drift_by_column(
    reference: pd.DataFrame, current: pd.DataFrame, *, bins: int = 10
) -> tuple[Stability, ...]:
    """Compare each of the reference's columns, highest index first. `label` is its name."""
    require_columns(reference, ())
    require_columns(current, reference.columns)
    found = []
    for name in reference.columns:
        try:
            found.append(_compare(str(name), reference[name], current[name], bins))
        except ValueError as error:
            raise ValueError(f"Column {name!r}: {error}") from None
    return tuple(sorted(found, key=lambda column: -column.index))


def drift_by_period(
    reference: ArrayLike, values: ArrayLike, periods: ArrayLike, *, bins: int = 10
) -> Drift:
    """Compare each period's values with the reference, in sorted order of period.

    `periods` says, for each of `values`, which period it belongs to, such as its year.
    """
    binned = bin_values(reference, values, bins=bins)
    codes, names = pd.factorize(pd.Series(periods), sort=True)
    require_paired(values, periods, ("values", "periods"))
    if (codes < 0).any():
        raise ValueError("Some values have no period. Pass one period for each value.")
    if len(names) > MOST_PERIODS:
        raise ValueError(
            f"Got {len(names):,} periods, and the limit is {MOST_PERIODS:,}. "
            "Group the dates into months or years."
        )
    width = len(binned.labels)
    before = np.bincount(binned.reference, minlength=width)
    after = np.bincount(codes * width + binned.current, minlength=len(names) * width)
    by_period = after.reshape(len(names), width)
    used = np.flatnonzero(before + by_period.sum(axis=0))
    return Drift(
        bins=tuple(binned.labels[number] for number in used),
        reference=_shares(before[used]),
        reference_rows=len(binned.reference),
        periods=tuple(
            _shift(str(name), before[used], counts[used])
            for name, counts in zip(names, by_period, strict=True)
        ),
    )


def _compare(label: str, reference: ArrayLike, current: ArrayLike, bins: int) -> Stability:
    binned = bin_values(reference, current, bins=bins)
    before = np.bincount(binned.reference, minlength=len(binned.labels))
    after = np.bincount(binned.current, minlength=len(binned.labels))
    used = np.flatnonzero(before + after)
    return Stability(
        **vars(_shift(label, before[used], after[used])),
        bins=tuple(binned.labels[number] for number in used),
        reference=_shares(before[used]),
    )


def _shift(label: str, before: NDArray[np.int64], after: NDArray[np.int64]) -> Shift:
    # A bin that neither side uses says nothing, so it must not set off the smoothing.
    used = (before + after) > 0
    counts = np.array([before[used], after[used]], dtype=np.float64)
    smoothed = not counts.all()
    if smoothed:
        counts += 0.5
    expected, found = counts / counts.sum(axis=1, keepdims=True)
    terms = np.zeros(len(used))
    terms[used] = (found - expected) * np.log(found / expected)
    index = float(terms.sum())
    return Shift(
        label=label,
        rows=int(after.sum()),
        shares=_shares(after),
        terms=tuple(terms.tolist()),
        index=index,
        band=band(index),
        smoothed=smoothed,
        noise=float((used.sum() - 1) * (1 / before.sum() + 1 / after.sum())),
    )


def _counts(values: ArrayLike, name: str) -> NDArray[np.int64]:
    counts = np.asarray(values, dtype=np.float64)
    whole = np.isfinite(counts) & (counts >= 0) & (counts == counts.round())
    if counts.ndim != 1 or not whole.all() or not counts.any():
        raise ValueError(
            f"The {name} counts must be whole numbers, none negative and not all zero. "
            "Pass the number of rows in each bin, not their share."
        )
    return counts.astype(np.int64)


def _shares(counts: NDArray[np.int64]) -> tuple[float, ...]:
    return tuple((counts / counts.sum()).tolist())
