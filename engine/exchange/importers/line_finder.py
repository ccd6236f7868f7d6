"""Line numbers for a parser that keeps none, by following its words through the source."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import NamedTuple

from engine.exchange.importers.summary import Place

_WORDS = re.compile(r"[^\W_]++(?>(?:[ ./-][^\W_]++)*)")
_NEAR = 2000
_TELLING = 20
"""Words this long are looked for at any distance. Shorter ones often match by chance."""


class Line(NamedTuple):
    text: str
    place: Place


def lines_of(text: str, start: Place) -> list[Line]:
    return [Line(line, start.down(row)) for row, line in enumerate(text.split("\n"))]


class LineFinder:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.text = "\n".join(line.text for line in lines) + "\n"
        self._position = self._sure = 0
        """Short words may have led past the true place, which is not before `_sure`."""
        self._lines = lines
        self._starts = list(accumulate((len(line.text) + 1 for line in lines[:-1]), initial=0))

    @property
    def place(self) -> Place:
        return self._lines[bisect_right(self._starts, self._position) - 1].place

    def follow(self, parsed: str) -> Place:
        """Move past this text, and say where it starts. Stay, if it is not there."""
        first = None
        for words in _WORDS.findall(parsed) or filter(str.isascii, parsed.split()[:1]):
            is_telling = len(words) >= _TELLING
            span = (self._sure, None) if is_telling else (self._position, self._position + _NEAR)
            if (found := self.text.find(words, *span)) >= 0:
                self._position = found + len(words)
                self._sure = self._position if is_telling else self._sure
                first = first or self.place
        return first or self.place

    @contextmanager
    def aside(self, start: str = "") -> Iterator[None]:
        """For text that the parser gives out of order. It begins here, or at `start`."""
        before = self._position, self._sure
        if start:
            self._position = self._sure = max(0, self.text.find(start))
        yield
        self._position, self._sure = before
