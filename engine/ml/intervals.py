"""How far a score on one test set can be trusted, and whether two models really differ on it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from engine.ml._row_pairing import require_paired
from engine.ml.cuts import Floats
from engine.ml.labels import truth_and_predictions, truth_and_scores
from engine.ml.metrics import Confusion

MEASURES = tuple(
    name for name in dir(Confusion) if isinstance(getattr(Confusion(1, 1, 1, 1), name), float)
)


@dataclass(frozen=True)
class Interval:
    """A measured value between the ends of its confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Compared:
    """A model's score, and its `difference` from the reference model on the same rows."""

    name: str
    score: Interval
    difference: Interval

    @property
    def differs(self) -> bool:
        """Whether the interval of the difference leaves out zero."""
        return self.difference.low > 0 or self.difference.high < 0


@dataclass(frozen=True)
class Comparison:
    """Models in the order given, each set against the one named `reference`."""

    measure: str
    level: float
    reference: str
    rows: tuple[Compared, ...]


def interval(
    counts: Confusion, measure: str, *, level: float = 0.95, resamples: int = 2000, seed: int = 0
) -> Interval:
    """Bootstrap one of `MEASURES`, such as "f1". Only the four counts matter, so size is free."""
    _check(measure, level, resamples)
    if not counts.rows:
        raise ValueError("The confusion matrix is empty. Count some rows first.")
    drawn = _resample(np.ravel(counts.matrix), resamples, seed)
    return _percentiles(getattr(counts, measure), _measure_each(drawn, measure), level)


def compare(
    labels: ArrayLike,
    predictions: Mapping[str, ArrayLike],
    *,
    measure: str = "f1",
    reference: str | None = None,
    positive: Hashable | None = None,
    level: float = 0.95,
    resamples: int = 2000,
    seed: int = 0,
) -> Comparison:
    """Compare models' predicted classes by a paired bootstrap, by default against the best.

    Rows with the same truth and predictions are interchangeable, so their counts are resampled.
    """
    _check(measure, level, resamples)
    _require_models(predictions, reference)
    outcomes = {}
    for name, predicted in predictions.items():
        truth, flagged = truth_and_predictions(labels, predicted, positive=positive)
        outcomes[name] = 2 * truth.astype(np.int8) + flagged
    patterns = pd.DataFrame(outcomes).value_counts().sort_index()
    observed = patterns.to_numpy()
    drawn = np.vstack([observed, _resample(observed, resamples, seed)]).astype(float)
    scores = {
        name: _measure_each(drawn @ np.eye(4)[patterns.index.get_level_values(name)], measure)
        for name in predictions
    }
    merit = -1 if measure.startswith("false_") else 1
    if reference is None:
        reference = _highest({name: merit * each[0] for name, each in scores.items()})

    def summarise(each: Floats) -> Interval:
        return _percentiles(each[0], each[1:], level)

    rows = tuple(
        Compared(name, summarise(each), summarise(each - scores[reference]))
        for name, each in scores.items()
    )
    return Comparison(measure, level, reference, rows)


def compare_auc(
    labels: ArrayLike,
    scores: Mapping[str, ArrayLike],
    *,
    reference: str | None = None,
    positive: Hashable | None = None,
    groups: ArrayLike | None = None,
    level: float = 0.95,
) -> Comparison:
    """Compare models' AUCs by DeLong's method, by default against the best. One model will do.

    Where rows are related, such as one customer's, `groups` names each row's group, and the
    groups take the place of rows as the independent draws.
    """
    _check_level(level)
    _require_models(scores, reference)
    wins = {}
    for name, values in scores.items():
        truth, checked = truth_and_scores(labels, values, positive=positive)
        wins[name] = _pairs_won(truth, checked)
    if reference is None:
        reference = _highest({name: won[truth].mean() for name, won in wins.items()})
    group = None if groups is None else _number_groups(groups, labels)
    width = NormalDist().inv_cdf((1 + level) / 2)

    def summarise(won: Floats, floor: float) -> Interval:
        value = float(won[truth].mean())
        reach = width * _auc_variance(won, truth, group) ** 0.5
        return Interval(value, max(floor, value - reach), min(1.0, value + reach))

    rows = tuple(
        Compared(name, summarise(won, floor=0.0), summarise(won - wins[reference], floor=-1.0))
        for name, won in wins.items()
    )
    return Comparison("auc", level, reference, rows)


