"""Features declared once, by name, and shared through a catalogue."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import FunctionTransformer

from engine.ml._table_arguments import is_number

MAX_CELLS = 250_000_000
_TRIAL_ROWS = 50
_TRIAL_COLUMNS = 10


@dataclass(frozen=True)
class Feature:
    """Some input columns, and the steps that turn them into numbers for a model.

    A step is a scikit-learn transformer, or a function from a DataFrame to a DataFrame or Series
    that treats each row on its own. With no steps, the columns pass through.
    """

    name: str
    columns: Sequence[str]
    steps: Sequence[Any] = ()
    description: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.columns, str) or not self.columns:
            raise ValueError(f"{self.name!r} needs a list of columns, as in ['Rainfall'].")
        if not isinstance(self.steps, list | tuple) or not all(map(_is_step, self.steps)):
            raise ValueError(
                f"{self.name!r} needs a list of functions and scikit-learn transformers, "
                "as in [np.log1p, StandardScaler()]."
            )


class Catalogue(Mapping[str, Feature]):
    """A team's features, by name. Models choose from it, and saved models refer to it."""

    def __init__(self, *features: Feature) -> None:
        self._features: dict[str, Feature] = {}
        for feature in features:
            if self._features.setdefault(feature.name, feature) is not feature:
                raise ValueError(f"Two features are named {feature.name!r}. Rename one of them.")

    def __getitem__(self, name: str) -> Feature:
        return self._features[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._features)

    def __len__(self) -> int:
        return len(self._features)

    def choose(self, names: Sequence[str]) -> list[Feature]:
        """Return the named features, in that order."""
        if absent := [name for name in names if name not in self]:
            raise ValueError(
                f"The catalogue has no feature {absent[0]!r}. "
                f"Add it, or choose from {sorted(self)}."
            )
        return [self[name] for name in names]


@dataclass(frozen=True)
class FittedFeature:
    """A feature with what it learned: a fitted transformer per step, or None for a function."""

    feature: Feature
    learned: Sequence[Any]

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Apply the steps, learning nothing."""
        table = rows[list(self.feature.columns)]
        for step, fitted in zip(self.feature.steps, self.learned, strict=True):
            apply = getattr(step, "transform", step) if fitted is None else fitted.transform
            table = _as_table(apply(table), table, fitted, self.feature.name)
        return _numeric(table, self.feature.name)


def learns(step: Any) -> bool:
    """Whether a step has state to save. The others are code, which stays in the catalogue."""
    return hasattr(step, "fit") and not isinstance(step, FunctionTransformer)


def is_homemade(step: Any) -> bool:
    """Whether a step's class is the user's own, which only the catalogue can supply."""
    return not type(step).__module__.startswith(("sklearn.", "engine.ml."))


def _is_step(step: Any) -> bool:
    if isinstance(step, type):
        return False
    return hasattr(step, "get_params") if hasattr(step, "fit") else callable(step)


def fit_feature(
    feature: Feature, rows: pd.DataFrame, targets: NDArray[Any]
) -> tuple[FittedFeature, pd.DataFrame]:
    """Fit copies of the steps, and return them with the feature's values on these rows."""
    table = rows[list(feature.columns)]
    learned = [clone(step) if learns(step) else None for step in feature.steps]
    for step, fitted in zip(feature.steps, learned, strict=True):
        if fitted is None:
            output = getattr(step, "transform", step)(table)
        else:  # not fit then transform: a target encoder keeps a row's own label out of its code
            output = fitted.fit_transform(table, targets)
        table = _as_table(output, table, fitted, feature.name)
    fitted_feature = FittedFeature(feature, learned)
    values = _numeric(table, feature.name)
    if any(not learns(step) or is_homemade(step) for step in feature.steps):
        _require_rows_independent(fitted_feature, rows[list(feature.columns)])
    return fitted_feature, values


def _require_rows_independent(fitted: FittedFeature, rows: pd.DataFrame) -> None:
    telling = _telling_rows(rows)
    rows = rows.iloc[[*telling, *range(min(len(rows), _TRIAL_ROWS))]].reset_index(drop=True)
    together = fitted.transform(rows).to_numpy()
    for position in range(len(telling)):
        alone = fitted.transform(rows.iloc[[position]]).to_numpy()[0]
        if alone.shape != together[position].shape or not np.allclose(
            alone, together[position], equal_nan=True
        ):
            raise ValueError(
                f"Feature {fitted.feature.name!r} gives a row other values alone than in a batch, "
                "so production would differ from training. Learn means, ranks and categories "
                "with a transformer, and compute rolling values in the source."
            )


def _telling_rows(rows: pd.DataFrame) -> list[int]:
    """A few ordinary rows, and those that filling gaps or clipping by the batch would change."""
    found = {0, len(rows) // 2, len(rows) - 1}
    for _, column in rows.iloc[:, :_TRIAL_COLUMNS].items():
        found.add(int(column.isna().argmax()))
        if is_number(column.dtype):
            found |= {int(column.argmin()), int(column.argmax())}
    return sorted(found)


def _as_table(output: Any, given: pd.DataFrame, fitted: Any, name: str) -> pd.DataFrame:
    shape = np.shape(output)
    if shape[:1] != (len(given),):
        raise ValueError(f"A step of {name!r} changed the number of rows. Return one for each.")
    if isinstance(output, pd.DataFrame):
        return output
    if sparse.issparse(output):
        if shape[0] * shape[1] > MAX_CELLS:
            raise ValueError(
                f"Feature {name!r} makes more than {MAX_CELLS:,} cells, which is the limit. "
                "Use fewer rows, or give the encoder max_categories."
            )
        output = output.toarray()  # XGBoost would read a sparse zero as missing
    values = np.asarray(output).reshape(len(given), -1)
    try:
        names = list(fitted.get_feature_names_out())
    except AttributeError:  # a pipeline has the method even when one of its steps lacks it
        width = values.shape[1]
        names = [name] if width == 1 else [f"{name}_{number}" for number in range(width)]
    return pd.DataFrame(values, index=given.index, columns=names, dtype=values.dtype, copy=False)


def _numeric(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if not all(map(is_number, table.dtypes)):
        raise ValueError(
            f"Feature {name!r} does not end in numbers. Add an encoder, such as OneHotEncoder."
        )
    numbers = table.astype(np.float64)
    return numbers.set_axis([name], axis=1) if numbers.shape[1] == 1 else numbers
