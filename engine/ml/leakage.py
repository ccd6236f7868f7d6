"""What a chain of preparation steps leaks, and what each step is worth, on one split or many.

Every function takes a scikit-learn `Pipeline` that ends in a model, and leaves it unfitted.
`splits` is a number of folds, a splitter, or a list of `(train, held_out)` row positions;
a number of folds keeps `groups` together. `scoring` and `n_jobs` are scikit-learn's.
"""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from statistics import fmean, median_low
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

from engine.ml._table_arguments import take
from engine.ml.cuts import Floats
from engine.ml.refits import Bench, Split, Spread, Trial, take_apart


@dataclass(frozen=True)
class LeakageRow:
    """Mean scores when the first `leaked` steps, up to `name`, are fitted on all rows."""

    name: str
    leaked: int
    columns: int
    train: float
    held_out: float
    inflation: float
    held_out_spread: Spread
    inflation_spread: Spread


@dataclass(frozen=True)
class Leakage:
    """The honest pipeline, then one more step leaked in each row. Sizes are the first split's."""

    steps: tuple[str, ...]
    rows: tuple[LeakageRow, ...]
    train_rows: int
    held_out_rows: int
    all_rows: int
    splits: int


@dataclass(frozen=True)
class AblationRow:
    """Mean scores without the steps `removed`. If that can't run: NaN, and a `failure`."""

    name: str
    removed: tuple[str, ...]
    steps: int
    columns: int
    train: float
    held_out: float
    change: float
    held_out_spread: Spread
    change_spread: Spread
    failure: str


@dataclass(frozen=True)
class Ablation:
    """The whole chain, then each shortened one."""

    rows: tuple[AblationRow, ...]
    splits: int


@dataclass(frozen=True)
class FoldEstimate:
    """A cross-validated score on each split, and its `error`: how far above the held-out score.

    `distance` is the mean absolute error, and `folds` holds the first split's score on each fold.
    """

    score: Spread
    error: Spread
    distance: float
    folds: tuple[float, ...]


@dataclass(frozen=True)
class FoldPlacement:
    """The chain fitted inside or outside the folds, and how often each is the nearer."""

    inside: FoldEstimate
    outside: FoldEstimate
    held_out: Spread
    inside_nearer: float
    outside_nearer: float
    splits: int


