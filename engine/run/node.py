"""One piece of work in the graph."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from engine.run.keys import Code, Ingredients
from engine.run.worker.job import RunningFence


class Reach(NamedTuple):
    """What reaches a node, directly or through the nodes that it takes."""

    settings: dict[str, str]
    changed_settings: tuple[str, ...]
    data_sets: tuple[str, ...]
    practice: bool


class Node(NamedTuple):
    id: str
    """Equal for equal work in one place, so that lessons share a fixture."""
    work: str
    """A digest of all that it does, wherever that is and whatever it is given."""
    name: str
    kind: str
    """`fixture`, `experiment`, `chart`, `cells` (running fences), `practice`, `data` or `load`."""
    label: str
    file: Path
    line: int
    reach: Reach
    upstream: dict[str, "Node"]
    overrides: dict[str, object]
    ingredients: tuple[Ingredients, ...] = ()
    code: Code | None = None
    function: str = ""
    """Empty for running fences."""
    cells: tuple[RunningFence, ...] = ()
    inputs: tuple[str, ...] | None = None
    """Those that the front matter declares for running fences."""
    data_file: Path | None = None
    """A real data set's file, or the name for its practice data."""

    @property
    def history_name(self) -> str:
        """A lesson's two runs of fences share a label."""
        return self.label + " with answers" * any(fence.in_answer for fence in self.cells)


def with_ancestors(nodes: Iterable[Node]) -> list[Node]:
    """Each node once, after all that it takes."""
    ordered: dict[str, Node] = {}

    def visit(node: Node) -> None:
        if node.id not in ordered:
            for parent in node.upstream.values():
                visit(parent)
            ordered[node.id] = node

    for node in nodes:
        visit(node)
    return list(ordered.values())
