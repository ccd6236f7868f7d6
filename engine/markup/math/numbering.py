"""Equation numbers."""

from typing import NamedTuple


class Label(NamedTuple):
    name: str
    number: str  # Plain text, without brackets.
    anchor: str
