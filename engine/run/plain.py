"""The plain values that workers hand to pages. Reading them imports no science.

Beside these types there are only None, bool, int, float, str, list and dict, and the floats of
`engine.run.worker.number_types`.
"""

from typing import Any, NamedTuple

_PALETTE = ("0072b2", "d55e00", "009e73", "7f5ac8", "56b4e9", "e69f00", "cc79a7", "8c6d46")
THEME_COLOURS = {
    **{colour: f"c{number}" for number, colour in enumerate(_PALETTE)},
    "000000": "ink",
    "808080": "muted",
    "d3d3d3": "faint",
    "ffffff": "paper",
}
"""The colours of a drawing that the site's theme sets, with their names there."""
PICTURES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/webp": "webp"}
PLOTLY, VEGA = "application/vnd.plotly.v1+json", "application/vnd.vega+json"


class Frame(NamedTuple):
    """A DataFrame. If `labelled`, its first column was the index."""

    columns: list[Any]
    rows: list[dict[Any, Any]]
    labelled: bool


class Drawing(NamedTuple):
    svg: str
    alt: str
    themed: bool = True
    """False if it must keep its own colours, on a light ground, in the dark theme too."""


class Printed(NamedTuple):
    stream: str
    """`stdout`, `stderr`, or `error` for the traceback of a fence marked `raises`."""
    text: str


class Displayed(NamedTuple):
    forms: dict[str, str]
    """By media type. Pictures are in base 64."""
    options: dict[str, str]
    """A picture's `width`, `height` and `alt`."""


Output = Printed | Displayed | Drawing


class Unquotable(NamedTuple):
    """A variable of a running fence that a page can't show."""

    reason: str


class Cell(NamedTuple):
    """What one running fence showed, and the variables that it changed."""

    outputs: list[Output]
    variables: dict[str, Any]
