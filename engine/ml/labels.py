"""Two-class labels, and which of the two counts as positive."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from engine.ml._row_pairing import require_paired

_CLASSES_LISTED = 6


def classes_of(labels: ArrayLike) -> list[Hashable]:
    """Return the one or two distinct labels, in sorted order."""
    found = pd.unique(_column(labels))
    if pd.isna(found).any():
        raise ValueError("Some labels are missing. Drop the rows that have no label.")
    if len(found) > 2:
        listed = ", ".join(map(repr, found[:_CLASSES_LISTED].tolist()))
        more = ", …" if len(found) > _CLASSES_LISTED else ""
        raise ValueError(
            f"Expected two classes but found {len(found)}: {listed}{more}. "
            "Compare one class with the rest, or cut scores at a threshold first."
        )
    return sorted(found.tolist(), key=str)


def positive_class(labels: ArrayLike, *, positive: Hashable | None = None) -> Hashable:
    """Return the class to be found: `positive`, or 1 when the labels are 0 and 1 or booleans.

    Other labels are never guessed at, because the wrong guess gives plausible, wrong scores.
    """
    classes = classes_of(labels)
    listed = " and ".join(map(repr, classes))
    if positive is None:
        if set(classes) <= {0, 1}:
            return 1
        raise ValueError(
            f"The labels are {listed}, and nothing says which is the positive class. "
            f"Name it, as in positive={classes[0]!r}."
        )
    if positive not in classes and {positive, *classes} != {0, 1}:
        alone = " If these rows truly have no positive, pass `labels == positive`."
        raise ValueError(
            f"No label is {positive!r}. Set positive= to one of {listed}."
            + (alone if len(classes) == 1 else "")
        )
    return positive


def rarer_class(labels: ArrayLike) -> Hashable:
    """Return the class with fewer rows; of two equally common ones, the later in sorted order."""
    column = _column(labels)
    return min(reversed(classes_of(column)), key=lambda label: np.count_nonzero(column == label))


def is_positive(labels: ArrayLike, *, positive: Hashable | None = None) -> NDArray[np.bool_]:
    """Return, for each row, whether its label is the positive class (see `positive_class`)."""
    column = _column(labels)
    return np.asarray(column == positive_class(column, positive=positive))


def truth_and_predictions(
    labels: ArrayLike, predictions: ArrayLike, *, positive: Hashable | None = None
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return both as booleans. Boolean predictions mean "positive", unless the labels are too."""
    truth, predicted = _column(labels), _column(predictions)
    require_paired(labels, predictions, ("labels", "predictions"))
    known = classes_of(truth)
    if predicted.dtype == bool and not all(isinstance(each, bool) for each in known):
        return is_positive(truth, positive=positive), predicted
    classes = np.array([*known, *classes_of(predicted)], dtype=object)
    wanted = positive_class(classes, positive=positive)
    return np.asarray(truth == wanted), np.asarray(predicted == wanted)


def truth_and_scores(
    labels: ArrayLike, scores: ArrayLike, *, positive: Hashable | None = None
) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Return labels as booleans and scores as floats, having checked that they can be ranked."""
    truth = is_positive(labels, positive=positive)
    values = np.asarray(scores, dtype=np.float64)
    if values.ndim != 1:
        raise ValueError(
            f"Expected one score per row but got shape {values.shape}. "
            "Pass the positive class's column, such as predict_proba(X)[:, 1]."
        )
    require_paired(labels, scores, ("labels", "scores"))
    if not np.isfinite(values).all():
        raise ValueError("Some scores are missing or infinite. Drop or repair those rows.")
    if truth.all() or not truth.any():
        raise ValueError("All labels are of one class. Evaluate on rows that hold both classes.")
    return truth, values


def _column(values: Any) -> Any:
    if isinstance(values, pd.Series):
        values = values.array
    if _is_pandas_text(values) and len(values):
        return values  # compared many times faster as it is than as Python strings
    column = np.asarray(values)
    if column.dtype.kind in "US":  # numpy would turn a NaN among strings into the text "nan"
        column = np.asarray(values, dtype=object)
    if column.ndim != 1 or not len(column):
        raise ValueError(f"Got labels of shape {column.shape}. Pass one column with some rows.")
    return column


def _is_pandas_text(values: object) -> bool:
    if isinstance(values, pd.Categorical):
        return bool(values.categories.dtype.kind == "O")
    return isinstance(getattr(values, "dtype", None), pd.StringDtype)
