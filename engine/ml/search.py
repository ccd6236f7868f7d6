"""Grid search for a voting ensemble that fits each distinct member once per fold.

Members of a vote never see each other, so their held-out predictions can be stored and recombined.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer
from sklearn.model_selection import check_cv
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel, delayed

from engine.ml._row_pairing import require_paired
from engine.ml._search_plan import Ballot, Grid, Params, Plan, Seat
from engine.ml._table_arguments import take
from engine.ml.members import Votes, fit_family, prepare


@dataclass(frozen=True)
class Candidate:
    """One combination of parameters, and its score on each fold."""

    params: Params
    scores: tuple[float, ...]

    @property
    def mean(self) -> float:
        """The mean score over folds."""
        return fmean(self.scores)

    @property
    def spread(self) -> float:
        """The standard deviation over folds."""
        return pstdev(self.scores)


@dataclass(frozen=True)
class SearchResult:
    """Every candidate, in `GridSearchCV`'s order."""

    candidates: tuple[Candidate, ...]

    @property
    def best(self) -> Candidate:
        """The highest mean score, and the first of those that tie."""
        return self.candidates[int(np.nanargmax([each.mean for each in self.candidates]))]


@dataclass(frozen=True)
class FoldVotes:
    """What some members said about the rows of one of `folds`, whose true labels are `truth`."""

    fold: int
    folds: int
    classes: NDArray[Any]
    truth: NDArray[Any]
    votes: Mapping[Seat, Votes]


