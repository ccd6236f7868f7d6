"""LIME: explain one prediction by a linear model fitted to the predictions around it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import rankdata
from sklearn.linear_model import LinearRegression

from engine.ml._table_arguments import column_names
from engine.ml.explanation import (
    Explanation,
    Predict,
    outputs,
    row_and_background,
    strongest_first,
)

# Samples times columns (or pixels): 400 MB as float64.
MAX_CELLS = 50_000_000


@dataclass(frozen=True)
class Neighbourhood:
    """Made-up rows round `row`, what the model says of each, and how much each counts."""

    features: tuple[str, ...]
    row: NDArray[np.float64]
    prediction: float
    typical: NDArray[np.float64]
    samples: NDArray[np.float64]
    outputs: NDArray[np.float64]
    weights: NDArray[np.float64]


@dataclass(frozen=True)
class LocalModel(Explanation):
    """The linear stand-in. An effect is a slope times the row's distance from the column's mean.

    `total` is the stand-in's answer and `prediction` the real model's. `fidelity` is the weighted
    R² of one on the other, and `slopes` are per unit of each column.
    """

    prediction: float
    fidelity: float
    slopes: dict[str, float]


@dataclass(frozen=True)
class ImageExplanation:
    """`effects[k]` is what showing the pixels where `segments == k` adds to the output."""

    image: NDArray[np.float64]
    segments: NDArray[np.intp]
    effects: NDArray[np.float64]
    prediction: float
    fidelity: float


def neighbourhood(
    predict: Predict,
    row: Any,
    background: Any,
    *,
    names: Iterable[str] | None = None,
    samples: int = 5000,
    width: float = 0.2,
    seed: int = 0,
) -> Neighbourhood:
    """Draw each column on its own from `background`, and weight the samples by nearness to `row`.

    Distance is in quantiles, so that a row far out in a long tail still has neighbours. The weight
    falls to 1/e where every column is off by a share `width` of its values.
    """
    point, table = row_and_background(row, background)
    if not (np.isfinite(point).all() and np.isfinite(table).all()):
        raise ValueError("LIME measures distances, which a missing value lacks. Impute it first.")
    _check_size(samples, len(point))
    picks = np.random.default_rng(seed).integers(len(table), size=(samples, len(point)))
    drawn = np.take_along_axis(table, picks, axis=0)
    drawn[0] = point
    quantiles = rankdata(drawn, axis=0) / samples
    weights = _kernel(np.mean((quantiles - quantiles[0]) ** 2, axis=1), width)
    answers = outputs(predict, drawn, like=background)
    features = tuple(column_names(background, names))
    return Neighbourhood(
        features, point, float(answers[0]), table.mean(axis=0), drawn, answers, weights
    )


def local_model(around: Neighbourhood) -> LocalModel:
    """Fit the linear stand-in to a neighbourhood."""
    slopes, intercept, fidelity = _weighted_line(around.samples, around.outputs, around.weights)
    effects = slopes * (around.row - around.typical)
    return LocalModel(
        base=float(intercept + slopes @ around.typical),
        contributions=strongest_first(around.features, around.row, effects),
        prediction=around.prediction,
        fidelity=fidelity,
        slopes=dict(zip(around.features, slopes.tolist(), strict=True)),
    )


def explain_row(predict: Predict, row: Any, background: Any, **options: Any) -> LocalModel:
    """Explain `predict` at one row of numbers. The options are those of `neighbourhood`."""
    return local_model(neighbourhood(predict, row, background, **options))


def square_segments(shape: tuple[int, int], *, side: int) -> NDArray[np.intp]:
    """Number the pixels of an image by the square patch that each lies in."""
    if side < 1:
        raise ValueError(f"side is {side}. Give at least one pixel.")
    down, across = np.indices(shape) // side
    return np.asarray(down * (across.max() + 1) + across)


def explain_image(
    predict: Predict,
    image: ArrayLike,
    segments: ArrayLike,
    *,
    blank: float = 0.0,
    samples: int = 2000,
    width: float = 0.5,
    seed: int = 0,
) -> ImageExplanation:
    """Hide random sets of segments behind `blank`, and fit a line to which were showing.

    `predict` receives a stack of images. The weight falls to 1/e with a share `width` hidden.
    """
    pixels, labels = np.asarray(image, dtype=np.float64), np.asarray(segments)
    if labels.ndim != 2 or labels.shape != pixels.shape[:2]:
        raise ValueError(
            f"The image has shape {pixels.shape} and the segments {labels.shape}. "
            "Give one segment number for each pixel."
        )
    _check_size(samples, pixels.size)
    numbers, patches = np.unique(labels, return_inverse=True)
    showing = np.random.default_rng(seed).random((samples, len(numbers))) < 0.5
    showing[0] = True
    masks = showing[:, patches].reshape(samples, *labels.shape, *[1] * (pixels.ndim - 2))
    answers = outputs(predict, np.where(masks, pixels, blank))
    weights = _kernel((1 - showing.mean(axis=1)) ** 2, width)
    effects, _, fidelity = _weighted_line(showing.astype(np.float64), answers, weights)
    return ImageExplanation(pixels, patches, effects, float(answers[0]), fidelity)


def _check_size(samples: int, columns: int) -> None:
    if not 0 < samples * columns <= MAX_CELLS:
        raise ValueError(
            f"{samples:,} samples of {columns:,} values are outside the limit of 1 to "
            f"{MAX_CELLS:,} cells. Change the samples, or explain something smaller."
        )


def _kernel(squared_distances: NDArray[np.float64], width: float) -> NDArray[np.float64]:
    if not width > 0:
        raise ValueError(f"width is {width}. Give a positive number.")
    return np.exp(-squared_distances / width**2)


def _weighted_line(
    inputs: NDArray[np.float64], answers: NDArray[np.float64], weights: NDArray[np.float64]
) -> tuple[NDArray[np.float64], float, float]:
    # With too few samples that count, any line fits perfectly and explains nothing.
    effective = weights.sum() ** 2 / (weights**2).sum()
    if effective < 2 * (inputs.shape[1] + 1):
        raise ValueError(
            f"Only about {effective:.0f} samples are near enough to count, too few for "
            f"{inputs.shape[1]} slopes. Raise width or samples."
        )
    # Standardised, or the solver would take a column in tiny units for a constant.
    spread = np.where(np.ptp(inputs, axis=0) > 0, inputs.std(axis=0), np.inf)
    scaled = inputs / spread
    line = LinearRegression().fit(scaled, answers, sample_weight=weights)
    fidelity = line.score(scaled, answers, sample_weight=weights) if np.ptp(answers) else 1.0
    return line.coef_ / spread, float(line.intercept_), float(fidelity)