def leakage_table(
    pipeline: Pipeline,
    rows: Any,
    labels: ArrayLike,
    *,
    splits: Any = 5,
    scoring: Any = None,
    groups: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Leakage:
    """Measure how the held-out score inflates as more steps are applied before splitting.

    A leaked step runs `fit_transform` on all rows. The model only ever fits training rows.
    """
    steps, bench = take_apart(pipeline, rows, labels, scoring)
    pairs, chain = bench.splits(splits, rows, groups), list(steps.values())
    trials = Parallel(n_jobs)(
        delayed(bench.run)(chain[leaked:], table, pair)
        for leaked, table in enumerate(_leak_in_turn(chain, rows, bench.labels))
        for pair in pairs
    )
    by_setup = _in_runs(trials, len(pairs))
    table_rows = []
    for leaked, (name, setup) in enumerate(zip(["nothing", *steps], by_setup, strict=True)):
        scores = _scores(setup)
        inflation = Spread.of(_held_out(setup) - _held_out(by_setup[0]))
        table_rows.append(
            LeakageRow(name, leaked, inflation=inflation.mean, inflation_spread=inflation, **scores)
        )
    train_rows, held_out_rows = map(len, pairs[0])
    return Leakage(
        tuple(steps), tuple(table_rows), train_rows, held_out_rows, len(bench.labels), len(pairs)
    )


def ablation_table(
    pipeline: Pipeline,
    rows: Any,
    labels: ArrayLike,
    *,
    without: Sequence[str | Sequence[str]] | None = None,
    splits: Any = 5,
    scoring: Any = None,
    groups: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Ablation:
    """Measure how the held-out score changes when steps are removed from an honest pipeline.

    Each item of `without` names a step or a list of steps; the default is each step in turn.
    """
    steps, bench = take_apart(pipeline, rows, labels, scoring)
    chosen = steps if without is None else [without] if isinstance(without, str) else without
    removals = [(), *((item,) if isinstance(item, str) else tuple(item) for item in chosen)]
    if unknown := [name for removed in removals for name in removed if name not in steps]:
        raise ValueError(f"No step is named {unknown[0]!r}. Choose from: {', '.join(steps)}.")
    pairs = bench.splits(splits, rows, groups)
    chains = [[steps[name] for name in steps if name not in removed] for removed in removals]
    outcomes = Parallel(n_jobs)(
        delayed(_attempt)(bench, chain, rows, pair, may_fail=len(chain) < len(steps))
        for chain in chains
        for pair in pairs
    )
    by_setup = _in_runs([trial for trial, _ in outcomes], len(pairs))
    failures = _in_runs([failure for _, failure in outcomes], len(pairs))
    table_rows = []
    for removed, chain, setup, failed in zip(removals, chains, by_setup, failures, strict=True):
        change = Spread.of(_held_out(setup) - _held_out(by_setup[0]))
        table_rows.append(
            AblationRow(
                name=f"without {' and '.join(removed)}" if removed else "all steps",
                removed=removed,
                steps=len(chain),
                change=change.mean,
                change_spread=change,
                failure=next(filter(None, failed), ""),
                **_scores(setup),
            )
        )
    return Ablation(tuple(table_rows), len(pairs))


def fold_placement(
    pipeline: Pipeline,
    rows: Any,
    labels: ArrayLike,
    *,
    splits: Any = 5,
    folds: Any = 5,
    scoring: Any = None,
    groups: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> FoldPlacement:
    """Cross-validate each split's training rows with the chain outside the folds, then inside.

    Both estimates are set against the honest pipeline's score on that split's held-out rows.
    """
    steps, bench = take_apart(pipeline, rows, labels, scoring)
    results = Parallel(n_jobs)(
        delayed(_both_placements)(bench, list(steps.values()), rows, pair, folds, groups)
        for pair in bench.splits(splits, rows, groups)
    )
    inside_folds, outside_folds, held_out = zip(*results, strict=True)
    inside, outside = _estimate(inside_folds, held_out), _estimate(outside_folds, held_out)
    margin = np.abs(outside.error.values) - np.abs(inside.error.values)
    nearer = Spread.of(margin)
    return FoldPlacement(
        inside, outside, Spread.of(held_out), nearer.above_zero, nearer.below_zero, len(results)
    )


def _leak_in_turn(chain: Sequence[Any], rows: Any, labels: Any) -> Iterator[Any]:
    yield rows
    for step in chain:
        # A step may work in place, while fits that use the earlier table are still waiting.
        rows = clone(step).fit_transform(deepcopy(rows), labels)
        yield rows


def _attempt(
    bench: Bench, chain: Sequence[Any], rows: Any, split: Split, *, may_fail: bool
) -> tuple[Trial, str]:
    try:
        return bench.run(chain, rows, split), ""
    except (ValueError, TypeError, KeyError) as error:
        if not may_fail:
            raise
        return Trial(0, math.nan, math.nan), str(error).strip().partition("\n")[0] or repr(error)


def _both_placements(
    bench: Bench, chain: Sequence[Any], rows: Any, split: Split, folds: Any, groups: Any
) -> tuple[Floats, Floats, float]:
    train = take(rows, split[0])
    inner = replace(bench, labels=take(bench.labels, split[0]))
    pairs = inner.splits(folds, train, None if groups is None else np.asarray(groups)[split[0]])
    *_, prepared = _leak_in_turn(chain, train, inner.labels)
    return (
        _held_out([inner.run(chain, train, pair) for pair in pairs]),
        _held_out([inner.run([], prepared, pair) for pair in pairs]),
        bench.run(chain, rows, split).held_out,
    )


def _estimate(fold_scores: Sequence[Floats], held_out: Sequence[float]) -> FoldEstimate:
    scores = np.array([each.mean() for each in fold_scores])
    error = scores - np.array(held_out)
    first = tuple(fold_scores[0].tolist())
    return FoldEstimate(Spread.of(scores), Spread.of(error), float(np.abs(error).mean()), first)


def _in_runs(items: list[Any], length: int) -> list[list[Any]]:
    return [items[start : start + length] for start in range(0, len(items), length)]


def _held_out(trials: Sequence[Trial]) -> Floats:
    return np.array([trial.held_out for trial in trials])


def _scores(trials: Sequence[Trial]) -> dict[str, Any]:
    held_out = Spread.of(_held_out(trials))
    return {
        "columns": median_low(trial.columns for trial in trials),
        "train": fmean(trial.train for trial in trials),
        "held_out": held_out.mean,
        "held_out_spread": held_out,
    }
