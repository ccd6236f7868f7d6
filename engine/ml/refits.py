"""Fitting a chain of steps and a model on many splits of one table, through joblib."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv
from sklearn.pipeline import Pipeline

from engine.ml._row_pairing import require_paired
from engine.ml._table_arguments import take

Positions = NDArray[np.intp]
Split = tuple[Positions, Positions]


@dataclass(frozen=True)
class Spread:
    """One measurement on each split. `sd` is NaN when there is a single split."""

    values: tuple[float, ...]
    mean: float
    sd: float
    above_zero: float
    below_zero: float

    @classmethod
    def of(cls, values: ArrayLike) -> "Spread":
        """Summarise the values; `above_zero` and `below_zero` are shares of them."""
        each = np.asarray(values, dtype=float)
        return cls(
            values=tuple(each.tolist()),
            mean=float(each.mean()),
            sd=float(each.std(ddof=1)) if len(each) > 1 else math.nan,
            above_zero=float((each > 0).mean()),
            below_zero=float((each < 0).mean()),
        )


@dataclass(frozen=True)
class Trial:
    """One fit: the columns that reached the model, and its score on each side of the split."""

    columns: int
    train: float
    held_out: float


@dataclass(frozen=True)
class Bench:
    """What stays the same while the steps vary: the model, its scorer and the labels."""

    model: Any
    scorer: Any
    labels: Any

    def run(self, steps: Sequence[Any], rows: Any, split: Split) -> Trial:
        """Fit fresh copies of the steps and the model on the training rows, and score them."""
        train, held_out = (take(rows, part) for part in split)
        train_labels, held_out_labels = (take(self.labels, part) for part in split)
        for step in map(clone, steps):
            train = step.fit_transform(train, train_labels)
            held_out = step.transform(held_out)
        model = clone(self.model).fit(train, train_labels)
        return Trial(
            columns=np.shape(train)[1],
            train=float(self.scorer(model, train, train_labels)),
            held_out=float(self.scorer(model, held_out, held_out_labels)),
        )

    def splits(self, splits: Any, rows: Any, groups: ArrayLike | None = None) -> list[Split]:
        """Read a number of folds, a scikit-learn splitter, or pairs of row positions."""
        if isinstance(splits, list | tuple) and any(len(pair) != 2 for pair in splits):
            raise ValueError("Splits come in pairs. Pass one split as [(train, held_out)].")
        if groups is not None:
            require_paired(rows, groups, ("rows", "groups"))
            if isinstance(splits, int):  # scikit-learn's own folds would ignore the groups
                splits = (StratifiedGroupKFold if is_classifier(self.model) else GroupKFold)(splits)
        splitter = check_cv(splits, self.labels, classifier=is_classifier(self.model))
        positions = np.arange(len(self.labels))
        try:
            pairs = [
                (positions[np.asarray(train)], positions[np.asarray(held_out)])
                for train, held_out in splitter.split(rows, self.labels, groups)
            ]
        except IndexError as error:
            raise ValueError(
                f"A split names no rows, or rows that aren't there ({error}). "
                "Pass a list of (train, held_out) pairs of row positions."
            ) from error
        if not pairs or not all(np.size(part) and np.ndim(part) for pair in pairs for part in pair):
            raise ValueError("A split is empty. Pass a list of (train, held_out) row positions.")
        if any(np.isin(held_out, train).any() for train, held_out in pairs):
            raise ValueError("A split holds out rows that it also trains on. Keep them apart.")
        return pairs


def take_apart(
    pipeline: Pipeline, rows: Any, labels: ArrayLike, scoring: Any
) -> tuple[dict[str, Any], Bench]:
    """Return a pipeline's steps by name, and a bench for its model."""
    if not isinstance(pipeline, Pipeline) or not hasattr(pipeline.steps[-1][1], "predict"):
        raise ValueError("Expected a scikit-learn Pipeline. Pass named steps, then the model.")
    *steps, (_, model) = pipeline.steps
    if len(dict(steps)) < len(steps):
        raise ValueError("Two steps share a name. Rename one of them.")
    if isinstance(scoring, list | tuple | set | dict):
        raise ValueError("Got several scorers. Pass one, and call again for the next.")
    require_paired(rows, labels)
    active = {name: step for name, step in steps if step not in (None, "passthrough")}
    return active, Bench(model, check_scoring(model, scoring), np.asarray(labels))
