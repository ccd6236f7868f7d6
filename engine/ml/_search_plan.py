"""Which fits a grid over a voting ensemble needs, and which of them vote in each candidate."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import clone
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline

from engine.ml.members import size_parameter

MAX_CANDIDATES = 100_000

Params = dict[str, Any]
Grid = Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]]
# A distinct member: the position of its family in the plan, and its size.
Seat = tuple[int, int | None]


@dataclass(frozen=True)
class Family:
    """Members that differ only in size, behind the same preprocessing (`head` is its position)."""

    name: str
    head: int
    estimator: Any
    sizes: set[int | None] = field(default_factory=set)
    rules: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Ballot:
    """One candidate: who votes, under which rule and with what weights."""

    params: Params
    seats: tuple[Seat, ...]
    rule: str
    weights: tuple[float, ...] | None


class Plan:
    """The distinct preprocessing `heads`, the member `families` and a ballot for each candidate."""

    def __init__(self, model: Any, grid: Grid) -> None:
        self.heads: list[list[tuple[str, Any]]] = []
        self.families: list[Family] = []
        self._head_positions: dict[Hashable, int] = {}
        self._family_positions: dict[Hashable, int] = {}

        self._steps = model.steps if isinstance(model, Pipeline) else [("", model)]
        candidates = ParameterGrid(grid)
        if not 0 < len(candidates) <= MAX_CANDIDATES:
            raise ValueError(
                f"The grid has {len(candidates):,} candidates, and a search takes 1 to "
                f"{MAX_CANDIDATES:,}. Change the grid, or sample it with random_search."
            )
        # Listed first: keys use the values' identities, so the values must all stay alive.
        self.ballots = [self._ballot(params) for params in list(candidates)]

    def _ballot(self, params: Params) -> Ballot:
        name, voter = self._steps[-1]
        voter = params.get(name, voter)
        if type(voter) is not VotingClassifier:
            raise ValueError(
                f"The model ends in {type(voter).__name__}, not VotingClassifier. "
                "Search it with scikit-learn's GridSearchCV."
            )
        own = _under(name, params) if name else params
        head = self._head({k: v for k, v in params.items() if name and k.split("__")[0] != name})
        configured = clone(voter).set_params(**clone(own, safe=False))
        _check(configured)

        seats, weights = [], []
        for position, (member, estimator) in enumerate(configured.estimators):
            if estimator == "drop":
                continue
            parameter = size_parameter(estimator)
            settings = {k: v for k, v in _under(member, own).items() if k != parameter}
            origin = (id(voter), id(own.get("estimators")), id(own.get(member)))
            key = (head, member, origin, _identity(settings))
            family = self._family_positions.setdefault(key, len(self.families))
            if family == len(self.families):
                self.families.append(Family(member, head, estimator))
            size = estimator.get_params()[parameter] if parameter else None
            self.families[family].sizes.add(size)
            self.families[family].rules.add(configured.voting)
            seats.append((family, size))
            if configured.weights is not None:
                weights.append(configured.weights[position])
        return Ballot(params, tuple(seats), configured.voting, tuple(weights) or None)

    def _head(self, params: Params) -> int:
        position = self._head_positions.setdefault(_identity(params), len(self.heads))
        if position == len(self.heads):
            head = clone(Pipeline([*self._steps[:-1], ("vote_", "passthrough")]))
            self.heads.append(head.set_params(**clone(params, safe=False)).steps[:-1])
        return position


def _under(name: str, params: Params) -> Params:
    prefix = f"{name}__"
    return {k.removeprefix(prefix): v for k, v in params.items() if k.startswith(prefix)}


def _identity(params: Params) -> Hashable:
    """Equal for the very same values. Equality won't do: `max_features` 1 is not 1.0."""
    return tuple((name, id(value)) for name, value in params.items())


def _check(voter: VotingClassifier) -> None:
    """The ensemble itself is never fitted, so it never checks its own settings."""
    if voter.voting not in ("hard", "soft"):
        raise ValueError(f'voting is {voter.voting!r}. Use "hard" or "soft".')
    if voter.weights is not None and len(voter.weights) != len(voter.estimators):
        raise ValueError(
            f"There are {len(voter.weights)} weights for {len(voter.estimators)} members. "
            "Give one for each member, dropped ones too."
        )
    if all(estimator == "drop" for _, estimator in voter.estimators):
        raise ValueError("A candidate drops every member. Keep at least one.")
