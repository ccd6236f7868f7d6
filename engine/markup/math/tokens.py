"""TeX's tokens: a command, a run of spaces, or one character."""

import re
from collections.abc import Iterable, Iterator, Sequence

LONGEST = 10_000
TEXT_COMMANDS = frozenset(
    ["\\text" + font for font in ("", "rm", "sf", "tt", "it", "bf", "sc", "up", "md", "sl")]
    + [r"\textnormal", r"\emph", r"\fbox", r"\mbox", r"\hbox"]
)
# A computed value is one token: this, then its HTML. No source can spell it.
VALUE = "\\val "

_TOKEN = re.compile(r"(\\[a-zA-Z]+)\s*|(\\.|\s+|.)", re.DOTALL)
_COMMENT = re.compile(r"%[^\n]*\n?[ \t]*")
_ENDS_IN_WORD = re.compile(r"(?<!\\)(?:\\\\)*\\[a-zA-Z]+\Z")
_BRACE = re.compile(r"[{}]")


def tokenize(latex: str, values: Sequence[str] = ()) -> list[str]:
    """Leaves out comments. `values` holds the HTML of each `\\val`."""
    if "%" not in latex and "\\val" not in latex:
        return [word or other for word, other in _TOKEN.findall(latex)]
    remaining = iter(values)
    tokens = [token for token, _, _ in _scan(latex)]
    if tokens.count(VALUE) != len(values):
        raise ValueError("a \\val has no value in this formula. Write the number itself here.")
    return [VALUE + next(remaining) if token == VALUE else token for token in tokens]


def split_values(latex: str) -> tuple[str, ...]:
    """LaTeX and the expressions of its `\\val{…}` by turns, beginning and ending with LaTeX."""
    if "\\val" not in latex:
        return (latex,)
    parts, done = [], 0
    for token, start, end in _scan(latex):
        if token == VALUE:
            parts += [latex[done:start], latex[latex.index("{", start) + 1 : end - 1]]
            done = end
    return (*parts, latex[done:])


def join(pieces: Iterable[str]) -> str:
    """LaTeX again, with a space wherever a command would run into a letter."""
    latex = ""
    for piece in pieces:
        if piece[:1].isalpha() and "\\" in latex[-40:] and _ENDS_IN_WORD.search(latex[-40:]):
            latex += " "
        latex += piece
    return latex


def bad_latex(reason: str) -> ValueError:
    return ValueError(
        f"bad LaTeX in this formula: {reason}. Mend it, or write \\$ for a dollar sign."
    )


def is_command(token: str) -> bool:
    return token.startswith("\\") and len(token) > 1 and not token.startswith(VALUE)


def _scan(latex: str) -> Iterator[tuple[str, int, int]]:
    position, previous = 0, ""
    in_text = [False]  # For each open brace.
    closing = _closing_braces(latex)
    while match := _TOKEN.match(latex, position):
        token, start, position = match[1] or match[2], match.start(), match.end()
        if token == "\\val" and position in closing:
            token, position = VALUE, closing[position] + 1
        elif token == "{":
            in_text.append(in_text[-1] or previous in TEXT_COMMANDS)
        elif token == "}" and len(in_text) > 1:
            in_text.pop()
        elif token == "%" and (comment := _COMMENT.match(latex, start)):
            # In `\text{95% sure}` a comment would swallow the brace, so it is a percent sign.
            if not (in_text[-1] and _closes_group(latex, start, comment.end())):
                position = comment.end()
                continue
            token = "\\%"
        previous = token
        yield token, start, position


def _closing_braces(latex: str) -> dict[int, int]:
    """By characters, not tokens: `%` and `\\` mean something else in a value's expression."""
    opened, closing = [], {}
    for brace in _BRACE.finditer(latex):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened:
            closing[opened.pop()] = brace.start()
    return closing


def _closes_group(latex: str, start: int, end: int) -> bool:
    depth = 0
    for brace in _BRACE.finditer(latex, start, end):
        depth += 1 if brace[0] == "{" else -1
        if depth < 0:
            return True
    return False
