"""markdown-it rules for formulas as MathJax finds them, which is before Markdown is read."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

LABEL = r"(?:[ \t]*+(?:\((?P<label>[^()\s]++)\)(?=[ \t]*+$)|\{\#(?P<id>[^{}\s]++)[^{}\n]*+\}))?"
_ENVIRONMENT = r"(?P<bare>\\begin\{(?P<name>[a-zA-Z]+\*?)\}.*?\\end\{(?P=name)\})"
_DISPLAYED = rf"(?:\$\$(?P<dollars>(?>(?:[^$\\]++|\\.|\$(?!\$))+))\$\${LABEL}|{_ENVIRONMENT})"
_BLOCK = re.compile(_DISPLAYED, re.DOTALL | re.MULTILINE)
FORMULA = re.compile(
    rf"""{_DISPLAYED}
    | \\?\\\[(?P<brackets>.+?)\\?\\\]
    | \\?\\\((?P<parentheses>.+?)\\?\\\)
    | \$(?P<dollar>(?>(?:[^$`\\]++|\\(?:text\w*|mbox)\{{[^{{}}]*+\}}|\\.)+))\$""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_LOOKS_LIKE_MATH = re.compile(r"[\\^_=]|^\s*[a-zA-Z]\s*$")
_PROSE = re.compile(r"[^\W\d]{3}|^\s*\d.*[^\W\d]{2}")
_REFERENCE = re.compile(r"\\(?:eq)?ref\{[^{}\n]++\}")
_MOST_LINES = 200


def math_plugin(parser: MarkdownIt) -> None:
    """Gives `math_inline` and `math_block` tokens."""
    parser.inline.ruler.before("escape", "math", _inline)
    parser.block.ruler.before("fence", "math", _block, {"alt": ["paragraph"]})
    parser.block.ruler.before("lheading", "math_paragraph", _paragraph)


def formula_in(found: re.Match[str]) -> tuple[str, bool] | None:
    """Its LaTeX and whether it is displayed. None for prices, and for the citation `\\[1\\]`."""
    if latex := found["dollar"]:
        before_digit = found.string[found.end() : found.end() + 1].isdigit()
        tight = latex == latex.strip() and not before_digit
        is_math = (
            tight or _LOOKS_LIKE_MATH.search(latex) or not (before_digit or _PROSE.search(latex))
        )
        return (latex, False) if is_math and latex.strip() else None
    if latex := found["brackets"] or found["parentheses"]:
        return (latex, bool(found["brackets"])) if _LOOKS_LIKE_MATH.search(latex) else None
    return found["dollars"] or found["bare"], True


def _inline(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] == "\\" and (reference := _REFERENCE.match(state.src, state.pos)):
        if not silent:
            state.push("math_inline", "math", 0).content = reference[0]
        state.pos = reference.end()
        return True
    found = state.src[state.pos] in "$\\" and FORMULA.match(state.src, state.pos, state.posMax)
    formula = found and formula_in(found)
    if not (found and formula):
        return False
    if not silent:
        token = state.push("math_block" if formula[1] else "math_inline", "math", 0)
        token.content, token.info = formula[0], found["label"] or found["id"] or ""
    state.pos = found.end()
    return True


def _block(state: StateBlock, row: int, end: int, silent: bool) -> bool:
    """A formula on lines of its own, which may be blank or look like a list."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    if not line(row).startswith(("$$", "\\begin{")) or state.is_code_block(row):
        return False
    if silent and _ends_inline_formula(state, row):
        return False
    lines: list[str] = []
    for number in range(row, min(end, row + _MOST_LINES)):
        lines.append(line(number).rstrip())
        if lines[-1].startswith(("```", "~~~", ":::")):
            return False
        closes = "$$" in lines[-1] or "\\end{" in lines[-1]
        if closes and (found := _BLOCK.match("\n".join(lines))):
            break
    else:
        return False
    if found.end() < len(found.string):
        return False
    if not silent:
        token = state.push("math_block", "math", 0)
        token.content = found["dollars"] or found["bare"]
        token.info = found["label"] or found["id"] or ""
        state.line = number + 1
        token.map = [row, state.line]
    return True


def _paragraph(state: StateBlock, row: int, end: int, silent: bool) -> bool:
    """One whose first line opens a displayed formula, which blank lines then don't end."""
    first = state.src[state.bMarks[row] : state.eMarks[row]]
    if first.count("$$") != 1 or "`" in first:
        return False
    for last in range(row + 1, min(end, row + _MOST_LINES)):
        line = state.src[state.bMarks[last] : state.eMarks[last]]
        if "`" in line or ":::" in line or line.startswith("#"):
            return False
        if "$$" in line:
            break
    else:
        return False
    if line.count("$$") != 1 or not any(map(state.isEmpty, range(row, last))):
        return False
    state.line = last + 1
    state.push("paragraph_open", "p", 1).map = [row, state.line]
    inline = state.push("inline", "", 0)
    inline.content, inline.children = (
        state.getLines(row, state.line, state.blkIndent, False).strip(),
        [],
    )
    state.push("paragraph_close", "p", -1)
    return True


def _ends_inline_formula(state: StateBlock, row: int) -> bool:
    """Whether the paragraph so far has left a formula open, to which this line belongs."""
    so_far = state.src[state.bMarks[min(state.line, row)] : state.bMarks[row]]
    rest = FORMULA.sub("", so_far)
    return "$$" in rest or "\\begin{" in rest or "\\[" in rest or rest.rstrip().endswith("$")
