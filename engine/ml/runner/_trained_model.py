"""A trained model: the one path from raw rows to predictions, in training and in production."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline

from engine.ml.labels import positive_class
from engine.ml.runner.evaluators import Task
from engine.ml.runner.features import Feature, FittedFeature, fit_feature
from engine.ml.runner.inputs import Inputs, conform, find_inputs

_CHUNK_ROWS = 50_000


@dataclass(frozen=True)
class Model:
    """Fitted features and estimator. `classes` is empty for regression."""

    target: str
    inputs: Inputs
    features: Sequence[FittedFeature]
    estimator: Any
    classes: Sequence[Hashable]
    positive: Hashable | None

    @property
    def task(self) -> Task:
        """What kind of thing the model predicts."""
        if not self.classes:
            return "regression"
        return "two classes" if len(self.classes) == 2 else "many classes"

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the numbers that the estimator sees, under their names."""
        conformed = conform(rows, self.inputs)
        parts = [feature.transform(conformed) for feature in self.features]
        names = [name for part in parts for name in part.columns]
        return pd.DataFrame(_matrix(parts), index=rows.index, columns=names, copy=False)

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return a `prediction` for each row, and for two classes the positive one's `score`."""
        if not len(rows):
            names = ["prediction", "score"] if self._score_method else ["prediction"]
            return pd.DataFrame(index=rows.index, columns=names, dtype=np.float64)
        starts = range(0, len(rows), _CHUNK_ROWS)
        return pd.concat(self._predict(rows.iloc[at : at + _CHUNK_ROWS]) for at in starts)

    @property
    def _score_method(self) -> str | None:
        methods = ("predict_proba", "decision_function") if self.task == "two classes" else ()
        return next((name for name in methods if hasattr(self.estimator, name)), None)

    def _predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        matrix = self.transform(rows).to_numpy()
        predicted = np.ravel(self.estimator.predict(matrix))
        if self.classes:
            predicted = np.array(self.classes)[np.searchsorted(self.estimator.classes_, predicted)]
        answers = {"prediction": predicted}
        if method := self._score_method:
            scores = np.asarray(getattr(self.estimator, method)(matrix), dtype=np.float64)
            both = scores.T if scores.ndim == 2 else (-scores, scores)
            answers["score"] = both[self.classes.index(self.positive)]
        return pd.DataFrame(answers, index=rows.index)


def fit_model(
    rows: pd.DataFrame,
    target: str,
    features: Sequence[Feature],
    estimator: Any,
    positive: Hashable | None,
) -> Model:
    """Fit copies of the features and of the estimator on these rows alone."""
    inputs = find_inputs(rows, (name for feature in features for name in feature.columns))
    if target in inputs:
        raise ValueError(f"A feature reads the target, {target!r}. Leave that feature out.")
    classes: list[Hashable] = []
    targets = true_values(rows, target, classify=is_classifier(estimator))
    if is_classifier(estimator):
        found, codes = np.unique(targets, return_inverse=True)
        classes = found.tolist()
        if len(classes) < 2 or (found.dtype.kind == "f" and (found % 1).any()):
            raise ValueError(
                f"{target!r} holds one class only, or fractions. "
                "Train on two classes or more, or choose a regressor."
            )
        if _is_xgboost(estimator):  # others keep the labels, which class_weight may name
            targets = codes
    if len(classes) == 2:
        positive = classes[classes.index(positive_class(found, positive=positive))]
    elif positive is not None:
        raise ValueError("positive= applies to two classes only. Leave it out.")
    conformed = conform(rows, inputs)
    fitted, parts = zip(*(fit_feature(each, conformed, targets) for each in features), strict=True)
    trained = clone(estimator).fit(_matrix(parts), targets)
    return Model(target, inputs, fitted, trained, classes, positive)


def true_values(rows: pd.DataFrame, target: str, *, classify: bool) -> NDArray[Any]:
    """Return the target column: numbers for regression, and numbers or text for classes."""
    column = rows[target]
    if classify and column.dtype.kind in "biu":
        return np.asarray(column.to_numpy())
    kinds: Inputs = find_inputs(rows, [target]) if classify else {target: "number"}
    values = conform(rows, kinds)[target].to_numpy()
    return np.asarray(values.astype(str) if values.dtype == object else values)


def _is_xgboost(estimator: Any) -> bool:
    """XGBoost alone insists on classes numbered from zero."""
    last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    return any(kind.__module__.startswith("xgboost.") for kind in type(last).__mro__)


def _matrix(parts: Sequence[pd.DataFrame]) -> NDArray[np.float64]:
    return np.hstack([part.to_numpy() for part in parts])
