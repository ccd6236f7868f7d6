"""Results as a page sees them: each value knows the path that led to it."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

from markupsafe import escape

from engine.markup.placeholders import FIELD, VALUE, VALUE_END, without_reserved
from engine.render.values import formats, paths
from engine.run.plain import Frame
from engine.run.worker.number_types import Exact, Float16, Float32, Real, as_written

GIVEN = "given"
"""The path of a constant that the author typed on purpose."""
DASH = "–"
_NOT_FINITE = {"None": DASH, "nan": DASH, "inf": "∞", "-inf": "−∞"}
SHOWN = re.compile(f"{VALUE}([^{FIELD}]*){FIELD}([^{FIELD}]*){FIELD}([^{VALUE_END}]*){VALUE_END}")


class FormattedTooEarly(TypeError):
    def __str__(self) -> str:
        return (
            "a filter binds tighter than arithmetic, and a formatted value is text. Calculate and "
            "compare first, in brackets: (a - b) | number(2)."
        )


class Shown(NamedTuple):
    """A formatted value. As a string it keeps all three parts, so `~` and `join` lose none."""

    value: str
    text: str
    path: str

    def __str__(self) -> str:
        return f"{VALUE}{self.value}{FIELD}{self.text}{FIELD}{self.path}{VALUE_END}"

    def refuse(self, other: object) -> NoReturn:
        raise FormattedTooEarly

    # As a tuple it would repeat itself when multiplied, and quietly differ from every number.
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = refuse  # type: ignore[misc]
    __truediv__ = __rtruediv__ = __lt__ = __le__ = __gt__ = __ge__ = refuse  # type: ignore[misc]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int | float):
            raise FormattedTooEarly
        return self.text == (other.text if isinstance(other, Shown) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    @property
    def given(self) -> bool:
        return self.path == GIVEN or self.path.startswith(f"{GIVEN}[")

    @property
    def finite(self) -> bool:
        return _NOT_FINITE.get(self.value) != self.text

    def html(self) -> str:
        if self.given or not self.finite:
            return str(escape(self.text))
        attributes = f'value="{escape(self.value)}" data-result="{escape(self.path)}"'
        return f"<data {attributes}>{escape(self.text)}</data>"


class _Traced:
    path: str

    def __str__(self) -> str:
        return str(show(self))


class Number(_Traced, Real):
    pass


class Number32(_Traced, Float32):
    pass


class Number16(_Traced, Float16):
    pass


class ExactNumber(_Traced, Exact):
    pass


class Integer(_Traced, int):
    pass


class Text(str):
    path: str


class Record(Mapping[Any, Any]):
    def __init__(self, plain: dict[Any, Any], path: str) -> None:
        self.plain, self.path = plain, path

    def __getitem__(self, key: Any) -> Any:
        try:
            return inside(self, key)
        except paths.NoSuchField:
            raise KeyError(key) from None

    def __iter__(self) -> Iterator[Any]:
        return iter(self.plain)

    def __len__(self) -> int:
        return len(self.plain)


class Rows(Sequence[Any]):
    """A list or a DataFrame, or a slice of one."""

    def __init__(self, plain: list[Any] | Frame, path: str, positions: range | None = None) -> None:
        self.plain, self.path = plain, path
        length = len(plain.rows if isinstance(plain, Frame) else plain)
        self.positions = range(length) if positions is None else positions

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return Rows(self.plain, self.path, self.positions[key])
        return traced(*paths.step(self.plain, self.path, self.positions[key]))

    def __len__(self) -> int:
        return len(self.positions)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rows | list | tuple) and list(self) == list(other)

    def __add__(self, other: Sequence[Any]) -> list[Any]:
        joined = [*self, *other]
        if isinstance(other, Rows) and all(isinstance(item, int | float) for item in joined):
            raise TypeError("adding two lists of numbers is ambiguous, so do it in the experiment")
        return joined

    def __radd__(self, other: Sequence[Any]) -> list[Any]:
        return [*other, *self]


_LEAVES: dict[type, type] = {
    float: Number,
    Float32: Number32,
    Float16: Number16,
    Exact: ExactNumber,
    int: Integer,
    str: Text,
}


def traced(plain: Any, path: str) -> Any:
    if isinstance(plain, dict):
        return Record(plain, path)
    if isinstance(plain, list | Frame):
        return Rows(plain, path)
    if type(plain) not in _LEAVES:
        return plain
    leaf = _LEAVES[type(plain)](without_reserved(plain) if isinstance(plain, str) else plain)
    leaf.path = path
    return leaf


def inside(container: Record | Rows, key: Any) -> Any:
    """Raises NoSuchField."""
    key = key if isinstance(key, Exact) else untraced(key)
    if isinstance(container, Rows):
        frame = container.plain
        if (
            isinstance(frame, Frame)
            and frame.labelled
            and type(key) is int
            and key in frame.columns
        ):
            message = (
                f"{container.path}[{key}] could be a row or a column. Write .loc[row][column]."
            )
            raise paths.NoSuchField(message)
        if isinstance(key, slice) or (
            isinstance(key, int) and -len(container) <= key < len(container)
        ):
            return container[key]
        whole = Rows(container.plain, container.path)
        if container.positions != whole.positions:
            message = f"this slice of {container.path} has no {key!r}. Pick first, then slice."
            raise paths.NoSuchField(message)
    return traced(*paths.step(container.plain, container.path, key))


def untraced(value: Any) -> Any:
    """Plain data again, as JSON would take it."""
    if isinstance(value, Mapping):
        return {key: untraced(item) for key, item in value.items()}
    if isinstance(value, Rows | list):
        return [untraced(item) for item in value]
    if isinstance(value, str):
        return SHOWN.sub(r"\1", str.__str__(value))
    if isinstance(value, Real):
        return float(as_written(value))
    return int(value) if isinstance(value, Integer) else value


def show(value: Any, style: str = "number", decimals: int | None = None, path: str = "") -> Shown:
    """Format one value. None and NaN become a dash and infinity ∞, all of which prose refuses."""
    path = without_reserved(getattr(value, "path", path))
    if isinstance(value, bool):
        return Shown(str(value).lower(), "yes" if value else "no", path)
    if isinstance(value, str):
        return Shown(str.__str__(value), str.__str__(value), path)
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        text = "None" if value is None else repr(float(value))
        return Shown(text, _NOT_FINITE[text], path)
    in_full = as_written(value) if isinstance(value, float) else repr(untraced(value))
    shown = Shown(in_full, formats.FILTERS[style](value, decimals), path)
    if shown.given and isinstance(value, float) and (style, decimals) == ("number", None):
        return shown._replace(text=f"{formats.exact(value):,f}")  # A constant keeps all its digits.
    return shown
