"""Draw a chart as compact SVG."""

import inspect
import io
import re
import sys
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib import cbook
from matplotlib.collections import Collection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, Formatter, LogFormatterSciNotation, NullFormatter

from engine.run.plain import Drawing
from engine.run.worker.chart_text import is_formula
from engine.run.worker.errors import AuthorError

_SVG = "{http://www.w3.org/2000/svg}"
_LINK = "{http://www.w3.org/1999/xlink}href"
_LONG_DECIMAL = re.compile(r"(?<=\.\d\d)\d+")
_DEFAULT_FONT = re.compile(r"font-family: 'DejaVu Sans'[^;]*;? ?")
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufdd0-\ufdef\ufffe\uffff]")
_FORMULA_FONT = re.compile(r"font(?:-family)?: [^;>]*'(?:STIX|cm[a-z]+10|DejaVu Sans Display)")
_MOST_MARKS = 5000
_MOST_CHARACTERS = 400_000
_RESOLUTIONS = (150, 100, 72)
_PLAIN_TICKS = 1e-5, 1e10
_ROOT_STYLE = "font-family: 'DejaVu Sans', Verdana, sans-serif; stroke-linejoin: round"


def draw(function: Callable[..., object], arguments: dict[str, Any]) -> Drawing:
    alt, size = vars(function)["chart"]
    figure = Figure(figsize=size)
    first_parameter = next(iter(inspect.signature(function).parameters))
    target = figure if first_parameter in ("figure", "fig") else figure.add_subplot()
    is_math_text, cbook.is_math_text = cbook.is_math_text, is_formula
    try:
        function(target, **arguments)
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and pyplot.get_fignums() and not any(axes.has_data() for axes in figure.axes):
            raise AuthorError(f"this chart drew on a pyplot figure. Draw on `{first_parameter}`.")
        _plain_log_ticks(figure)
        shapes = [mark for mark in _marks(figure) if not mark.get_rasterized()]
        svg = to_svg(figure, dpi=figure.dpi)
    finally:
        cbook.is_math_text = is_math_text
    # The theme can't recolour marks that became a picture.
    return Drawing(svg, str(alt), themed=not any(mark.get_rasterized() for mark in shapes))


def warm_up() -> None:
    """Load the fonts and the back end once, before the workers are forked."""
    figure = Figure()
    axes = figure.add_subplot(xlabel="x")
    axes.plot([0, 1], label="line")
    axes.legend()
    to_svg(figure)


def to_svg(figure: Figure, dpi: float = _RESOLUTIONS[0], **options: Any) -> str:
    """Marks too many to keep as shapes become a picture, under axes and text that stay sharp."""
    marks = _marks(figure)
    svg = "" if sum(map(_count, marks)) > _MOST_MARKS else _saved(figure, dpi=dpi, **options)
    for resolution in _RESOLUTIONS:
        if 0 < len(svg) <= _MOST_CHARACTERS:
            break
        for mark in marks:
            mark.set_rasterized(True)
        svg = _saved(figure, dpi=resolution, **options)
    return svg


def _marks(figure: Figure) -> list[Any]:
    return [mark for ax in figure.axes for mark in (*ax.collections, *ax.lines, *ax.patches)]


def _count(mark: Any) -> int:
    if isinstance(mark, QuadMesh):
        corners: Any = mark.get_coordinates()
        return int(corners.size) // 2
    if isinstance(mark, Collection):
        return max(len(mark.get_offsets()), len(mark.get_paths()))  # type: ignore[arg-type]
    if isinstance(mark, Line2D) and mark.get_marker() not in ("None", "none", "", " "):
        return len(mark.get_xydata())  # type: ignore[arg-type]
    return 1


def _saved(figure: Figure, fonts: str = "none", **options: Any) -> str:
    text = io.StringIO()
    metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    with matplotlib.rc_context({"svg.fonttype": fonts, "svg.hashsalt": "lessonproof"}):
        figure.savefig(text, format="svg", metadata=metadata, **options)
    if fonts == "none" and _FORMULA_FONT.search(text.getvalue()):
        return _saved(figure, "path", **options)  # No reader has these fonts, so draw the letters.
    root = ElementTree.fromstring(_CONTROL_CHARACTERS.sub("", text.getvalue()))
    _compact(root)
    root.attrib = {
        "xmlns": _SVG.strip("{}"),
        **{name: root.attrib[name] for name in ("width", "height", "viewBox")},
        "style": _ROOT_STYLE,
    }
    return ElementTree.tostring(root, encoding="unicode")


class _PlainMinorTicks(Formatter):
    """Labels the ticks that matplotlib would: those of an axis with under two powers of ten."""

    def __init__(self, stock: Formatter) -> None:
        self._stock = stock

    def set_locs(self, locs: list[float]) -> None:
        self._stock.set_locs(locs)

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self._stock(x, pos) and _plain_tick(x, pos)


def _plain_tick(value: float, _: object) -> str:
    return f"{value:,.10g}"


def _plain_log_ticks(figure: Figure) -> None:
    """0.4, not 4 × 10⁻¹, unless the numbers would be long."""
    least, most = _PLAIN_TICKS
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        ends = [abs(end) for end in axis.get_view_interval()]
        whole_base = getattr(axis.get_transform(), "base", 10) % 1 == 0
        if whole_base and max(ends) < most and (min(ends) > least or axis.get_scale() != "log"):
            if isinstance(axis.get_major_formatter(), LogFormatterSciNotation):
                axis.set_major_formatter(_plain_tick)
            if isinstance(minor := axis.get_minor_formatter(), LogFormatterSciNotation):
                chosen = isinstance(axis.get_major_locator(), FixedLocator)
                axis.set_minor_formatter(NullFormatter() if chosen else _PlainMinorTicks(minor))


def _compact(element: ElementTree.Element) -> None:
    element.tag = element.tag.removeprefix(_SVG)
    attributes = element.attrib
    if element.tag == "g":
        attributes.pop("id", None)
    if _LINK in attributes:
        attributes["href"] = attributes.pop(_LINK)
    for name in ("d", "x", "y"):
        if name in attributes:
            attributes[name] = " ".join(_LONG_DECIMAL.sub("", attributes[name]).split())
    if "style" in attributes:
        attributes["style"] = _DEFAULT_FONT.sub("", attributes["style"])
    if element.tag not in ("text", "tspan"):
        element.text = None
    children: list[ElementTree.Element] = []
    for child in element:
        _compact(child)
        child.tail = None
        if child.tag == "g" and not child.attrib:
            children += child
        elif child.tag not in ("style", "metadata") and (child.tag != "defs" or len(child)):
            children.append(child)
    element[:] = children
