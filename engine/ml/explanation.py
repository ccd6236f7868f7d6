"""One prediction told as a starting value plus an effect for each feature."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from engine.ml._table_arguments import as_numbers, in_order

# Takes many rows and gives one number for each, such as a column of predict_proba.
Predict = Callable[[Any], ArrayLike]
_HOW = "For a classifier, pass lambda rows: model.predict_proba(rows)[:, 1]."


@dataclass(frozen=True)
class Contribution:
    """A feature, its value in the explained row, and what it adds to the output."""

    feature: str
    value: float
    effect: float


@dataclass(frozen=True)
class Explanation:
    """`base` plus the effects, which come strongest first, makes `total`."""

    base: float
    contributions: tuple[Contribution, ...]

    @property
    def total(self) -> float:
        """The output that is explained."""
        return self.base + sum(each.effect for each in self.contributions)


def strongest_first(
    features: Iterable[str], values: Iterable[float], effects: Iterable[float]
) -> tuple[Contribution, ...]:
    """Pair each feature with its value and effect, ordered by the size of the effect."""
    found = [
        Contribution(feature, float(value), float(effect))
        for feature, value, effect in zip(features, values, effects, strict=True)
    ]
    return tuple(sorted(found, key=lambda each: -abs(each.effect)))


def outputs(predict: Predict, rows: Any, *, like: Any = None) -> NDArray[np.float64]:
    """One finite number for each row. Rows get the column names of `like`, if it has any."""
    if not callable(predict):
        raise ValueError(f"predict is a {type(predict).__name__}, not a function. {_HOW}")
    if isinstance(like, pd.DataFrame):
        rows = pd.DataFrame(rows, columns=like.columns)
    found = np.asarray(predict(rows), dtype=np.float64)
    if found.shape != (len(rows),) or not np.isfinite(found).all():
        raise ValueError(
            f"predict gave shape {found.shape} for {len(rows)} rows, where one finite number for "
            f"each is needed. {_HOW}"
        )
    return found


def row_and_background(
    row: Any, background: Any
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Both as numbers, in the background's order of columns."""
    table = as_numbers(background)
    if isinstance(row, pd.Series | Mapping):
        row = pd.DataFrame([dict(row)])
    point = as_numbers(in_order(row, getattr(background, "columns", None)))
    if point.ndim == 2 and len(point) == 1:
        point = point[0]
    if table.ndim != 2 or not len(table) or point.shape != table.shape[1:]:
        raise ValueError(
            f"The row has shape {point.shape} and the background {table.shape}. "
            "Give one row, and a table of rows with the same columns."
        )
    return point, table
