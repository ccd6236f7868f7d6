"""Exact nearest neighbours, found quickly when some columns hold a category."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from engine.ml._table_arguments import in_order

MAX_GROUPS = 1000
DISTANCES_AT_ONCE = 2_000_000

Floats = NDArray[np.float64]
Positions = NDArray[np.intp]


def nearest_rows(
    rows: ArrayLike, queries: ArrayLike, *, k: int, group_columns: Sequence[int]
) -> Positions:
    """Return the positions of the `k` rows nearest to each query, nearest first.

    The distance is Euclidean over all columns. `group_columns` only saves work: rows that agree
    in them form a group, and a query skips each group that is too far off in those columns alone.
    Choose columns with few combinations and long steps, such as a scaled one-hot block.
    """
    queries = in_order(queries, getattr(rows, "columns", None))
    known, asked = check_array(rows, dtype=np.float64), check_array(queries, dtype=np.float64)
    if known.shape[1] != asked.shape[1]:
        raise ValueError(
            f"The rows have {known.shape[1]} columns and the queries {asked.shape[1]}. "
            "Prepare both in the same way."
        )
    if not 1 <= k <= len(known):
        raise ValueError(f"k is {k}. Choose from 1 to the number of rows, {len(known)}.")
    columns = range(known.shape[1])
    if not set(group_columns) <= set(columns):
        raise ValueError(f"group_columns names no column. Give positions from 0 to {columns[-1]}.")
    grouping = np.isin(columns, group_columns)

    keys, members = _groups(known, grouping)
    # Distances come from dot products, which lose digits far from the origin.
    centre = known.mean(axis=0)[~grouping]
    blocks = [known[positions][:, ~grouping] - centre for positions in members]
    nearest = np.empty((len(asked), k), dtype=np.intp)
    for key, positions in zip(*_groups(asked, grouping), strict=True):
        floors = ((keys - key) ** 2).sum(axis=1)
        points = asked[positions][:, ~grouping] - centre
        nearest[positions] = _search(points, blocks, members, floors, k)
    return nearest


def _groups(rows: Floats, grouping: NDArray[np.bool_]) -> tuple[Floats, list[Positions]]:
    """Each combination of the grouping columns, and the positions of the rows that have it."""
    keys = np.ascontiguousarray(rows[:, grouping])
    members: dict[bytes, list[int]] = {}
    for position, key in enumerate(keys):
        members.setdefault(key.tobytes(), []).append(position)
        if len(members) > MAX_GROUPS:
            raise ValueError(
                f"group_columns take more than {MAX_GROUPS:,} combinations of values. "
                "Name fewer columns, and only ones that hold a category."
            )
    groups = [np.array(positions) for positions in members.values()]
    return keys[[positions[0] for positions in groups]], groups


def _search(
    points: Floats, blocks: list[Floats], members: list[Positions], floors: Floats, k: int
) -> Positions:
    """Visit groups from the lowest floor up, until no point can find a nearer row."""
    distances = np.full((len(points), k), np.inf)
    nearest = np.zeros((len(points), k), dtype=np.intp)
    for group in np.argsort(floors, kind="stable"):
        searching = np.flatnonzero(distances[:, -1] > floors[group])
        if not len(searching):
            break
        block = blocks[group]
        at_once = max(DISTANCES_AT_ONCE // len(block), 1)
        for start in range(0, len(searching), at_once):
            these = searching[start : start + at_once]
            fresh = _squared_distances(points[these], block) + floors[group]
            improves = fresh.min(axis=1) < distances[these, -1]
            if not improves.any():
                continue
            these = these[improves]
            distances[these], nearest[these] = _keep_nearest(
                distances[these], nearest[these], fresh[improves], members[group]
            )
    return nearest


def _squared_distances(points: Floats, block: Floats) -> Floats:
    distances: Floats = (-2 * points) @ block.T
    distances += np.einsum("ij,ij->i", block, block)
    distances += np.einsum("ij,ij->i", points, points)[:, None]
    return distances


def _keep_nearest(
    distances: Floats, nearest: Positions, fresh: Floats, positions: Positions
) -> tuple[Floats, Positions]:
    k = distances.shape[1]
    best = np.argpartition(fresh, min(k, len(positions)) - 1, axis=1)[:, :k]
    distances = np.hstack([distances, np.take_along_axis(fresh, best, axis=1)])
    nearest = np.hstack([nearest, positions[best]])
    order = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, order, axis=1), np.take_along_axis(nearest, order, axis=1)
