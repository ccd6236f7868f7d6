"""The one formatter of numbers, for prose, tables and checks."""

from decimal import ROUND_HALF_UP, Context, Decimal

from engine.run.worker.number_types import Exact, as_written

MOST_DECIMALS = 30
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)
_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"),
    *("eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))


def exact(value: float) -> Decimal:
    """The number as Python prints it, so that 1.005 is a half and rounds up."""
    return Decimal(int(value)) if isinstance(value, int) else Decimal(as_written(value))


def rounded(value: Decimal, decimals: int) -> Decimal:
    result = value.quantize(Decimal(1).scaleb(-decimals), context=_EXACT)
    return result if result else abs(result)


def number(value: float, decimals: int | None = None) -> str:
    return default(value) if decimals is None else f"{rounded(exact(value), decimals):,f}"


def signed(value: float, decimals: int | None = None) -> str:
    text = number(value, decimals)
    return text if text.startswith("-") else f"+{text}"


def percent(value: float, decimals: int | None = None) -> str:
    return f"{rounded(exact(value).scaleb(2, _EXACT), decimals or 0):,f}%"


def plain(value: float, decimals: int | None = None) -> str:
    return number(value, decimals).replace(",", "")


def default(value: float) -> str:
    if isinstance(value, int):
        is_year = 1900 <= value <= 2100
        return f"{int(value)}" if is_year else f"{int(value):,}"
    decimal = exact(value)
    if isinstance(value, Exact) and value.ends:  # Its digits were chosen, so all of them show.
        return as_written(value) if "e" in as_written(value) else f"{decimal:,f}"
    if not decimal:
        return "0"
    significant = rounded(decimal, 3 - decimal.adjusted()).normalize(_EXACT)
    return f"{significant:,f}" if -7 < significant.adjusted() < 15 else f"{significant:e}"


def words(value: float, decimals: int | None = None) -> str:
    whole = round(value)
    # A count worked out from two shares is whole but for rounding error.
    if abs(value - whole) > 1e-9 * max(1, abs(whole)):
        raise ValueError(f"words needs a whole number, not {default(value)}. Use number(n).")
    if whole < 0:
        return f"minus {words(-whole)}"
    for scale, name in _SCALES:
        if whole >= scale:
            count, rest = divmod(whole, scale)
            tail = f"{' and' if rest < 100 else ''} {words(rest)}" if rest else ""
            return f"{words(count)} {name}{tail}"
    if whole < 20:
        return _SMALL[whole]
    return _TENS[whole // 10 - 2] + (f"-{_SMALL[whole % 10]}" if whole % 10 else "")


FILTERS = {"number": number, "signed": signed, "percent": percent, "plain": plain, "words": words}
