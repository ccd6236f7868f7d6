"""The matplotlib figures of fences: the style that they start with, and how they are shown."""

import re
from collections.abc import Iterator
from typing import Any

import matplotlib
from matplotlib import cbook
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgb, to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler

from engine.run.plain import THEME_COLOURS, Drawing
from engine.run.worker.chart_text import is_formula
from engine.run.worker.drawing import to_svg

_OF_THE_SITE = ("axes.edgecolor", "grid.color")
_MORE_COLOURS = ["#999933", "#17a2b8"]
_COLOUR = re.compile(r"(?:fill|stroke): #([0-9a-f]{6})")
_LEGIBLE_LUMINANCE = 0.13, 0.75
"""From a contrast of 3 with the dark page, to the pale fills that words stand on."""


def use_fence_style() -> None:
    """Notebook code counts on matplotlib's own layout, grid and sizes. Only colours are ours."""
    site = matplotlib.rcParams
    kept: dict[Any, Any] = {name: value for name, value in site.items() if name in _OF_THE_SITE}
    colours = [*site["axes.prop_cycle"].by_key()["color"], *_MORE_COLOURS]
    matplotlib.rcdefaults()
    site.update(kept)
    site["axes.prop_cycle"] = cycler(color=colours)
    site["legend.edgecolor"] = "lightgray"
    cbook.is_math_text = is_formula


def drawing_of(figure: Figure) -> Drawing | None:
    """None for a figure with nothing on it."""
    if len(figure.get_children()) == 1:
        return None
    grounds = map(to_rgba, [figure.get_facecolor(), *(ax.get_facecolor() for ax in figure.axes)])
    on_white = all(ground[:3] == (1, 1, 1) or not ground[3] for ground in grounds)
    svg = to_svg(figure, bbox_inches="tight", facecolor="none" if on_white else "auto")
    labels = [figure.get_suptitle()]
    for axes in figure.axes:
        labels += [axes.get_title("left"), axes.get_title("center")]
        labels.append(" against ".join(filter(None, [axes.get_ylabel(), axes.get_xlabel()])))
    alt = ". ".join(dict.fromkeys(filter(None, labels))) or "Chart drawn by the code"
    return Drawing(svg, alt, themed=on_white and _reads_in_the_dark(figure, svg))


def _reads_in_the_dark(figure: Figure, svg: str) -> bool:
    """Whether black and white can swap. Not where they tell marks apart, or words stand on one."""
    mapped: list[Any] = figure.findobj(lambda artist: isinstance(artist, ScalarMappable))
    if "<image" in svg or any(artist.get_array() is not None for artist in mapped):
        return False
    own = set(_COLOUR.findall(svg)) - THEME_COLOURS.keys()
    if own and any(axes.texts or axes.tables for axes in figure.axes):
        return False
    if any(axes.texts and axes.patches for axes in figure.axes):
        return False
    if {(0, 0, 0, 1), (1, 1, 1, 1)} <= set(_fills(figure)):
        return False
    darkest, lightest = _LEGIBLE_LUMINANCE
    return all(darkest <= _luminance(colour) <= lightest for colour in own)


def _fills(figure: Figure) -> Iterator[tuple[float, ...]]:
    for axes in figure.axes:
        shapes: list[Any] = [*axes.collections, *axes.patches]
        for mark in shapes:
            yield from map(tuple, to_rgba_array(mark.get_facecolor()))
        for line in axes.lines:
            if line.get_marker() in Line2D.filled_markers:
                yield to_rgba(line.get_markerfacecolor())


def _luminance(colour: str) -> float:
    red, green, blue = (part**2.2 for part in to_rgb(f"#{colour}"))
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
