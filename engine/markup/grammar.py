"""The one grammar of a lesson's blocks: CommonMark by markdown-it, with our own rules added.

It reads a lesson twice. The source is read with a lexer, to learn what Jinja may see and what an
edition must cut. Jinja's output is read again, because a loop can write rows, items and blocks.
"""

import contextlib
import functools
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote.index import footnote_def

from engine.faults import CourseError, Fault
from engine.markup.placeholders import BLOCK, PLACEHOLDER
from engine.markup.spans import Lexer, Span, Unclosed
from engine.markup.tree import Node, tree_of

DEEPEST = 32
MOST_BLOCKS = 20_000

_BLOCK_MARK = re.compile(r":{3,}+\s*+(\S*+)\s*+(.*)")
_LAST_COMMENT = re.compile(r"(?:<!--(?>(?:(?!<!--|-->).)*)-->|\{#(?>(?:(?!\{#|#\}).)*)#\})\s*+$")
_CHOICE = re.compile(r"(?:[-*+]|\w[.)])?\s*+\[(\s*+[xX]?\s*+|\{\{.*?\}\})\](?!\()[ \t]*+")
_REPLY = re.compile(r"answer\s*+:[ \t]*+", re.IGNORECASE)
_UNDERLINE = re.compile(r"(?:=++|-++)[ \t]*+")
_STATEMENTS = re.compile(r"(?:(?:\{%(?>(?:(?!%\}).)*)%\}|\{#(?>(?:(?!#\}).)*)#\})[ \t]*+)+")
_HTML_WITH_AN_END = re.compile(r"<(?:[!?]|(?:script|pre|style|textarea)(?![^\s>]))", re.IGNORECASE)
_DEFINITION = re.compile(r"\n[ \t>]*+[:~][ \t]")
_INSIDE_ANY_LIST = 1 << 20
"""The indent given to a line of Jinja statements, which ends no list as it leaves no line."""


class Parsed(NamedTuple):
    tree: Node
    spans: list[Span]
    references: dict[str, dict[str, str]]
    """The `href` and `title` of each `[label]: address`."""


def parse_source(text: str, path: Path, first_line: int = 1) -> Parsed:
    """Raises CourseError."""
    state = _State(text, path, range(first_line, first_line + len(text) + 2), Lexer(text))
    for row in range(state.lineMax) if "{%" in text or "{#" in text else ():
        if _STATEMENTS.fullmatch(state.text_of(row)):
            state.sCount[row] = _INSIDE_ANY_LIST
    return state.run()


def parse_output(text: str, path: Path, lines: Sequence[int], *, from_jinja: bool) -> Parsed:
    """`lines` has the source line of each line. Raises CourseError."""
    return _State(text, path, lines, None, from_jinja=from_jinja).run()


