"""Take the marks out of Jinja's output: where each line came from, and where each claim stands."""

import re
from collections.abc import Callable
from typing import NamedTuple

from engine.markup.placeholders import BLOCK, CLAIM_END, CLAIM_START, END, LINE

_MARK = re.compile(f"([{LINE}{CLAIM_START}])([0-9]{{1,9}}){END}|{CLAIM_END}|\n")
_ENDS_A_BLOCK = re.compile(rf"(?:^[\s>]*:{{3,}}|{BLOCK}[0-9]+{END})\Z", re.MULTILINE)


class PlacedClaim(NamedTuple):
    number: int
    row: int
    markdown: str


class Output(NamedTuple):
    text: str
    lines: list[int]
    """The source line of each row."""
    claims: list[PlacedClaim]


def read_output(output: str, mark_after: Callable[[int], str]) -> Output:
    """`mark_after` gives what must follow a claim's last word."""
    parts: list[str] = []
    lines, position, known = [1], 0, False
    claims: list[PlacedClaim] = []
    started: list[tuple[int, int]] = []
    for found in _MARK.finditer(output):
        parts.append(output[position : found.start()])
        position = found.end()
        if found[0] == "\n":
            parts.append("\n")
            lines.append(lines[-1])
            known = False
        elif found[1] == LINE:
            # The last line of an included file also ends the line of its tag.
            lines[-1], known = lines[-1] if known else int(found[2]), True
        elif found[1]:
            started.append((len(claims), len(parts)))
            claims.append(PlacedClaim(int(found[2]), len(lines) - 1, ""))
        elif started:
            index, first = started.pop()
            text = "".join(parts[first:])
            claims[index] = claims[index]._replace(markdown=text)
            if mark := mark_after(claims[index].number):
                sentence = text.rstrip()
                gap = "\n" if _ENDS_A_BLOCK.search(sentence) else " "
                parts[first:] = [sentence + gap + mark + text[len(sentence) :]]
                lines += lines[-1:] * (gap == "\n")
    return Output("".join([*parts, output[position:]]), lines, claims)
