"""Shapley values: exactly, by trying every coalition, and for trees by SHAP's shortcut."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.ml._table_arguments import as_numbers, column_names, in_order
from engine.ml.explanation import (
    Explanation,
    Predict,
    outputs,
    row_and_background,
    strongest_first,
)
from engine.ml.importance import Importance

# Each further player doubles the work.
MAX_PLAYERS = 14
BATCH_ROWS = 50_000


@dataclass(frozen=True)
class Joining:
    """One term of a Shapley value: a player joins a coalition that it was not in."""

    coalition: tuple[str, ...]
    before: float
    after: float
    weight: float

    @property
    def gain(self) -> float:
        """What the player adds to this coalition."""
        return self.after - self.before


@dataclass(frozen=True)
class Share:
    """A player's Shapley value, with the terms of its sum."""

    player: str
    terms: tuple[Joining, ...]

    @property
    def value(self) -> float:
        """The weighted sum of the gains."""
        return sum(term.weight * term.gain for term in self.terms)


@dataclass(frozen=True)
class ShapValues:
    """For each row, `base` plus that row of `effects` is the model's raw output."""

    features: tuple[str, ...]
    base: float
    rows: NDArray[np.float64]
    effects: NDArray[np.float64]

    def explain(self, row: int) -> Explanation:
        """The explanation of the row at this position."""
        return Explanation(
            self.base, strongest_first(self.features, self.rows[row], self.effects[row])
        )

    def ranking(self) -> tuple[Importance, ...]:
        """The features by mean absolute effect, largest first."""
        sizes = np.abs(self.effects).mean(axis=0)
        return tuple(
            Importance(self.features[column], float(sizes[column]))
            for column in np.argsort(-sizes, kind="stable")
        )


def shapley_values(
    worth: Callable[[frozenset[str]], float], players: Sequence[str]
) -> tuple[Share, ...]:
    """Share out what all players are worth together, beyond what nobody is worth."""
    count, coalitions = len(players), _coalitions(players)
    worths = {members: float(worth(members)) for members in map(frozenset, coalitions)}

    def joining(player: str, coalition: tuple[str, ...]) -> Joining:
        members = frozenset(coalition)
        # The share of all orders of arrival in which exactly this coalition precedes the player.
        weight = 1 / (count * comb(count - 1, len(coalition)))
        return Joining(coalition, worths[members], worths[members | {player}], weight)

    return tuple(
        Share(player, tuple(joining(player, group) for group in coalitions if player not in group))
        for player in players
    )


def exact_shapley(
    predict: Predict, row: Any, background: Any, *, names: Iterable[str] | None = None
) -> Explanation:
    """Explain any model at one row. Features outside a coalition take each background row's."""
    point, table = row_and_background(row, background)
    features = column_names(background, names)
    coalitions = [frozenset(group) for group in _coalitions(features)]
    known = np.array([[feature in group for feature in features] for group in coalitions])
    # Many coalitions to a call, since most of a small prediction's cost is the call itself.
    step = max(1, BATCH_ROWS // len(table))
    means: list[float] = []
    for start in range(0, len(known), step):
        mixed = np.where(known[start : start + step, None], point, table).reshape(-1, len(point))
        answers = outputs(predict, mixed, like=background)
        means += answers.reshape(-1, len(table)).mean(axis=1).tolist()
    worth = dict(zip(coalitions, means, strict=True))
    effects = [share.value for share in shapley_values(worth.__getitem__, features)]
    return Explanation(worth[frozenset()], strongest_first(features, point, effects))


def tree_shap(
    model: Any, rows: Any, *, names: Iterable[str] | None = None, output: int | None = None
) -> ShapValues:
    """SHAP values of a fitted tree model: in log-odds for a booster, probability for a forest.

    Of two classes the second is explained. With more, `output` is the position of the class.
    """
    import shap  # slow to import, and nothing else here needs it

    # shap reads columns by position, and would credit each with another's effect.
    ordered = in_order(rows, getattr(model, "feature_names_in_", None))
    values = as_numbers(ordered)
    try:
        explainer = shap.TreeExplainer(model, feature_perturbation="tree_path_dependent")
    except ValueError as error:
        raise ValueError(
            f"shap can't read a {type(model).__name__}. Give a tree, a forest or a gradient "
            "booster (of a pipeline, its last step), or use exact_shapley or LIME."
        ) from error
    if values.ndim != 2 or values.shape[1] != getattr(model, "n_features_in_", values.shape[1]):
        raise ValueError(f"The rows have shape {values.shape}. Give the model's own columns.")
    effects = np.atleast_3d(explainer.shap_values(values)).astype(np.float64)
    count = effects.shape[2]
    if output is None and count <= 2:
        output = count - 1
    if output is None or not 0 <= output < count:
        raise ValueError(f"The model has {count} outputs. Choose output from 0 to {count - 1}.")
    base = float(np.ravel(explainer.expected_value)[output])
    if names is not None and ordered is not rows:
        renamed = dict(zip(rows.columns, column_names(rows, names), strict=True))
        names = [renamed[name] for name in ordered.columns]
    return ShapValues(tuple(column_names(ordered, names)), base, values, effects[:, :, output])


def _coalitions(players: Sequence[str]) -> list[tuple[str, ...]]:
    count = len(players)
    if count > MAX_PLAYERS:
        raise ValueError(
            f"Exact Shapley values take at most {MAX_PLAYERS} features, and there are {count}. "
            "Use tree_shap for a tree model, or LIME for any other."
        )
    if len(set(players)) < count:
        raise ValueError("Two players have the same name. Give each its own.")
    return [group for size in range(count + 1) for group in combinations(players, size)]
