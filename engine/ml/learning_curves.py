"""How a model's training and validation scores move as it is given more rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike
from sklearn import model_selection
from sklearn.base import is_classifier

from engine.ml._row_pairing import require_paired


@dataclass(frozen=True)
class LearningPoint:
    """Mean scores over the folds at one training size, with their standard deviations."""

    rows: int
    train: float
    train_spread: float
    validation: float
    validation_spread: float

    @property
    def gap(self) -> float:
        """How much better the model does on the rows that it learned from."""
        return self.train - self.validation


def learning_curve(
    model: Any,
    rows: Any,
    labels: ArrayLike,
    *,
    scoring: str,
    sizes: Sequence[int] | Sequence[float] = (0.01, 0.03, 0.1, 0.3, 1.0),
    folds: int = 3,
    seed: int = 0,
    n_jobs: int | None = None,
) -> tuple[LearningPoint, ...]:
    """Cross-validate `model` on growing random samples of each fold's training rows.

    `sizes` are row counts, or shares of a fold's training rows. `scoring` is a scikit-learn scorer
    name. Rows are shuffled first, and a classifier's folds are stratified.
    """
    require_paired(rows, labels)
    splitter = model_selection.StratifiedKFold if is_classifier(model) else model_selection.KFold
    counts, train, validation = model_selection.learning_curve(
        model,
        rows,
        labels,
        train_sizes=sizes,
        cv=splitter(folds, shuffle=True, random_state=seed),
        scoring=scoring,
        shuffle=True,
        random_state=seed,
        n_jobs=n_jobs,
        error_score="raise",
    )
    return tuple(
        LearningPoint(int(count), *_mean_and_spread(seen), *_mean_and_spread(unseen))
        for count, seen, unseen in zip(counts, train, validation, strict=True)
    )


def _mean_and_spread(scores: Any) -> tuple[float, float]:
    return float(scores.mean()), float(scores.std(ddof=1))
