"""Rank features: each one alone, as the trees used them, and as predictions need them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import inspection
from sklearn.feature_selection import f_classif
from sklearn.pipeline import Pipeline
from sklearn.utils import check_X_y
from sklearn.utils.multiclass import type_of_target

from engine.ml._row_pairing import require_paired
from engine.ml._table_arguments import as_numbers, column_names


@dataclass(frozen=True)
class Importance:
    """One feature's score. `spread` is its standard deviation over shuffles, if any."""

    feature: str
    value: float
    spread: float = 0.0


def anova_table(
    rows: Any, labels: ArrayLike, *, names: Iterable[str] | None = None
) -> tuple[Importance, ...]:
    """Rank numeric columns by their ANOVA F statistic against the class, largest first.

    A constant column scores 0, and one that is constant within each class scores infinity.
    """
    features = column_names(rows, names)
    require_paired(rows, labels)
    # Sums of squares lose a column that is far from 0 and barely moves: air pressure in float32,
    # and a timestamp even in float64 unless it is centred.
    numbers = rows if sparse.issparse(rows) else as_numbers(rows)
    matrix, classes = check_X_y(numbers, labels, accept_sparse="csc", dtype=np.float64)
    if len(np.unique(classes)) < 2:
        raise ValueError("The labels hold one class. Give rows of at least two classes.")
    if type_of_target(classes) == "continuous":
        raise ValueError("The labels are quantities, not classes. Use scikit-learn's f_regression.")
    if not sparse.issparse(matrix):
        matrix = matrix - matrix[0]
    ranges = matrix.max(axis=0) - matrix.min(axis=0)
    varying = ranges.nonzero()[-1]
    scores = np.zeros(len(features))
    if len(varying):
        with np.errstate(divide="ignore"):
            scores[varying] = f_classif(matrix[:, varying], classes)[0]
    scores[scores < -1] = np.inf  # no variance within the classes, rounded to just below zero
    return _ranked(features, scores, np.zeros_like(scores))


def impurity_importance(
    model: Any, *, names: Iterable[str] | None = None
) -> tuple[Importance, ...]:
    """Rank features by their share of the impurity that a fitted model's splits removed.

    A pipeline's earlier steps name the features, unless `names` does.
    """
    if isinstance(model, Pipeline):
        if names is None and len(model) > 1:
            names = model[:-1].get_feature_names_out()
        model = model[-1]
    if not hasattr(model, "feature_importances_"):
        raise ValueError(
            f"This {type(model).__name__} has no impurity importances. Give a fitted tree model, "
            "or use permutation_importance, which works with any model."
        )
    shares = np.asarray(model.feature_importances_)
    if names is None:
        names = getattr(model, "feature_names_in_", None)
    return _ranked(column_names(shares, names), shares, np.zeros_like(shares))


def permutation_importance(
    model: Any,
    rows: Any,
    labels: ArrayLike,
    *,
    scoring: str | Callable[..., float],
    names: Iterable[str] | None = None,
    repeats: int = 5,
    seed: int = 0,
    n_jobs: int | None = None,
) -> tuple[Importance, ...]:
    """Rank the columns of `rows` by how far a fitted model's score falls when each is shuffled.

    Give held-out rows. Given a whole pipeline and its raw table, a category is shuffled as one
    column, however many columns it is encoded as. `scoring` is a scikit-learn scorer or its name.
    """
    features = column_names(rows, names)
    require_paired(rows, labels)
    if sparse.issparse(rows):
        raise ValueError("Sparse columns can't be shuffled. Give a dense sample of the rows.")
    falls = inspection.permutation_importance(
        model, rows, labels, scoring=scoring, n_repeats=repeats, random_state=seed, n_jobs=n_jobs
    )
    return _ranked(features, falls.importances_mean, falls.importances_std)


def _ranked(
    features: Sequence[str], values: Iterable[float], spreads: Iterable[float]
) -> tuple[Importance, ...]:
    scored = [
        Importance(feature, float(value), float(spread))
        for feature, value, spread in zip(features, values, spreads, strict=True)
    ]
    return tuple(sorted(scored, key=lambda importance: -importance.value))
