"""Two arguments that describe the same rows are paired by position, as in scikit-learn."""

from typing import Any

import numpy as np
import pandas as pd


def require_paired(first: Any, second: Any, names: tuple[str, str] = ("rows", "labels")) -> None:
    """Refuse unequal lengths, and pandas objects that hold the same index in different orders.

    pandas would pair those by index, so either reading could be the one that was meant.
    """
    sizes = [len(each) if isinstance(each, list) else np.shape(each)[0] for each in (first, second)]
    if sizes[0] != sizes[1]:
        raise ValueError(
            f"Got {sizes[0]} {names[0]} but {sizes[1]} {names[1]}. Pass the same rows."
        )
    if not all(isinstance(each, pd.Series | pd.DataFrame) for each in (first, second)):
        return
    one, other = first.index, second.index
    if not one.equals(other) and one.isin(other).all() and other.isin(one).all():
        raise ValueError(
            f"The {names[0]} and the {names[1]} have the same index in different orders. "
            "Match them by index with .loc[other.index], or by position with .to_numpy()."
        )
