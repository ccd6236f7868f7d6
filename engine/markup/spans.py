"""The stretches of a lesson that are not Markdown: code, formulas, comments and Jinja's tags."""

import re
from typing import NamedTuple

from engine.markup.math import ENVIRONMENTS

_JINJA_BLOCKS = ("if", "for", "claim", "macro", "call", "filter", "with", "block", "autoescape")
_START = re.compile(r"[{`$\\]|<[!a-zA-Z]|\[\^|:::")
_NEXT_LINE = r"\n(?![ \t>]*+\n)"
_ANY_LINE = r"\n(?![ \t>]*+(?::::|```|~~~))"
_WORDS = r"\\(?:text[a-z]*+|[mh]box)\{(?>(?:[^{}\n]++|\{[^{}\n]*+\})*)\}"
"""Inside a formula, and free to hold formulas of their own."""
_ENVIRONMENT = "|".join(map(re.escape, ENVIRONMENTS))
# No body may hold its own opener, so that one left unclosed costs no more than the gap to the next.
SPAN = re.compile(
    rf"""(?P<tag>\{{[{{%])
    | (?P<attributes>(?<!\$)\{{(?:\#[\w:.-]++(?=[\s}}])|:?[ ]?\.[a-z]|(?<=\)\{{)[ ]?[\w-]++=)
        [^{{}}\n]*+(?<!\#)\}})
    | (?P<jinja_comment>\{{\#(?>(?:[^{{\#]++|(?!\{{\#|\#\}}).)*)\#\}})
    | (?P<comment><!(?=--)(?>(?:[^-]++|-(?!->))*)-->)|(?P<open_comment><!--)
    | (?P<verbatim><(?P<element>(?i:script|style|pre|textarea))(?=[\s>])
        (?>(?:[^<]++|(?!</?(?i:(?P=element))\b).)*)</(?i:(?P=element))>)
    | (?P<ticks>`{{1,20}}+)(?!`)
        (?P<code>(?>(?:[^`\n]++|{_NEXT_LINE}|(?!(?P=ticks)(?!`))`++)+))(?P=ticks)
    | \$\$(?P<dollars>(?=[ \t]*+\n)(?>(?:[^$\\\n]++|\\.|\$(?!\$)|{_ANY_LINE})+)
        (?=\$\$[ \t]*+(?:\n|\Z))
        | (?>(?:[^$\\\n]++|\\.|\$(?!\$)|(?={_NEXT_LINE}){_ANY_LINE})+))\$\$
    | \\\[(?P<brackets>(?>(?:[^\\\n]++|\\[^\[\]]|(?={_NEXT_LINE}){_ANY_LINE})+))\\\]
    | (?P<environment>\\begin\{{(?P<name>{_ENVIRONMENT})\}}
        (?>(?:[^\\\n]++|{_ANY_LINE}|(?!\\(?:begin|end)\{{(?P=name)\}})\\.)*)\\end\{{(?P=name)\}})
    | \\\((?P<parentheses>(?>(?:[^\\\n]++|\\[^()]|{_NEXT_LINE})+))\\\)
    | \$(?!\s|\{{[{{%])(?P<dollar>(?>(?:[^$`\\\n]++|{_WORDS}|\\.|{_NEXT_LINE})+))
        (?<!\s)\$(?!\d|\{{\{{)
    | (?P<reference>\\(?:eq)?ref\{{[^{{}}\n]++\}})
    | \[\^(?P<footnote>[^\s\[\]{{}}]++)\]
    | (?P<literal>\\\$|\{{\#)
    | (?P<line_break>\\(?=\n[ \t]*+\S))
    | (?P<colons>:::++)
    | (?P<text>\\[\\`]|`++|\$\$)""",
    re.VERBOSE | re.DOTALL,
)
_KINDS = {
    **dict.fromkeys(("dollars", "brackets", "environment"), "display_math"),
    **dict.fromkeys(("parentheses", "dollar"), "math"),
}
_IN_TAG = re.compile(r"""\"(?>(?:[^"\\]++|\\.)*)"|'(?>(?:[^'\\]++|\\.)*)'|%\}|[{}]""", re.DOTALL)
_END_RAW = re.compile(r"\{%[-+]?\s*+endraw\s*+[-+]?%\}")
_KEYWORD = re.compile(r"\{%[-+]?\s*+(\w*+)")
_ASSIGNMENT = re.compile(r"\{%[-+]?\s*+set\s[\w\s,.()]++=")


