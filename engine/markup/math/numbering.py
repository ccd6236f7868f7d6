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
    def __init__(self, anchor: Callable[[str], str], next_number: Callable[[], object]) -> None:
        self._anchor = anchor
        self._next_number = next_number

    def number(self, equation: Equation) -> tuple[Tag | None, list[Label]]:
        """A label always brings a number, since a reference to it must show one."""
        tag = equation.tag
        if tag is None:
            if not (equation.numbered or equation.label_names):
                return None, []
            number = self._next_number()
            tag = Tag(str(number), f"<mtext>({number})</mtext>")
        return tag, [Label(name, tag.text, self._anchor(name)) for name in equation.label_names]
