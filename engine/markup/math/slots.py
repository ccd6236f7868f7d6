"""Placeholders that pass through math-core, for what it can't make or mustn't read."""

import re
from collections.abc import Sequence

_TEXT = "lpslot{}x"
_TEXT_SLOT = re.compile(r"<mtext>lpslot(\d+)x</mtext>|lpslot(\d+)x")
_FIRST_COLOUR = 0xA7C391
_COLOUR = re.compile(r'(?<=style=")color:#([0-9A-F]{6});')
_ROW = "<mtr>"
_OUTER_ROW = _ROW + '<mtd style="width: '


class Slots:
    def __init__(self) -> None:
        self._texts: list[tuple[str, str]] = []  # For a whole element, and for part of one.
        self._styles: list[str] = []
        self._anchors: dict[str, str] = {}

    def value(self, html: str) -> str:
        return rf"{{\text{{{self._add(f'<mn>{html}</mn>', html)}}}}}"

    def text(self, html: str) -> str:
        return rf"{{\text{{{self._add(f'<mtext>{html}</mtext>', html)}}}}}"

    def number(self, mathml: str, anchors: Sequence[str]) -> str:
        """Ends a row. The first anchor goes on the row, so that a link shows all of it."""
        others = "".join(f'<mspace id="{anchor}"></mspace>' for anchor in anchors[1:])
        placeholder = self._add(others + mathml, "")
        if anchors:
            self._anchors[placeholder] = anchors[0]
        return rf"\tag*{{{placeholder}}}"

    def style(self, css: str) -> str:
        """Styles the rest of the group. A colour is the one style that math-core passes on."""
        self._styles.append(css)
        return rf"\color[HTML]{{{_FIRST_COLOUR + len(self._styles) - 1:06X}}}"

    def fill(self, markup: str) -> str:
        found = sorted(int(whole or part) for whole, part in _TEXT_SLOT.findall(markup))
        if found != list(range(len(self._texts))):
            raise ValueError(
                "a \\val, a reference or a number was lost in this formula. "
                "Move it out of the command around it."
            )
        for placeholder, anchor in self._anchors.items():
            row = markup.rindex(_OUTER_ROW, 0, markup.index(placeholder))
            markup = f'{markup[:row]}<mtr id="{anchor}">{markup[row + len(_ROW) :]}'
        return _TEXT_SLOT.sub(self._text_for, _COLOUR.sub(self._style_for, markup))

    def _add(self, whole: str, part: str) -> str:
        self._texts.append((whole, part))
        return _TEXT.format(len(self._texts) - 1)

    def _text_for(self, slot: re.Match[str]) -> str:
        whole, part = self._texts[int(slot[1] or slot[2])]
        return whole if slot[1] else part

    def _style_for(self, colour: re.Match[str]) -> str:
        index = int(colour[1], 16) - _FIRST_COLOUR
        return self._styles[index] if 0 <= index < len(self._styles) else colour[0]
