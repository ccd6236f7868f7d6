"""Equation numbers, which run through a lesson."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple


class Label(NamedTuple):
    name: str
    number: str  # Plain text, without brackets: "2", or a `\tag`'s text.
    anchor: str


class Tag(NamedTuple):
    text: str
    mathml: str  # With its brackets, if it has them.


@dataclass
class Equation:
    """What the commands in one equation, or in one row of several, said about its number."""

    numbered: bool
    tag: Tag | None = None
    label_names: list[str] = field(default_factory=list)


class Numbering:
    def __init__(self, anchor: Callable[[str], str]) -> None:
        self._anchor = anchor
        self._count = 0

    def number(self, equation: Equation) -> tuple[Tag | None, list[Label]]:
        """A label always brings a number, since a reference to it must show one."""
        tag = equation.tag
        if tag is None:
            if not (equation.numbered or equation.label_names):
                return None, []
            self._count += 1
            tag = Tag(str(self._count), f"<mtext>({self._count})</mtext>")
        return tag, [Label(name, tag.text, self._anchor(name)) for name in equation.label_names]
