"""The decorators that course code uses.

A build finds them in the syntax tree without importing the module, so each returns its own
function, and a test or a notebook can call it directly.
"""

from collections.abc import Callable
from typing import TypeVar

Function = TypeVar("Function", bound=Callable[..., object])


def fixture(function: Function) -> Function:
    """Mark a function whose picklable value other functions receive. Pages can't see it."""
    return function


def experiment(function: Function) -> Function:
    """Mark a function whose plain value pages can quote and `expected.toml` can pin."""
    return function


def chart(*, alt: str, size: tuple[float, float] | None = None) -> Callable[[Function], Function]:
    """Mark a function that draws on its first parameter: `ax`, or `figure` for several panels.

    `alt` states the finding for readers who can't see it; `size` is in inches.
    """

    def mark(function: Function) -> Function:
        vars(function)["chart"] = (alt, size)
        return function

    return mark
