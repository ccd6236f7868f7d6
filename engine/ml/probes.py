"""Ask a model direct questions: how does it score without a feature, and what if one changed?"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.metrics import get_scorer
from sklearn.utils.parallel import Parallel, delayed

from engine.ml._row_pairing import require_paired
from engine.ml._table_arguments import require_columns
from engine.ml.explanation import Predict, outputs


@dataclass(frozen=True)
class SwitchedOff:
    """The score with nothing off, with a group hidden from the model, and after refitting."""

    group: str
    intact: float
    hidden: float
    refitted: float

    @property
    def hidden_change(self) -> float:
        """How the score moves when the group is hidden from the fitted model."""
        return self.hidden - self.intact

    @property
    def refitted_change(self) -> float:
        """How the score moves when the model is fitted without the group."""
        return self.refitted - self.intact


@dataclass(frozen=True)
class WhatIf:
    """The model's output for one row as `feature` takes each of `values`."""

    feature: str
    actual: Any
    prediction: float
    values: tuple[Any, ...]
    outputs: tuple[float, ...]


def switch_off(
    model: Any,
    train: pd.DataFrame,
    train_labels: ArrayLike,
    test: pd.DataFrame,
    test_labels: ArrayLike,
    *,
    groups: Mapping[str, Sequence[str]],
    scoring: str | Callable[..., float],
    n_jobs: int | None = None,
) -> tuple[SwitchedOff, ...]:
    """Hold each group of columns at typical training values, and score on the test rows.

    Hiding a group from the model fitted with it shows what that model leans on. Fitting again
    without the group shows what no other column can make up for.
    """
    require_paired(train, train_labels)
    require_paired(test, test_labels)
    for columns in groups.values():
        require_columns(train, columns)
    scorer = get_scorer(scoring)
    fitted = clone(model).fit(train, train_labels)
    intact = float(scorer(fitted, test, test_labels))

    def without(group: str, columns: Sequence[str]) -> SwitchedOff:
        typical = {column: _typical(train[column]) for column in columns}
        flat_test = _held_at(test, typical)
        refitted = clone(model).fit(_held_at(train, typical), train_labels)
        hidden, again = (float(scorer(each, flat_test, test_labels)) for each in (fitted, refitted))
        return SwitchedOff(group, intact, hidden, again)

    return tuple(Parallel(n_jobs=n_jobs)(delayed(without)(*group) for group in groups.items()))


def what_if(predict: Predict, row: pd.DataFrame, feature: str, values: Iterable[Any]) -> WhatIf:
    """Change one column of a one-row table, and keep the rest as they are.

    Give a whole pipeline's `predict` and a raw row, and derived features follow the change.
    """
    if not isinstance(row, pd.DataFrame) or len(row) != 1:
        raise ValueError("what_if takes a DataFrame of one row. Select it with .iloc[[position]].")
    require_columns(row, [feature])
    tried = tuple(values)
    actual = row[feature].iloc[0]
    copies = row.iloc[[0] * (len(tried) + 1)].reset_index(drop=True)
    copies[feature] = _like(row[feature], [actual, *tried])
    prediction, *changed = outputs(predict, copies).tolist()
    return WhatIf(feature, actual, prediction, tried, tuple(changed))


def _typical(column: pd.Series) -> Any:
    """A value that occurs, so it suits the column's type: the lower median, or the commonest."""
    if column.isna().all():
        return column.iloc[0]
    if column.dtype.kind in "iuf":
        return column.quantile(0.5, interpolation="lower")
    return column.mode().iloc[0]


def _held_at(table: pd.DataFrame, typical: Mapping[str, Any]) -> pd.DataFrame:
    flat = table.copy()
    for column, value in typical.items():
        flat[column] = _like(table[column], [value] * len(table))
    return flat


def _like(column: pd.Series, values: Sequence[Any]) -> Any:
    """Keep a column's categories, by which some models read it."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return values
    if unknown := set(pd.Series(values).dropna()).difference(column.cat.categories):
        raise ValueError(f"{column.name} has no category {sorted(unknown)}. Use one of its own.")
    return pd.Categorical(values, dtype=column.dtype)
