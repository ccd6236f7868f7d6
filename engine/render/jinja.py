"""The Jinja of lessons: how it reads results, and its filters."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, Self

import jinja2
from markupsafe import Markup

from engine.render.values import formats
from engine.render.values.paths import NoSuchField
from engine.render.values.traced import FormattedTooEarly, Record, Rows, Shown, inside, show
from engine.run.plain import Unquotable
from engine.run.worker.number_types import Exact


class Missing(jinja2.StrictUndefined):
    """A value that could not be had. It passes through filters and arithmetic to the place where
    it is shown, so that one build reports every such place."""

    __slots__ = ()

    def _itself(self, *_: object, **__: object) -> Self:
        return self

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _itself  # type: ignore[assignment]
    __truediv__ = __rtruediv__ = __neg__ = __call__ = _itself  # type: ignore[assignment]

    @property
    def problem(self) -> str:
        return self._undefined_message


class _Environment(jinja2.Environment):
    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, Missing):
            return obj
        if isinstance(argument, Missing):
            return argument
        if isinstance(obj, Unquotable):
            return Missing(obj.reason)
        if isinstance(obj, Record | Rows) and type(argument) is tuple:  # as in t.loc["a", "b"]
            return functools.reduce(self.getitem, argument, obj)
        if isinstance(obj, Record | Rows):
            try:
                return inside(obj, argument)
            except NoSuchField as error:
                # A result's own `values` or `items` has already won over these methods.
                methods = ("items", "keys", "values", "get", "index", "count")
                method = getattr(obj, argument, None) if argument in methods else None
                return method or Missing(str(error))
        if isinstance(obj, int | float):
            path = getattr(obj, "path", "this")
            return Missing(
                f'{path} is a single value and has no field "{argument}". Drop that part.'
            )
        return super().getitem(obj, argument)

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)


def _filter(style: str) -> Callable[..., Any]:
    def apply(value: Any, decimals: Any = None) -> Any:
        if isinstance(value, Missing):
            return value
        if isinstance(value, Unquotable):
            return Missing(value.reason)
        if decimals is not None and not (
            isinstance(decimals, int) and abs(decimals) <= formats.MOST_DECIMALS
        ):
            return Missing(f"{style} takes a small whole number of decimals. Write {style}(2).")
        if isinstance(value, Rows | list):
            return [apply(item, decimals) for item in value]
        if isinstance(value, Shown):
            return Missing(f"this value is already formatted. Use {style} alone, and last.")
        if isinstance(value, str | bool | Mapping) or not isinstance(value, int | float | None):
            name = getattr(value, "path", None) or repr(value)[:40]
            return Missing(
                f"{name} is no number, so {style} can't format it. Pick one, or drop it."
            )
        try:
            return show(value, style, decimals)
        except ValueError as error:
            return Missing(str(error))

    return apply


def _aware_of_formats(builtin: Callable[..., Any], name: str) -> Callable[..., Any]:
    def apply(value: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(value, Missing):
            return value
        if not isinstance(value, Shown):
            return builtin(value, *arguments, **options)
        if name not in ("capitalize", "title", "upper", "lower"):
            raise FormattedTooEarly
        return value._replace(text=builtin(value.text))

    return apply


def _over_values(builtin: Callable[..., Any], name: str) -> Callable[..., Any]:
    """Over a Series or a dict, Jinja would add up the labels. And it would pass over a NaN."""

    @jinja2.pass_environment
    def apply(environment: jinja2.Environment, items: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(items, Missing):
            return items
        if isinstance(items, Record) and name != "sum":
            return Missing(
                f"{items.path} has labels and values. Write {items.path}.values() | list | {name}, "
                "or .keys() for the labels."
            )
        items = list(items.values() if isinstance(items, Record) else items)
        if name in ("min", "max") and any(item != item for item in items):
            return math.nan
        return builtin(environment, items, *arguments, **options)

    return apply


def _ordered(value: Any) -> Any:
    """NaN is neither above nor below anything, so a claim would take its `else` unearned."""
    if isinstance(value, float) and math.isnan(value):
        name = getattr(value, "path", "a value")
        return Missing(f"{name} is NaN, so this claim can't be decided. Mend the experiment.")
    return value


def _round(value: Any, precision: int = 0, method: str = "common") -> Any:
    """Halves go away from zero, as everywhere else on the page."""
    if isinstance(value, Missing):
        return value
    if method == "common" and isinstance(value, float) and math.isfinite(value):
        rounded = formats.rounded(formats.exact(value), precision)
        return Exact(rounded) if isinstance(value, Exact) else float(rounded)
    return jinja2.filters.do_round(value, precision, method)  # type: ignore[arg-type]


def in_margin(included: str, margin: str) -> Markup:
    """The line of the tag has the margin already, and goes on after the included text."""
    return Markup(str(included).removesuffix("\n").replace("\n", f"\n{margin}"))


@functools.cache
def environment() -> jinja2.Environment:
    # Autoescaping makes macros return Markup, which tells their Markdown from a result's text.
    lessons = _Environment(
        undefined=Missing,
        autoescape=True,
        optimized=False,
        keep_trailing_newline=True,
    )
    lessons.filters.update({style: _filter(style) for style in formats.FILTERS})
    for name in ("capitalize", "title", "upper", "lower", "float", "int", "length", "abs"):
        lessons.filters[name] = _aware_of_formats(lessons.filters[name], name)
    for name in ("sum", "min", "max", "first", "last"):
        lessons.filters[name] = _over_values(lessons.filters[name], name)
    lessons.filters |= {"round": _round, "_ordered": _ordered, "_in_margin": in_margin}
    # Equal inputs must give equal pages.
    del lessons.filters["random"], lessons.globals["lipsum"]
    return lessons
