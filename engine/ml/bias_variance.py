"""Split a model's squared error into the part that changes with its training rows and the rest."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone, is_classifier
from sklearn.utils import column_or_1d
from sklearn.utils.parallel import Parallel, delayed

from engine.ml._row_pairing import require_paired
from engine.ml._table_arguments import take
from engine.ml.labels import positive_class


@dataclass(frozen=True)
class BiasVariance:
    """`error` is the sum of `bias_and_noise` and `variance`, all on the test rows.

    Squared bias and noise come as one figure: telling them apart needs the true function.
    """

    error: float
    bias_and_noise: float
    variance: float
    training_error: float
    samples: int
    sample_rows: int


def bias_variance(
    model: Any,
    rows: Any,
    labels: ArrayLike,
    test_rows: Any,
    test_labels: ArrayLike,
    *,
    samples: int = 10,
    sample_rows: int | None = None,
    positive: Hashable | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> BiasVariance:
    """Fit a copy of `model` to each of several disjoint random samples, and compare predictions.

    A classifier is judged by its probability of the positive class (the Brier score), and a
    regressor by its prediction. `sample_rows` is by default as many as the rows allow.
    """
    require_paired(rows, labels)
    require_paired(test_rows, test_labels)
    truth, test_truth = column_or_1d(labels), column_or_1d(test_labels)
    outcome, test_outcome = truth, test_truth
    if is_classifier(model):
        if not hasattr(model, "predict_proba"):
            raise ValueError("The model gives no probabilities. Choose one with predict_proba.")
        both = np.concatenate([truth, test_truth])
        positive = positive_class(both, positive=positive)
        outcome, test_outcome = truth == positive, test_truth == positive
    chosen = _disjoint_samples(len(truth), samples, sample_rows, seed)
    fits = Parallel(n_jobs)(
        delayed(_fit_and_predict)(model, take(rows, sample), truth[sample], test_rows, positive)
        for sample in chosen
    )
    on_sample, on_test = (np.array(side) for side in zip(*fits, strict=True))
    error = float(np.mean((on_test - test_outcome) ** 2))
    variance = float(on_test.var(axis=0, ddof=1).mean())
    training_error = float(np.mean((on_sample - outcome[chosen]) ** 2))
    return BiasVariance(error, error - variance, variance, training_error, *chosen.shape)


def _disjoint_samples(rows: int, samples: int, size: int | None, seed: int) -> NDArray[np.int64]:
    if samples < 2:
        raise ValueError(f"samples is {samples}. A variance needs at least two.")
    size = rows // samples if size is None else size
    if not 0 < samples * size <= rows:
        raise ValueError(
            f"{samples} disjoint samples of {size:,} can't be drawn from {rows:,} rows. "
            "Ask for fewer or smaller samples."
        )
    return np.random.default_rng(seed).choice(rows, (samples, size), replace=False)


def _fit_and_predict(
    model: Any, rows: Any, labels: NDArray[Any], test_rows: Any, positive: Hashable | None
) -> list[NDArray[np.float64]]:
    fitted = clone(model).fit(rows, labels)
    if is_classifier(fitted):
        # Weighing by the classes also serves a sample that happens to hold only one.
        classes = (fitted.classes_ == positive).astype(float)
        return [fitted.predict_proba(side) @ classes for side in (rows, test_rows)]
    return [fitted.predict(side) for side in (rows, test_rows)]
