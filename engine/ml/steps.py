"""Preparation steps over DataFrames: `fit` learns from the rows given, `transform` learns nothing.

Each keeps what it learned in `learned_`, by column, and works in a scikit-learn `Pipeline`.
"""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from engine.ml._row_pairing import require_paired
from engine.ml._table_arguments import as_numbers, is_number, require_columns
from engine.ml.cuts import Floats
from engine.ml.gini import GiniSearch
from engine.ml.labels import is_positive


class _Step(TransformerMixin, BaseEstimator):
    learned_: dict[str, Any]

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return the names of the columns that `transform` gives."""
        check_is_fitted(self)
        return self.feature_names_in_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "learned_")

    def _choose(
        self, rows: pd.DataFrame, columns: Sequence[str] | None, *, numeric: bool = True
    ) -> list[str]:
        """Note the table's columns, and return those named, or else all of the right kind."""
        require_columns(rows, () if columns is None else columns)
        if not len(rows):
            raise ValueError("There are no rows to learn from. Pass a table with some rows.")
        self.feature_names_in_: NDArray[np.object_] = rows.columns.to_numpy(dtype=object)
        numbers = dict(zip(self.feature_names_in_, map(is_number, rows.dtypes), strict=True))
        if columns is None:
            return [name for name in numbers if numbers[name] == numeric]
        if numeric and (text := [name for name in columns if not numbers[name]]):
            raise ValueError(f"{text[0]!r} does not hold numbers. Encode it, or leave it out.")
        return list(columns)

    def _fitted_copy(self, rows: pd.DataFrame) -> pd.DataFrame:
        check_is_fitted(self)
        require_columns(rows, self.learned_)
        fitted = list(self.feature_names_in_)
        if list(rows.columns) != fitted and set(rows.columns) == set(fitted):
            return rows.reindex(columns=fitted)  # `set_output` names the columns by position
        return rows.copy(deep=False)


class Impute(_Step):
    """Fill gaps with the column's median; of two middle values, the upper, so it is a real one.

    Without `columns`, every numeric column is filled.
    """

    def __init__(self, columns: Sequence[str] | None = None) -> None:
        self.columns = columns

    def fit(self, rows: pd.DataFrame, labels: ArrayLike | None = None) -> Self:
        """Learn one median for each column."""
        known = {name: _known(rows, name) for name in self._choose(rows, self.columns)}
        self.learned_ = {name: float(np.sort(v)[len(v) // 2]) for name, v in known.items()}
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Fill the gaps with the learned medians."""
        filled = self._fitted_copy(rows)
        for name, median in self.learned_.items():
            values = as_numbers(rows[name])
            filled[name] = np.where(np.isnan(values), median, values)
        return filled


class Scale(_Step):
    """Subtract the mean and divide by the standard deviation, then round to `decimals` if given.

    Without `columns`, every numeric column is scaled. A constant column is only centred.
    """

    def __init__(
        self, columns: Sequence[str] | None = None, *, decimals: int | None = None
    ) -> None:
        self.columns = columns
        self.decimals = decimals

    def fit(self, rows: pd.DataFrame, labels: ArrayLike | None = None) -> Self:
        """Learn a mean and a standard deviation for each column."""
        known = {name: _known(rows, name) for name in self._choose(rows, self.columns)}
        self.learned_ = {
            name: (float(values.mean()), float(values.std()) if np.ptp(values) else 1.0)
            for name, values in known.items()
        }
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Scale by the learned means and deviations."""
        scaled = self._fitted_copy(rows)
        for name, (mean, deviation) in self.learned_.items():
            scaled[name] = _rounded((as_numbers(rows[name]) - mean) / deviation, self.decimals)
        return scaled


class TargetEncode(_Step):
    """Replace each level with its positive rate, and an unseen level with the overall rate.

    This is the plain method, in which a training row's own label is part of its code. Prefer
    scikit-learn's smoothed, cross-fitted `TargetEncoder` unless the aim is to measure that flaw.
    Without `columns`, every column that is not numeric is encoded. A gap is a level of its own.
    """

    def __init__(
        self,
        columns: Sequence[str] | None = None,
        *,
        decimals: int | None = None,
        positive: Hashable | None = None,
    ) -> None:
        self.columns = columns
        self.decimals = decimals
        self.positive = positive

    def fit(self, rows: pd.DataFrame, labels: ArrayLike) -> Self:
        """Learn one rate for each level, and the overall rate to fall back on."""
        columns = self._choose(rows, self.columns, numeric=False)
        truth = _truth(rows, labels, self.positive)
        self.overall_ = float(truth.mean())
        self.learned_ = {}
        for name in columns:
            level, levels = _levels(rows, name)
            rates = np.bincount(level, truth) / np.bincount(level)
            self.learned_[name] = dict(zip(levels, rates.tolist(), strict=True))
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Look each level up in the learned rates."""
        encoded = self._fitted_copy(rows)
        for name, rates in self.learned_.items():
            level, levels = _levels(rows, name)
            codes = np.array([rates.get(each, self.overall_) for each in levels])
            encoded[name] = _rounded(codes, self.decimals)[level]
        return encoded


class Select(_Step):
    """Keep the numeric columns on which one cut lowers Gini impurity by at least `min_gain`.

    A cut must leave `min_rows` on each side. Columns that are not numeric are dropped.
    """

    def __init__(
        self, *, min_gain: float = 0.004, min_rows: int = 20, positive: Hashable | None = None
    ) -> None:
        self.min_gain = min_gain
        self.min_rows = min_rows
        self.positive = positive

    def fit(self, rows: pd.DataFrame, labels: ArrayLike) -> Self:
        """Learn which columns to keep, each with its gain."""
        names = self._choose(rows, None)
        values = as_numbers(rows[names])
        search = GiniSearch(values, _truth(rows, labels, self.positive))
        gains, _ = search.best(np.zeros(len(rows), dtype=np.int64), 1, min_rows=self.min_rows)
        scored = zip(names, gains[0].tolist(), strict=True)
        kept = {name: gain for name, gain in scored if gain >= self.min_gain}
        if not kept:
            raise ValueError("No numeric column gains enough to keep. Lower min_gain or min_rows.")
        self.learned_ = kept
        return self

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Keep the learned columns."""
        return self._fitted_copy(rows)[list(self.learned_)]

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return the names of the columns kept."""
        check_is_fitted(self)
        return np.array(list(self.learned_), dtype=object)


def _known(rows: pd.DataFrame, name: str) -> Floats:
    values = as_numbers(rows[name])
    if np.isnan(values).all():
        raise ValueError(f"{name!r} has no value to learn from. Drop the column.")
    if np.isinf(values).any():
        raise ValueError(f"{name!r} holds an infinite value. Replace it, or mark it as missing.")
    return values[~np.isnan(values)]


def _levels(rows: pd.DataFrame, name: str) -> tuple[NDArray[np.intp], list[Hashable]]:
    """Number each row's level. Every kind of gap becomes None, which equals itself."""
    level, levels = pd.factorize(rows[name])
    if (level < 0).any():
        return level + 1, [None, *levels.tolist()]
    return level, levels.tolist()


def _truth(rows: pd.DataFrame, labels: ArrayLike, positive: Hashable | None) -> NDArray[np.bool_]:
    truth = is_positive(labels, positive=positive)
    require_paired(rows, labels)
    return truth


def _rounded(values: Floats, decimals: int | None) -> Floats:
    return values if decimals is None else values.round(decimals)