class VotingSearch:
    """A grid over a `VotingClassifier`, or over a `Pipeline` that ends in one.

    `grid`, `scoring` and `cv` mean what they do to `GridSearchCV`. `run` does the whole search.
    To divide it, call `collect` for each fold or member, anywhere, and hand the parts to `score`.
    """

    def __init__(
        self, model: Any, grid: Grid, *, scoring: str | Callable[..., float], cv: Any = 5
    ) -> None:
        self._plan = Plan(model, grid)
        self._scorer = get_scorer(scoring)
        self._cv = list(cv) if isinstance(cv, Iterator) else cv

    @property
    def distinct_members(self) -> int:
        """How many different members the candidates are made of."""
        return sum(len(family.sizes) for family in self._plan.families)

    @property
    def families(self) -> int:
        """The fits per fold, if every solver converges within its smallest `max_iter`."""
        return len(self._plan.families)

    def run(self, rows: Any, labels: ArrayLike, *, n_jobs: int | None = None) -> SearchResult:
        """Cross-validate every candidate."""
        return self.score(self._collect(rows, labels, None, None, n_jobs))

    def collect(
        self,
        rows: Any,
        labels: ArrayLike,
        *,
        fold: int,
        members: Collection[str] | None = None,
        n_jobs: int | None = None,
    ) -> FoldVotes:
        """Fit the named members, or all, without `fold`, and store their votes on it."""
        known = sorted({family.name for family in self._plan.families})
        if unknown := set(members or ()).difference(known):
            raise ValueError(f"No member is named {sorted(unknown)}. Choose from {known}.")
        return self._collect(rows, labels, fold, members, n_jobs)[0]

    def score(self, parts: Iterable[FoldVotes]) -> SearchResult:
        """Score every candidate from stored votes, which must cover each member on each fold."""
        by_fold: dict[int, list[FoldVotes]] = {}
        folds = 1
        for part in parts:
            by_fold.setdefault(part.fold, []).append(part)
            folds = max(folds, part.folds)
        columns = [self._score_fold(fold, by_fold.get(fold, [])) for fold in range(folds)]
        scored = zip(self._plan.ballots, zip(*columns, strict=True), strict=True)
        return SearchResult(tuple(Candidate(ballot.params, scores) for ballot, scores in scored))

    def _collect(
        self,
        rows: Any,
        labels: ArrayLike,
        only_fold: int | None,
        members: Collection[str] | None,
        n_jobs: int | None,
    ) -> list[FoldVotes]:
        require_paired(rows, labels)
        truth = np.asarray(labels)
        check_classification_targets(truth)
        folds, splits = self._splits(rows, truth, only_fold)
        # As in VotingClassifier, members see the classes of their training rows as 0, 1, …
        coded = {f: np.unique(truth[t], return_inverse=True) for f, (t, _) in splits.items()}
        votes: dict[int, dict[Seat, Votes]] = {fold: {} for fold in splits}
        parallel = Parallel(n_jobs=n_jobs)

        for head, steps in enumerate(self._plan.heads):
            prepared = parallel(
                delayed(prepare)(steps, take(rows, train), truth[train], take(rows, held_out))
                for train, held_out in splits.values()
            )
            jobs = {
                (fold, position): delayed(fit_family)(
                    family.estimator, family.sizes, family.rules, train, coded[fold][1], held_out
                )
                for fold, (train, held_out) in zip(splits, prepared, strict=True)
                for position, family in enumerate(self._plan.families)
                if family.head == head and (members is None or family.name in members)
            }
            for (fold, position), by_size in zip(jobs, parallel(jobs.values()), strict=True):
                votes[fold].update({(position, size): each for size, each in by_size.items()})
        return [
            FoldVotes(fold, folds, coded[fold][0], truth[held_out], votes[fold])
            for fold, (_, held_out) in splits.items()
        ]

    def _splits(
        self, rows: Any, truth: NDArray[Any], only_fold: int | None
    ) -> tuple[int, dict[int, tuple[NDArray[np.intp], NDArray[np.intp]]]]:
        """How many folds there are, and the training and held-out positions of those asked for."""
        splitter = check_cv(self._cv, truth, classifier=True)
        splits = dict(enumerate(splitter.split(rows, truth)))
        if only_fold is None:
            return len(splits), splits
        if only_fold not in splits:
            raise ValueError(f"There is no fold {only_fold}. Choose 0 to {len(splits) - 1}.")
        again, _ = list(splitter.split(rows, truth))[only_fold]
        if not np.array_equal(again, splits[only_fold][0]):
            raise ValueError(
                "cv deals different folds each time, so parts would not fit together. "
                "Give it a whole number as random_state."
            )
        return len(splits), {only_fold: splits[only_fold]}

    def _score_fold(self, fold: int, parts: Sequence[FoldVotes]) -> list[float]:
        votes = {seat: each for part in parts for seat, each in part.votes.items()}
        needed = {seat for ballot in self._plan.ballots for seat in ballot.seats}
        if missing := {self._plan.families[family].name for family, _ in needed - votes.keys()}:
            raise ValueError(
                f"Fold {fold} has no votes from {sorted(missing)}. Collect them, then score."
            )
        if not all(np.array_equal(part.truth, parts[0].truth) for part in parts):
            raise ValueError(f"The parts of fold {fold} differ in their rows. Give all the same.")
        known: dict[Hashable, float] = {}
        scores = []
        for ballot in self._plan.ballots:
            cast = [votes[seat] for seat in ballot.seats]
            key = (ballot.rule, ballot.weights, *map(id, cast))
            if key not in known:
                count = _Count(ballot, parts[0].classes)
                known[key] = float(self._scorer(count, cast, parts[0].truth))
            scores.append(known[key])
        return scores


class _Count(ClassifierMixin, BaseEstimator):
    """Stands in for a fitted ensemble before any scorer: its input is the members' stored votes."""

    def __init__(self, ballot: Ballot, classes: NDArray[Any]) -> None:
        self.ballot = ballot
        self.classes = self.classes_ = classes

    def predict_proba(self, cast: Sequence[Votes]) -> Any:
        if self.ballot.rule == "hard":
            raise ValueError("A hard vote has no probabilities. Score labels, or vote soft.")
        return np.average(np.asarray([v.soft for v in cast]), axis=0, weights=self.ballot.weights)

    def predict(self, cast: Sequence[Votes]) -> Any:
        if self.ballot.rule == "soft":
            return self.classes[self.predict_proba(cast).argmax(axis=1)]
        choices = np.arange(len(self.classes))[:, None]
        weights = self.ballot.weights or [1] * len(cast)
        tally = sum(w * (choices == v.hard) for w, v in zip(weights, cast, strict=True))
        return self.classes[np.argmax(tally, axis=0)]
