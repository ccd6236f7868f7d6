"""The decorators that course code uses.

A build finds them in the syntax tree without importing the module, so each returns its own
function, and a test or a notebook can call it directly.

`inputs` names the files, folders or patterns that a function reads through another program or a
connection. Without it, such a function runs on every build.
"""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any, TypeVar, overload

Function = TypeVar("Function", bound=Callable[..., object])
Inputs = Iterable[str | PathLike[str]]


@overload
def fixture(function: Function, /) -> Function: ...
@overload
def fixture(*, inputs: Inputs) -> Callable[[Function], Function]: ...
def fixture(function: Any = None, /, *, inputs: Inputs | None = None) -> Any:
    """Mark a function whose picklable value other functions receive. Pages can't see it."""
    return function or _marker(inputs=inputs)


@overload
def experiment(function: Function, /) -> Function: ...
@overload
def experiment(*, inputs: Inputs) -> Callable[[Function], Function]: ...
def experiment(function: Any = None, /, *, inputs: Inputs | None = None) -> Any:
    """Mark a function whose plain value pages can quote and `expected.toml` can pin."""
    return function or _marker(inputs=inputs)


def chart(
    *, alt: str, size: tuple[float, float] | None = None, inputs: Inputs | None = None
) -> Callable[[Function], Function]:
    """Mark a function that draws on its first parameter: `ax`, or `figure` for several panels.

    `alt` states the finding for readers who can't see it; `size` is in inches.
    """
    return _marker(chart=(alt, size), inputs=inputs)


def _marker(**marks: object) -> Callable[[Function], Function]:
    def mark(function: Function) -> Function:
        vars(function).update(marks)
        return function

    return mark
