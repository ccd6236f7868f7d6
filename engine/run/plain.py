"""The plain values that workers hand to pages. Reading them imports no science.

Beside these types there are only None, bool, int, float, str, list and dict, and the floats of
`engine.run.worker.number_types`.
"""

from typing import Any, NamedTuple


class Frame(NamedTuple):
    """A DataFrame. If `labelled`, its first column was the index."""

    columns: list[Any]
    rows: list[dict[Any, Any]]
    labelled: bool


class Drawing(NamedTuple):
    svg: str
    alt: str


class Unquotable(NamedTuple):
    """A variable of a running fence that a page can't show."""

    reason: str


class Cell(NamedTuple):
    """What one running fence showed, and the variables that it changed."""

    outputs: list[str | Frame | Drawing]
    variables: dict[str, Any]