class _State(StateBlock):
    def __init__(
        self,
        text: str,
        path: Path,
        lines: Sequence[int],
        lexer: Lexer | None,
        *,
        from_jinja: bool = False,
    ) -> None:
        super().__init__(text.removesuffix("\n") + "\n", _parser(), {}, [])
        self.path, self.lines, self.lexer = path, lines, lexer
        self.blocks: list[tuple[str, int, int]] = []
        """Each open `:::` block's kind, its row, and the number of quotations around it."""
        self.quotes = 0
        self.unread = 0
        """The first row that the lexer has not been through."""
        self.block_start = 0
        self.fence_indent: int | None = None
        self.may_define = bool(_DEFINITION.search(text))
        self._from_jinja = from_jinja
        self._count = 0

    def run(self) -> Parsed:
        self.md.block.tokenize(self, 0, self.lineMax)
        self.read_up_to(len(self.bMarks) - 1)
        if self.lexer and self.lexer.raw_line:
            message = "this {% raw %} is never closed. End it with {% endraw %}."
            raise CourseError(Fault(self.path, self.lexer.raw_line, message))
        for kind, row, _ in self.blocks[-1:]:
            raise self.fault(row, f'"::: {kind}" is never closed. End it with a line of :::.')
        spans = self.lexer.spans if self.lexer else []
        return Parsed(tree_of(self.tokens), spans, self.env.get("references", {}))

    def fault(self, row: int, message: str) -> CourseError:
        return CourseError(Fault(self.path, self.lines[row], message))

    def text_of(self, row: int) -> str:
        return self.src[self.bMarks[row] + self.tShift[row] : self.eMarks[row]]

    @property
    def indent_is_prose(self) -> bool:
        """Authors indent the inside of `:::` and Jinja blocks to see their structure."""
        return bool(self.blocks or self._from_jinja or (self.lexer and self.lexer.jinja_depth))

    @property
    def in_quiz(self) -> bool:
        return bool(self.blocks) and self.blocks[-1][::2] == ("quiz", self.quotes)

    def is_words(self, row: int) -> bool:
        """Most lines are, and no rule need be tried on them: they can be only prose or code."""
        text = self.text_of(row)
        return text[:1].isalpha() and "|" not in text and not self.in_quiz

    def is_code_block(self, line: int) -> bool:
        indent = self.tShift[line] if self.sCount[line] == _INSIDE_ANY_LIST else self.sCount[line]
        if not self.indent_is_prose:
            return indent - self.blkIndent > 3
        return self.fence_indent is not None and indent - self.fence_indent > 3

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        token = super().push(ttype, tag, nesting)
        token.meta["start"] = self.block_start
        self.quotes += nesting if tag == "blockquote" else 0
        self._count += nesting >= 0 and ttype != "inline" and tag not in ("tr", "td", "li")
        if self._count > MOST_BLOCKS:
            raise self.fault(0, f"over {MOST_BLOCKS:,} paragraphs and headings. Split the lesson.")
        if self.level + len(self.blocks) > 3 * DEEPEST:
            raise self.fault(self.line, f"lists and blocks nest over {DEEPEST} deep. Flatten them.")
        return token

    def add(self, kind: str, row: int, end_row: int, text: str = "", tag: str = "") -> None:
        self.line = end_row
        token = self.push(kind, tag, 0)
        token.map, token.content = [row, end_row], text

    def read_up_to(self, row: int) -> None:
        """Give the lexer the lines that markdown-it's own rules took, such as headings."""
        while self.lexer and self.unread < row:
            self.read(self.unread, lambda _: True)

    def read(self, row: int, ends_text: Callable[[int], bool]) -> int:
        """The row after this one, or after the last that a span in it runs on to."""
        lexer = self.lexer
        if lexer:
            lexer.position = max(lexer.position, self.bMarks[row])
        try:
            while lexer and (span := lexer.next_span(self.eMarks[row], self.lines[row])):
                later = range(row + 1, bisect_left(self.eMarks, span.stop) + 1)
                is_last = span.kind == "line_break" and ends_text(row + 1)
                if is_last or self._is_cut_short(
                    span, [each for each in later if ends_text(each)], later
                ):
                    lexer.refuse(span)
                    continue
                if later and self.quotes:
                    span = span._replace(text=self._without_quote_marks(span.text, later))
                lexer.take(span)
                row += len(later)
        except Unclosed as unclosed:
            raise self.fault(bisect_left(self.eMarks, unclosed.args[0]), unclosed.args[1]) from None
        self.unread = row + 1
        return row + 1

    def _is_cut_short(self, span: Span, block_starts: list[int], later: range) -> bool:
        """Jinja's tags, comments and displayed formulas hold their lines, whatever these say."""
        if self.parentType == "html":
            inner_pre = span.text[:4].lower() == "<pre" and span.start != self.block_start
            yields = inner_pre or span.kind == "math"
            return bool(later and span.kind == "code") or bool(block_starts and yields)
        if span.kind == "math":  # It may be wrapped before a sign, which then starts no list.
            return not all(
                row < self.lineMax
                and self.sCount[row] >= self.blkIndent
                and self.text_of(row)[:1] in ("+", "-", "*", ">")
                for row in block_starts
            )
        return span.kind == "code" and bool(block_starts)

    def _without_quote_marks(self, text: str, rows: range) -> str:
        first, *rest = text.split("\n")
        margins = (self.bMarks[row] - self.eMarks[row - 1] - 1 for row in rows)
        return "\n".join([first, *(line[cut:] for line, cut in zip(rest, margins, strict=False))])

    def ends_paragraph(self, row: int, first_row: int) -> bool:
        if row >= self.lineMax or self.isEmpty(row):
            return True
        if self.sCount[row] < 0 or self.is_words(row):  # Below 0, a quotation has found it goes on.
            return False
        indented = self.sCount[row] - max(self.blkIndent, self.sCount[first_row]) > 3
        if indented and self.in_quiz and self.text_of(row)[0] == ">":
            return True
        rules = self.md.block.ruler.getRules("indented" if indented else "paragraph")
        return any(rule(self, row, self.lineMax, True) for rule in rules)


