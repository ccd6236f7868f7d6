"""A target column as yes or no for each row."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.ml.labels import rarer_class
from engine.ml.tables._layout import MISSING_MARKS
from engine.ml.tables._name_matching import find_name, listed, spelling_key

FEWEST_OF_A_CLASS = 20


@dataclass(frozen=True)
class Target:
    """The class to find and the rest. `chosen` says how the positive class was picked."""

    name: str
    positive: str
    negative: str
    classes: int
    chosen: Literal["given", "convention", "rarer"]


def read_target(column: pd.Series, positive: str | None) -> tuple[Target, NDArray[np.bool_]]:
    """Return the target, and whether each row is positive. A row with no label is not."""
    name = str(column.name)
    codes, values = pd.factorize(column)
    labels = [as_text(value) for value in values]
    if len(labels) < 2:
        held = f"only {listed(labels)}" if labels else "no values"
        raise ValueError(
            f"The target {name!r} holds {held}, so there is nothing to tell apart. "
            "Name a column with two classes."
        )
    chosen: Literal["given", "convention", "rarer"]
    marks = [label for label in labels if spelling_key(label) in MISSING_MARKS - {"none"}]
    if len(labels) == 3 and len(marks) == 1 and marks[0] != positive:
        raise ValueError(
            f"The target {name!r} holds {listed(labels)}. If {marks[0]!r} means that the outcome "
            f"is unknown, add --missing {marks[0]!r}. If it is a class, rename it in the file."
        )
    if positive is not None:
        wanted, chosen = find_name(_as_label(positive, column), labels, what="class"), "given"
    elif len(labels) > 2:
        raise ValueError(
            f"The target {name!r} has {len(labels):,} classes: {listed(labels)}. Name a column "
            "with two, or set one class against the rest with --positive LABEL."
        )
    elif set(labels) in ({"0", "1"}, {"false", "true"}):
        wanted, chosen = max(labels), "convention"
    else:
        wanted, chosen = str(rarer_class(np.array(labels, object)[codes[codes >= 0]])), "rarer"
    negative = next(label for label in labels if label != wanted) if len(labels) == 2 else "other"
    return Target(name, wanted, negative, len(labels), chosen), codes == labels.index(wanted)


def require_both_classes(target: Target, truth: NDArray[np.bool_]) -> None:
    """Refuse a table in which either class is too rare for a score to mean anything."""
    for label, count in [(target.positive, truth.sum()), (target.negative, (~truth).sum())]:
        if count < FEWEST_OF_A_CLASS:
            raise ValueError(
                f"{target.name!r} is {label!r} in only {count} of {len(truth):,} usable rows, and "
                f"a score needs at least {FEWEST_OF_A_CLASS} of each class. Add more such rows."
            )


def as_text(value: object) -> str:
    """Spell a value as a person would type it: 1 rather than 1.0, and true."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _as_label(typed: str, column: pd.Series) -> str:
    """Spell a number as the column's labels are spelled, so that 1.0 finds 1."""
    number = pd.to_numeric(typed, errors="coerce")
    return as_text(float(number)) if column.dtype.kind in "if" and pd.notna(number) else typed
