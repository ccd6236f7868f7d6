"""Made-up rows that are saved with a model's answers to them, and asked again on loading."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from engine.ml.runner._trained_model import Model
from engine.ml.runner.inputs import Inputs, conform

_ROWS = 16

Probes = dict[str, list[Any]]
Answer = list[list[Any]] | None


def make_probes(rows: pd.DataFrame, inputs: Inputs) -> Probes:
    """Make rows from each column's quantiles or commonest values, shuffled apart.

    They span the training data without being rows of it. A column that had gaps gets one.
    """
    rng = np.random.default_rng(0)
    probes = {}
    for name, column in conform(rows, inputs).items():
        if inputs[name] == "text":
            values = np.resize(column.value_counts().index[:_ROWS].to_numpy(), _ROWS).tolist()
        else:
            spread = column.quantile(np.linspace(0.02, 0.98, _ROWS), interpolation="nearest")
            values = (spread.astype(str) if inputs[name] == "date" else spread).tolist()
        if column.isna().any():
            values[_ROWS // 2] = None
        probes[name] = [values[position] for position in rng.permutation(_ROWS)]
    return probes


def answer_probes(model: Model, probes: Probes) -> list[Answer]:
    """Return each feature's values on the probes, and last the model's predictions."""
    rows = conform(pd.DataFrame(probes, dtype=object), model.inputs)
    steps = [*(feature.transform for feature in model.features), model.predict]
    return [_answer(step, rows) for step in steps]


def first_difference(saved: Sequence[Answer], found: Sequence[Answer]) -> int | None:
    """Return the position of the first answer that differs by more than rounding."""
    pairs = enumerate(zip(saved, found, strict=True))
    return next((position for position, (a, b) in pairs if a is not None and not _same(a, b)), None)


def _answer(step: Callable[[pd.DataFrame], pd.DataFrame], rows: pd.DataFrame) -> Answer:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            table = step(rows)
        except Exception:  # a made-up row may be impossible, such as a low above its high
            return None
    finite = table.replace([np.inf, -np.inf], np.nan)  # JSON has neither
    return [*finite.astype(object).where(finite.notna(), None).to_numpy().T.tolist()]


def _same(saved: list[list[Any]], found: Answer) -> bool:
    if found is None or len(saved) != len(found):
        return False
    return all(
        a == b
        if isinstance(a[0], str)
        else np.allclose(np.array(a, float), np.array(b, float), 1e-5, 1e-8, equal_nan=True)
        for a, b in zip(saved, found, strict=True)
    )