def _pairs_won(truth: NDArray[np.bool_], scores: Floats) -> Floats:
    """For each row, the share of its pairs with the other class that are ranked rightly."""
    if min(np.count_nonzero(truth), np.count_nonzero(~truth)) < 2:
        raise ValueError("A class has only one row. An interval needs at least two of each.")
    distinct, place = np.unique(scores, return_inverse=True)

    def share_below(places: NDArray[np.intp]) -> Floats:
        tied = np.bincount(places, minlength=len(distinct))
        return np.asarray((np.cumsum(tied) - tied / 2) / len(places))

    return np.where(truth, share_below(place[~truth])[place], 1 - share_below(place[truth])[place])


def _auc_variance(won: Floats, truth: NDArray[np.bool_], group: NDArray[np.intp] | None) -> float:
    if group is None:
        return float(sum(side.var(ddof=1) / len(side) for side in (won[truth], won[~truth])))
    class_size = np.where(truth, np.count_nonzero(truth), np.count_nonzero(~truth))
    pulls = np.bincount(group, (won - won[truth].mean()) / class_size)
    return float(len(pulls) * pulls.var(ddof=1))


def _number_groups(groups: ArrayLike, labels: ArrayLike) -> NDArray[np.intp]:
    group, names = pd.factorize(np.asarray(groups))
    require_paired(labels, groups, ("labels", "groups"))
    if (group < 0).any():
        raise ValueError("Some rows have no group. Pass one group for each label.")
    if len(names) < 2:
        raise ValueError("All rows are in one group. An interval needs several groups.")
    return np.asarray(group)


def _resample(counts: NDArray[np.int64], resamples: int, seed: int) -> NDArray[np.int64]:
    total = int(counts.sum())
    return np.random.default_rng(seed).multinomial(total, counts / total, size=resamples)


def _measure_each(counts: ArrayLike, measure: str) -> Floats:
    matrices = np.asarray(counts, dtype=np.int64).tolist()
    return np.array([getattr(Confusion(*matrix), measure) for matrix in matrices])


def _percentiles(value: float, resampled: Floats, level: float) -> Interval:
    defined = resampled[~np.isnan(resampled)]
    if not len(defined):
        return Interval(float(value), np.nan, np.nan)
    low, high = np.quantile(defined, [(1 - level) / 2, (1 + level) / 2])
    return Interval(float(value), float(low), float(high))


def _highest(values: Mapping[str, float]) -> str:
    return max(values, key=lambda name: float(np.nan_to_num(values[name], nan=-np.inf)))


def _require_models(models: Mapping[str, ArrayLike], reference: str | None) -> None:
    if not isinstance(models, Mapping):
        raise ValueError(f"Got {type(models).__name__}. Pass the models as {{name: values}}.")
    if not models:
        raise ValueError("There are no models to compare. Pass at least one.")
    if reference is not None and reference not in models:
        raise ValueError(
            f"No model is named {reference!r}. Choose from: {', '.join(map(str, models))}."
        )


def _check(measure: str, level: float, resamples: int) -> None:
    _check_level(level)
    if measure not in MEASURES:
        raise ValueError(f"No measure is named {measure!r}. Choose from: {', '.join(MEASURES)}.")
    if resamples < 2:
        raise ValueError(f"{resamples} resamples give no interval. Ask for a thousand or more.")


def _check_level(level: float) -> None:
    if not 0 < level < 1:
        raise ValueError(f"The level {level} is not between 0 and 1. Pass 0.95 for 95%.")