def _begin(state: _State, row: int, end: int, silent: bool) -> bool:
    """Comes first wherever a block may start."""
    state.read_up_to(row)
    state.block_start = state.bMarks[row] + state.tShift[row]
    if state.lexer and state.unread > row:
        state.line = state.unread
        return True
    is_prose = state.is_words(row) and not (state.may_define or state.is_code_block(row))
    return is_prose and _paragraph(state, row, end, silent)


def _statements(state: _State, row: int, end: int, silent: bool) -> bool:
    if not (state.lexer and _STATEMENTS.fullmatch(state.text_of(row))) or state.is_code_block(row):
        return False
    state.line = state.read(row, lambda _: True)
    return True


def _block_mark(state: _State, row: int, end: int, silent: bool) -> bool:
    text = state.text_of(row)
    found = text[:3] == ":::" and _BLOCK_MARK.fullmatch(_LAST_COMMENT.sub("", text))
    if not found or state.is_code_block(row) or (state.lexer and state.lexer.raw_line):
        return False
    if silent:
        return True
    kind, title = found[1].lower(), found[2].strip()
    if state.blocks and kind in ("end", f"end{state.blocks[-1][0]}"):
        raise state.fault(row, "a block ends with a bare :::. Drop the word after it.")
    if not kind and not state.blocks:
        raise state.fault(row, "this ::: closes no block. Remove it, or name a kind after it.")
    if not kind:
        state.blocks.pop()
        state.add("block_end", row, state.read(row, lambda _: True))
        return True
    if len(state.blocks) >= DEEPEST:
        raise state.fault(row, f"blocks nest over {DEEPEST} deep. Close each with a line of :::.")
    state.add("block", row, state.read(row, lambda _: True), title)
    state.tokens[-1].info = kind
    state.blocks.append((kind, row, state.quotes))
    return True


def _quiz_part(state: _State, row: int, end: int, silent: bool) -> bool:
    """A choice or a numeric answer. It runs to the next one, or to the end of the quiz."""
    text = state.text_of(row) if state.in_quiz else ""
    found = text and (_CHOICE.match(text) or _REPLY.match(text))
    if not found or silent:
        return bool(found)
    if found.re is _REPLY:
        state.add("reply", row, state.read(row, lambda _: True), text[found.end() :].strip())
        return True
    state.add("choice", row, row + 1, found[1])
    state.block_start += found.end()
    return _paragraph(state, row, end, silent)


def _placed_block(state: _State, row: int, end: int, silent: bool) -> bool:
    """The placeholder of a listing, a chart or a table."""
    text = state.text_of(row)
    if text[:1] != BLOCK:
        return False
    if not silent and PLACEHOLDER.fullmatch(text.rstrip()):
        state.add("paragraph", row, row + 1, text.rstrip())
        return True
    return silent or _paragraph(state, row, end, silent)


def _table(state: _State, row: int, end: int, silent: bool) -> bool:
    """In the source, a bar may belong to a filter or a formula."""
    return not state.lexer and rules_block.table(state, row, end, silent)


def _code(state: _State, row: int, end: int, silent: bool) -> bool:
    if silent or not rules_block.code(state, row, end, silent):
        state.fence_indent = state.sCount[row]
        found = rules_block.fence(state, row, end, silent)
        state.fence_indent = None
        if silent or not found:
            return found
    token = state.tokens[-1]
    if token.type == "fence" and token.content.count("\n") != state.line - row - 2:
        message = f"this code fence is never closed. End it with a line of {token.markup}"
        within = ", indented as the first is" if state.level else ""
        raise state.fault(row, f"{message}{within}.")
    token.content = token.content.removesuffix("\n")
    if state.lexer:
        kind = "fence" if token.type == "fence" else "indented_code"
        stop, line = state.eMarks[state.line - 1], state.lines[row]
        state.lexer.take(Span(kind, state.block_start, stop, line, token.content, token.info))
        state.unread = state.line
    return True


