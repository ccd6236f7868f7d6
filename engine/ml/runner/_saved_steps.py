"""A feature's fitted steps as they are saved. A user's own transformer is reduced to its data."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
from sklearn.base import clone

from engine.ml.runner.features import Feature, FittedFeature, is_homemade

_REBUILD: dict[str, Callable[..., Any]] = {
    "series": pd.Series,
    "index": pd.Index,
    "value": lambda value: value,
}


def pack_step(fitted: Any) -> Any:
    """Of a user's own transformer, only what it learned: its class and settings are code."""
    if fitted is None or not is_homemade(fitted):
        return fitted
    settings = fitted.get_params(deep=False)
    return {name: _plain(value) for name, value in vars(fitted).items() if name not in settings}


def _plain(value: Any) -> tuple[Any, ...]:
    """A key of `_REBUILD` and its arguments, since skops can't hold what `table.mean()` gives."""
    if isinstance(value, pd.Series):
        return "series", value.tolist(), value.index.tolist()
    return ("index", value.tolist()) if isinstance(value, pd.Index) else ("value", value)


def unpack_feature(feature: Feature, packed: Sequence[Any]) -> FittedFeature:
    """Join the saved steps to the catalogue's code."""
    learned = []
    for step, state in zip(feature.steps, packed, strict=True):
        fitted = state
        if isinstance(state, dict):
            fitted = clone(step)
            for name, (kind, *arguments) in state.items():
                vars(fitted)[name] = _REBUILD[kind](*arguments)
        learned.append(fitted)
    return FittedFeature(feature, learned)
