"""Numbers that a plain float would change: NumPy's narrow floats, Decimal and Fraction.

Each is a float to all that only formats or measures it, and compares and calculates as its
original does. None needs NumPy.
"""

import math
import operator
import struct
import sys
from collections.abc import Callable
from decimal import Context, Decimal
from typing import TYPE_CHECKING, Any, ClassVar, Self

if TYPE_CHECKING:
    from fractions import Fraction

_ENDLESS_DIGITS = 40
"""Kept of a fraction such as 1/3."""
_Operator = Callable[[Any, Any], Any]


def _both_ways(function: _Operator) -> tuple[Any, Any]:
    return (
        lambda self, other: _calculate(function, self, other),
        lambda self, other: _calculate(function, other, self),
    )


class Real(float):
    """A float that lets the more particular of two operands decide."""

    __slots__ = ()
    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __lt__, __gt__ = _both_ways(operator.lt)
    __le__, __ge__ = _both_ways(operator.le)
    __eq__, __ne__ = _both_ways(operator.eq)[0], _both_ways(operator.ne)[0]
    __hash__ = float.__hash__


class Float32(Real):
    """As in NumPy, a plain number is rounded to this precision before they meet."""

    __slots__ = ()
    packing: ClassVar[str] = "<f"

    @classmethod
    def nearest(cls, value: float) -> float:
        try:
            return float(struct.unpack(cls.packing, struct.pack(cls.packing, float(value)))[0])
        except OverflowError:
            return math.inf if value > 0 else -math.inf

    def __repr__(self) -> str:
        """The fewest digits that tell it from its neighbours, or all of a whole number."""
        value = float(self)
        shorter = (float(f"{value:.{digits}g}") for digits in range(1, 10))
        if value.is_integer() and abs(value) < 1e16:
            return repr(value)
        return repr(next((each for each in shorter if self.nearest(each) == value), value))

    def __neg__(self) -> float:
        return _narrow_type(self)(-float(self))

    def __abs__(self) -> float:
        return _narrow_type(self)(abs(float(self)))


class Float16(Float32):
    __slots__ = ()
    packing = "<e"


class Exact(Real):
    """A finite Decimal or a Fraction. A float that meets it counts as it is written."""

    original: "Decimal | Fraction"

    def __new__(cls, original: "Decimal | Fraction | Exact") -> Self:
        original = original.original if isinstance(original, Exact) else original
        largest = int(sys.float_info.max)
        self = super().__new__(cls, max(-largest, min(original, largest)))
        self.original = original
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Exact, (self.original,)

    @property
    def ends(self) -> bool:
        """Whether its decimals do, as those of 1/3 don't."""
        if isinstance(self.original, Decimal):
            return True
        below = self.original.denominator
        return not pow(10, below.bit_length(), below)

    def __repr__(self) -> str:
        value = self.original
        if not isinstance(value, Decimal):
            above, below = value.numerator, value.denominator
            decimals = below.bit_length() if self.ends else _ENDLESS_DIGITS
            digits = Decimal(above if self.ends else above // below).adjusted() + 1 + decimals
            value = Context(prec=digits).divide(above, below)
        return f"{value:f}" if abs(value.adjusted()) < _ENDLESS_DIGITS else f"{value:e}"

    def __neg__(self) -> float:
        value = self.original
        return Exact(value.copy_negate() if isinstance(value, Decimal) and value else -value)

    def __abs__(self) -> float:
        return -self if self.original < 0 else Exact(self)

    def __int__(self) -> int:
        return int(self.original)

    def __round__(self, digits: Any = None) -> Any:
        return round(self.original) if digits is None else Exact(round(self.original, digits))

    def __floor__(self) -> int:
        return math.floor(self.original)

    def __ceil__(self) -> int:
        return math.ceil(self.original)

    def is_integer(self) -> bool:
        return self.original == int(self)


def as_written(value: float) -> str:
    """Its digits, even where a subclass prints something else."""
    return repr(value) if isinstance(value, Real) else float.__repr__(value)


def _narrow_type(*values: object) -> type[Float32]:
    is_wider = (isinstance(each, Float32) and not isinstance(each, Float16) for each in values)
    return Float32 if any(is_wider) else Float16


def _calculate(function: _Operator, *pair: Any) -> Any:
    if not all(isinstance(each, int | float) for each in pair):
        return NotImplemented
    plain = [float(each) if isinstance(each, float) else each for each in pair]
    if any(isinstance(each, Exact) for each in pair):
        if all(isinstance(each, int) or math.isfinite(each) for each in pair):
            return _calculate_exactly(function, pair)
    elif any(isinstance(each, Float32) for each in pair):
        kind = _narrow_type(*pair)
        result = function(*map(kind.nearest, plain))
        return kind(kind.nearest(result)) if isinstance(result, float) else result
    return function(*plain)


def _calculate_exactly(function: _Operator, pair: tuple[float, ...]) -> Any:
    from fractions import Fraction

    def original(value: float) -> Decimal | Fraction:
        if isinstance(value, Exact):
            return value.original
        return Decimal(int(value) if isinstance(value, int) else as_written(value))

    originals = list(map(original, pair))
    if any(isinstance(each, Fraction) for each in originals):
        originals = [Fraction(each) for each in originals]
    result = function(*originals)
    if isinstance(result, Decimal) and not result.is_finite():
        return float(result)
    return Exact(result) if isinstance(result, Decimal | Fraction) else result
