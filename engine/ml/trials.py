"""Random and Bayesian search: a few trials of any objective, in place of a whole grid."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import isnan
from numbers import Integral
from typing import Any

import numpy as np
import optuna
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.model_selection import ParameterSampler, cross_val_score
from sklearn.utils.parallel import Parallel, delayed

from engine.ml._row_pairing import require_paired

Objective = Callable[[dict[str, Any]], float]


@dataclass(frozen=True)
class Between:
    """A range to search, ends included: whole numbers if both ends are, by ratio if `log`."""

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        if not self.low < self.high or (self.log and self.low <= 0):
            raise ValueError(f"{self} is no range. Keep low below high, and above 0 with log.")

    @property
    def whole(self) -> bool:
        """Whether only whole numbers are drawn."""
        return isinstance(self.low, Integral) and isinstance(self.high, Integral)

    def rvs(self, random_state: np.random.RandomState) -> float:
        """One random value. scikit-learn's sampler calls this."""
        ends = np.array([self.low, self.high + self.whole])
        drawn = random_state.uniform(*(np.log(ends) if self.log else ends))
        value = float(np.clip(np.exp(drawn) if self.log else drawn, self.low, self.high))
        return int(np.floor(value)) if self.whole else value


Space = Mapping[str, Sequence[Any] | Between]


@dataclass(frozen=True)
class Trials:
    """The parameters tried and their scores, in order. Higher is better."""

    params: tuple[dict[str, Any], ...]
    scores: tuple[float, ...]

    @property
    def best_so_far(self) -> tuple[float, ...]:
        """The highest score after each trial."""
        return tuple(accumulate(self.scores, max))

    @property
    def best_params(self) -> dict[str, Any]:
        """The parameters of the first trial with the highest score."""
        return self.params[int(np.argmax(self.scores))]


@dataclass(frozen=True)
class Progress:
    """The quartiles, over repeated runs of a search, of the best score after each trial."""

    low: tuple[float, ...]
    median: tuple[float, ...]
    high: tuple[float, ...]


def progress(runs: Sequence[Trials]) -> Progress:
    """Summarise runs of equal length. One run of a search that draws at random says little."""
    if len({len(run.scores) for run in runs}) != 1:
        raise ValueError("The runs differ in length, or there are none. Give each the same trials.")
    quartiles = np.quantile([run.best_so_far for run in runs], [0.25, 0.5, 0.75], axis=0)
    return Progress(*(tuple(quartile.tolist()) for quartile in quartiles))


def cross_validated(
    model: Any,
    rows: Any,
    labels: ArrayLike,
    *,
    scoring: str | Callable[..., float],
    cv: Any = 5,
    n_jobs: int | None = None,
) -> Objective:
    """The usual objective: the mean cross-validated score of `model` with the given parameters."""
    require_paired(rows, labels)
    if isinstance(cv, Iterator):  # the first trial would use it up
        cv = list(cv)

    def objective(params: dict[str, Any]) -> float:
        candidate = clone(model).set_params(**clone(params, safe=False))
        scores = cross_val_score(
            candidate, rows, labels, scoring=scoring, cv=cv, n_jobs=n_jobs, error_score="raise"
        )
        return float(scores.mean())

    return objective


def random_search(
    objective: Objective, space: Space, *, trials: int, seed: int = 0, n_jobs: int | None = None
) -> Trials:
    """Try the candidates that `RandomizedSearchCV` would: from lists alone, none twice."""
    _check(space, trials)
    tried = tuple(ParameterSampler(dict(space), trials, random_state=seed))
    scores = Parallel(n_jobs=n_jobs)(delayed(_evaluate)(objective, params) for params in tried)
    return Trials(tried, tuple(scores))


def bayesian_search(
    objective: Objective, space: Space, *, trials: int, seed: int = 0, warm_up: int = 10
) -> Trials:
    """After `warm_up` random trials, let Optuna's TPE choose each from the scores so far.

    A candidate proposed again counts as a trial, but is not evaluated again.
    """
    _check(space, trials)
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=warm_up)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    optuna.logging.set_verbosity(verbosity)

    distributions = {name: _distribution(values) for name, values in space.items()}
    known: dict[tuple[float, ...], float] = {}
    tried, scores = [], []
    for _ in range(trials):
        trial = study.ask(distributions)
        drawn = trial.params
        params = {
            name: drawn[name] if isinstance(values, Between) else values[drawn[name]]
            for name, values in space.items()
        }
        key = tuple(drawn[name] for name in space)
        if key not in known:
            known[key] = _evaluate(objective, params)
        study.tell(trial, known[key])
        tried.append(params)
        scores.append(known[key])
    return Trials(tuple(tried), tuple(scores))


def _distribution(values: Sequence[Any] | Between) -> optuna.distributions.BaseDistribution:
    if not isinstance(values, Between):
        # By position, because Optuna takes only plain values as choices, and no dict or estimator.
        return optuna.distributions.CategoricalDistribution(range(len(values)))
    if values.whole:
        return optuna.distributions.IntDistribution(int(values.low), int(values.high), values.log)
    return optuna.distributions.FloatDistribution(values.low, values.high, values.log)


def _evaluate(objective: Objective, params: dict[str, Any]) -> float:
    score = float(objective(params))
    if isnan(score):
        raise ValueError(f"The score of {params} is NaN. Return a number, or narrow the space.")
    return score


def _check(space: Space, trials: int) -> None:
    if trials < 1:
        raise ValueError(f"trials is {trials}. Ask for at least one.")
    for name, values in space.items():
        listed = isinstance(values, Sequence | np.ndarray) and not isinstance(values, str)
        if not (isinstance(values, Between) or (listed and len(values))):
            raise ValueError(f"{name} is {values!r}. Give a list of its values, or a Between.")
