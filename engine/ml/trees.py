"""A fitted decision tree as plain values that a page can quote and a chart can draw."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted

from engine.ml._table_arguments import column_names

MAX_NODES = 255


@dataclass(frozen=True)
class Branch:
    """The training rows that meet `condition` and every condition above it."""

    condition: str
    depth: int
    parent: int | None  # its position in the outline
    rows: int
    positive_share: float
    is_end: bool  # a leaf, or a folded branch
    leaves: int


def outline_tree(
    tree: DecisionTreeClassifier,
    names: Sequence[str] | None = None,
    *,
    fold: bool = False,
    digits: int = 5,
    undo: Mapping[str, Callable[[float], float]] | None = None,
) -> tuple[Branch, ...]:
    """List a two-class tree's branches, each before its children, the lower side first.

    `positive_share` is that of `tree.classes_[1]`, weighted as the tree weighed it. With `fold`,
    a branch whose leaves all predict one class is not opened, which changes no prediction.
    `undo` gives, for a transformed column, the rising function back to its original units.
    `names` are by default those that it was fitted with.
    Cuts are rounded to `digits` significant digits.
    """
    if not isinstance(tree, DecisionTreeClassifier):
        raise ValueError(f"Got {type(tree).__name__}. Give a fitted DecisionTreeClassifier.")
    check_is_fitted(tree)
    if len(tree.classes_) != 2:
        raise ValueError(f"The tree has {len(tree.classes_)} classes. Fit it to two.")
    own = getattr(tree, "feature_names_in_", None)
    columns = column_names(tree.feature_importances_, own if names is None else names)
    if own is not None and columns != list(own) and set(columns) == set(own):
        raise ValueError("The names are the tree's own, in another order. Leave them out.")
    nodes = tree.tree_
    if nodes.node_count > MAX_NODES:
        raise ValueError(
            f"The tree has {nodes.node_count:,} nodes, and at most {MAX_NODES} can be outlined. "
            "Fit it with a max_depth of 7 or less."
        )
    shares = nodes.value[:, 0, 1]
    branches: list[Branch] = []

    def leaves_under(node: int) -> Iterator[int]:
        if nodes.children_left[node] < 0:
            yield node
        else:
            yield from leaves_under(nodes.children_left[node])
            yield from leaves_under(nodes.children_right[node])

    def visit(node: int, condition: str, depth: int, parent: int | None) -> None:
        answers = [shares[leaf] > 0.5 for leaf in leaves_under(node)]
        is_end = len(answers) == 1 or (fold and len(set(answers)) == 1)
        rows, position = int(nodes.n_node_samples[node]), len(branches)
        branches.append(
            Branch(condition, depth, parent, rows, float(shares[node]), is_end, len(answers))
        )
        if not is_end:
            name = columns[nodes.feature[node]]
            exact = (undo or {}).get(name, float)(nodes.threshold[node])
            cut = np.format_float_positional(exact, digits, fractional=False, trim="-")
            visit(nodes.children_left[node], f"{name} ≤ {cut}", depth + 1, position)
            visit(nodes.children_right[node], f"{name} > {cut}", depth + 1, position)

    visit(0, "All rows", 0, None)
    return tuple(branches)