class Span(NamedTuple):
    kind: str
    start: int
    stop: int
    line: int
    text: str
    """Its content. For a Jinja tag, the whole tag."""
    info: str = ""
    """What follows a fence's opening mark, or a Jinja statement's first word."""
    answer: int = 0
    """The line of the solution or graded key that it belongs to."""

    @property
    def runs(self) -> bool:
        return self.kind == "fence" and "run" in self.info.lower().split()[1:]

    @property
    def nesting(self) -> int:
        """1 if it opens a Jinja block, and -1 if it closes one."""
        if self.kind != "statement":
            return 0
        if self.info in _JINJA_BLOCKS or (self.info == "set" and not _ASSIGNMENT.match(self.text)):
            return 1
        return -self.info.startswith("end")


class Unclosed(Exception):
    """Its arguments are where the span starts, and the next step."""


class Lexer:
    """Finds spans in the lines that the block grammar hands it, which are never code."""

    def __init__(self, text: str) -> None:
        self.spans: list[Span] = []
        self.position = 0
        self.jinja_depth = 0
        self.raw_line = 0
        """Of the `{% raw %}` that is open."""
        self._text = text

    def next_span(self, stop: int, line: int) -> Span | None:
        """The next that starts before `stop`. The caller must `take` it, or `refuse` it."""
        text = self._text
        while start := _START.search(text, self.position, stop):
            found = SPAN.match(text, start.start())
            self.position = start.start() + 1
            if found and (found["text"] or found["colons"]):
                self.position = found.end()
            if found and not found["text"] and (span := self._span(found, line)):
                return span
        self.position = max(self.position, stop)
        return None

    def take(self, span: Span) -> None:
        self.position = span.stop
        if span.info in ("raw", "endraw") and span.kind == "statement":
            self.raw_line = span.line if span.info == "raw" else 0
            span = span._replace(kind="jinja_comment")
        self.jinja_depth = max(0, self.jinja_depth + span.nesting)
        self.spans.append(span)

    def refuse(self, span: Span) -> None:
        """Its opening mark is text after all."""
        while span.kind == "code" and self._text[self.position] == "`":
            self.position += 1

    def _span(self, found: re.Match[str], line: int) -> Span | None:
        text, start, stop = self._text, found.start(), found.end()
        group = str(found.lastgroup)
        kind = _KINDS.get(group, group)
        closes_raw = self.raw_line and _END_RAW.match(text, start)
        if self.raw_line and kind in ("tag", "jinja_comment", "attributes") and not closes_raw:
            return Span("literal", start, start + 1, line, "{")
        if kind == "colons":
            return Span("literal", start, stop, line, found[0]) if self.raw_line else None
        if kind == "open_comment":
            raise Unclosed(start, "this comment is never closed. End it with -->.")
        if kind == "tag":
            tag = text[start : self._tag_end(start)]
            keyword = _KEYWORD.match(tag)
            kind = "statement" if keyword else "expression"
            return Span(kind, start, start + len(tag), line, tag, keyword[1] if keyword else "")
        return Span(kind, start, stop, line, found[group].removeprefix("\\" * (kind == "literal")))

    def _tag_end(self, start: int) -> int:
        opener = self._text[start : start + 2]
        closer = "}}" if opener == "{{" else "%}"
        depth = 0
        for token in _IN_TAG.finditer(self._text, start + 2):
            if depth == 0 and self._text.startswith(closer, token.start()):
                return token.start() + 2
            depth += {"{": 1, "}": -1, "%}": -1}.get(token[0], 0)
            if depth < 0:
                break
        raise Unclosed(
            start,
            f"this {opener} is never closed. End it with {closer} and check its quotes, or put it "
            "in backticks to show it as typed.",
        )