@contextlib.contextmanager
def _at_own_indent(state: _State, row: int, silent: bool) -> Iterator[None]:
    """Where indented text is prose, a list's items and a note's text count from its first line."""
    indent = state.blkIndent
    if state.indent_is_prose and state.sCount[row] - indent > 3 and not silent:
        state.blkIndent = state.sCount[row]
    yield
    state.blkIndent = indent


def _list(state: _State, row: int, end: int, silent: bool) -> bool:
    if silent or not state.indent_is_prose:
        return rules_block.list_block(state, row, end, silent)
    with _at_own_indent(state, row, silent):
        return rules_block.list_block(state, row, end, silent)


def _footnote(state: _State, row: int, end: int, silent: bool) -> bool:
    if not state.src.startswith("[^", state.bMarks[row] + state.tShift[row]):
        return False
    first, start = len(state.tokens), state.block_start
    with _at_own_indent(state, row, silent):
        found = footnote_def(state, row, end, silent)
    if found and not silent:
        state.tokens[first].meta["start"] = start
    return found


def _html(state: _State, row: int, end: int, silent: bool) -> bool:
    """As in CommonMark, but our own blocks need no blank line after a tag."""
    if state.text_of(row)[:1] != "<":
        return False
    to_blank_line = not _HTML_WITH_AN_END.match(state.text_of(row))
    found = rules_block.html_block(state, row, row + 1 if to_blank_line else end, silent)
    if silent or not found:
        return found

    def ends(later: int) -> bool:
        if not to_blank_line:
            return later >= state.line
        if later >= end or state.isEmpty(later) or state.sCount[later] < state.blkIndent:
            return True
        return _block_mark(state, later, end, True) or _quiz_part(state, later, end, True)

    parent, state.parentType = state.parentType, "html"
    last = row
    while last == row or not ends(last):
        last = state.read(last, ends)
    state.parentType = parent
    state.tokens.pop()
    state.add("html", row, last, state.getLines(row, last, state.blkIndent, False))
    return True


def _paragraph(state: _State, row: int, end: int, silent: bool) -> bool:
    """And a heading that is underlined."""
    ends = functools.partial(state.ends_paragraph, first_row=row)

    def underlines(later: int) -> bool:
        near = later < end and 0 <= state.sCount[later] - state.blkIndent < 4
        return near and bool(_UNDERLINE.fullmatch(state.text_of(later)))

    parent, state.parentType = state.parentType, "paragraph"
    last = row
    while last == row or not (underlines(last) or ends(last)):
        last = state.read(last, lambda later: underlines(later) or ends(later))
    state.parentType = parent
    first = state.src[state.block_start : state.eMarks[row]]
    text = "\n".join([first, *map(state.text_of, range(row + 1, last))]).strip(" \t\n")
    if underlines(last):
        state.add("heading", row, last + 1, text, "h1" if "=" in state.text_of(last) else "h2")
        return True
    # With an opening and a closing token, as markdown-it's lists expect of a paragraph.
    state.push("paragraph_open", "p", 1).map = [row, last]
    state.add("inline", row, last, text)
    state.push("paragraph_close", "p", -1)
    return True


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """An address may hold placeholders, and is checked as it was typed."""
        return url


@functools.cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"maxNesting": 4 * DEEPEST}).enable("table").use(deflist_plugin)
    ruler: Any = parser.block.ruler
    interrupts = ["paragraph", "reference", "blockquote"]
    always = {"alt": [*interrupts, "list", "indented"]}
    ruler.before("table", "begin", _begin)
    ruler.before("table", "statements", _statements)
    ruler.before("table", "block_mark", _block_mark, always)
    ruler.before("table", "quiz_part", _quiz_part, always)
    ruler.before("table", "placed_block", _placed_block, always)
    ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    ruler.at("code", _code, always)
    ruler.at("list", _list, {"alt": interrupts})
    ruler.before("reference", "footnote", _footnote, {"alt": ["paragraph", "reference"]})
    ruler.at("html_block", _html, {"alt": interrupts})
    ruler.at("paragraph", _paragraph)
    ruler.disable(["fence", "lheading"])
    return parser
