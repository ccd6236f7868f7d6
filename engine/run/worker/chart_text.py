"""Tell a formula in a chart's text from a pair of prices, which matplotlib alone would typeset."""

import functools
import re

from matplotlib.mathtext import MathTextParser

_DOLLAR = re.compile(r"(?<!\\)\$")
_COMMAND = re.compile(r"\\[a-zA-Z]")
_WORDS = re.compile(r"[^\W\d_]{2,} +[^\W\d_]{2,}|^[^(\[]*[)\]].*[(\[]")
"""Two words in a row, or brackets as in "Cost ($) and price ($)"."""


@functools.lru_cache(maxsize=4096)
def is_formula(s: object) -> bool:
    """Takes the place of `matplotlib.cbook.is_math_text`."""
    parts = _DOLLAR.split(text := str(s))
    if len(parts) < 3 or len(parts) % 2 == 0:
        return False
    if any(_between_prices(*parts[n - 1 : n + 2]) for n in range(1, len(parts), 2)):
        return False
    if any(_COMMAND.search(inside) for inside in parts[1::2]):
        return True  # If it is misspelt, matplotlib says so.
    try:
        MathTextParser("path").parse(text)
    except ValueError:
        return False
    return True


def _between_prices(before: str, inside: str, after: str) -> bool:
    if not inside.strip() or (inside[0].isdigit() and after[:1].isdigit()):  # $$, $5-$10
        return "=" not in inside
    if _COMMAND.search(inside):
        return False
    if _WORDS.search(inside):
        return True
    if any(sign in inside for sign in "^_={"):
        return False
    return inside != inside.strip() or (before[-1:].isalnum() and inside[-1].isalnum())
