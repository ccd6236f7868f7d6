"""Write a lesson out for Jinja, with a placeholder for what Jinja and Markdown must not read."""

import re
from bisect import bisect_right
from typing import NamedTuple

from engine.markup.document import Source
from engine.markup.editions import key_start
from engine.markup.math import split_values
from engine.markup.placeholders import placeholder
from engine.markup.spans import Span
from engine.markup.tree import NOTHING

_BLOCKS = ("fence", "indented_code", "verbatim")
_SILENT = ("statement", "jinja_comment")
_MARGIN = re.compile(r"[ \t>]*+")
_LIST_MARKS = re.compile(r"(?>(?:[ \t>]++|(?:[-*+]|\d{1,9}[.)])[ \t])*)")
_REST_OF_LINE = re.compile(r"[ \t]*+\n")


class Tag(NamedTuple):
    text: str
    """What stands between its braces."""
    line: int
    answer: int
    margin: str
    file: int = 0
    """For an include or an import, the number of that file."""


class Template:
    """Each tag opens with a line break, so that a node's line number says which tag made it."""

    def __init__(self, lesson: Source, spans: dict[Source, list[Span]]) -> None:
        self.texts: list[tuple[int, str]] = []
        """Each file's, after the number of template lines above it."""
        self.lines: list[int] = []
        """The source line of each template line."""
        self.tags: dict[int, Tag] = {}
        """By template line, counted from one."""
        self.embedded: list[Span] = []
        """What each placeholder stands for."""
        self.sources = [lesson]
        """The files that this edition includes."""
        for source in self.sources:  # It grows as includes are met.
            self._source, self._parts = source, list[str]()
            above = len(self.lines)
            self.lines.append(source.file.first_line)
            self._write_file(spans[source])
            self.texts.append((above, "".join(self._parts)))

    @property
    def needs_jinja(self) -> bool:
        return bool(self.tags) or "{%" in self.texts[0][1]

    def _write_file(self, spans: list[Span]) -> None:
        source, position = self._source, 0
        choices = (node for node in source.tree.walk() if node.kind == "choice")
        keys = {key_start(source, choice) for choice in choices}
        spans = [span for span in spans if span.kind != "footnote"]
        vanishing = self._statement_lines(spans)
        for span in spans:
            start, stop = vanishing.get(span.start, (span.start, span.stop))
            self._copy(position, start)
            if span.kind == "expression" and span.start in keys:
                self._tag(span, "{%", f" if ({_inside(span)}) ", "%}x{% else %} {% endif %}")
            else:
                self._span(span)
            if stop > span.stop and source.file.text[stop - 1] == "\n":
                self._next_line_is(self._line_at(stop))
            position = stop
        self._copy(position, len(source.file.text))
        if not source.file.text.endswith("\n"):
            self._write("\n", self._line_at(len(source.file.text)))

    def _statement_lines(self, spans: list[Span]) -> dict[int, tuple[int, int]]:
        """A line of statements leaves no blank line, which would end a table or a list."""
        text = self._source.file.text
        extents: dict[int, tuple[int, int]] = {}
        run: list[tuple[int, int]] = []
        for span in spans:
            line_start = self._source.line_starts[self._line_at(span.start) - self._first_line]
            trims = span.kind == "statement" and "-" in (span.text[2], span.text[-3])
            if span.kind not in _SILENT or trims or span.info == "include":
                run = []
            elif run and not text[run[-1][1] : span.start].strip(" \t"):
                run.append((span.start, span.stop))
            else:
                alone = _MARGIN.fullmatch(text, line_start, span.start)
                run, margin_start = [(span.start, span.stop)] if alone else [], line_start
            if run and (rest := _REST_OF_LINE.match(text, span.stop)):
                ends = [*(start for start, _ in run[1:]), rest.end()]
                starts = [margin_start, *ends]
                extents |= {at: (starts[n], ends[n]) for n, (at, _) in enumerate(run)}
                run = []
        return extents

    def _span(self, span: Span) -> None:
        if span.kind == "replaced":
            self._write(span.text, span.line)
        elif span.kind == "comment":
            self._parts.append(NOTHING)
        elif included := self._source.included_by(span):
            self._include(span, included)
        elif span.kind in ("expression", "statement"):
            opener = span.text[: 2 + (span.text[2] in "-+")]
            self._tag(span, opener, span.text[len(opener) : -2], span.text[-2:])
        elif span.kind != "jinja_comment":
            self._embed(span)

    def _include(self, span: Span, included: Source) -> None:
        """Included text is indented as its tag is, so that it stays in its list or quotation."""
        self.sources.append(included)
        opener, closer = ("{%" + "-" * (span.text[2] == "-"), "-" * (span.text[-3] == "-") + "%}")
        if span.info == "include":
            opener, closer = (
                f"{opener} filter _in_margin({self._margin(span)!r}) %}}{{%",
                f"%}}{{% endfilter {closer}",
            )
        self._tag(span, opener, _inside(span), closer, len(self.sources) - 1)

    def _margin(self, span: Span) -> str:
        """What a further line needs, to stay in the same lists and quotations."""
        source = self._source
        marks = _LIST_MARKS.match(
            source.file.text, source.line_starts[span.line - self._first_line]
        )
        return re.sub(r"[^\s>]", " ", marks[0]) if marks else ""

    def _embed(self, span: Span) -> None:
        number = len(self.embedded)
        self.embedded.append(span)
        if "math" in span.kind and (values := split_values(span.text)[1::2]):
            self._parts.append(f"{{% call _formula({number}) %}}")
            for value in values:
                self._tag(span, "{{", " ".join(value.split()), " }};")
            self._parts.append("{% endcall %}")
            return
        starts_line = self._parts[-1].rstrip(" \t>").endswith("\n") or not span.start
        # CommonMark reads the rest of such a line as HTML too.
        self._parts.append(NOTHING if span.kind == "verbatim" and starts_line else "")
        self._parts.append(placeholder(number, block=span.kind in _BLOCKS))
        if span.runs:
            self._tag(span, "{%", f"set _ = _ran({span.line}, {span.answer})", "%}")

    def _tag(self, span: Span, opener: str, inside: str, closer: str, file: int = 0) -> None:
        first = len(self.lines) + 1
        self._parts.append(f"{opener}\n{inside}{closer}")
        self.lines += range(span.line, span.line + inside.count("\n") + 1)
        tag = Tag(
            " ".join(inside.removesuffix("-").split()),
            span.line,
            span.answer,
            self._margin(span),
            file,
        )
        self.tags |= dict.fromkeys(range(first, len(self.lines) + 1), tag)

    def _copy(self, start: int, stop: int) -> None:
        text = self._source.file.text[start:stop]
        self._write(text, self._line_at(start) if "\n" in text else 0)

    def _write(self, text: str, line: int) -> None:
        self._parts.append(text)
        self.lines += range(line + 1, line + 1 + text.count("\n"))

    def _next_line_is(self, line: int) -> None:
        """After a line that vanished."""
        if self.tags:
            self._parts.append("{#\n#}")
            self.lines.append(line)
        else:
            self.lines[-1] = line

    def _line_at(self, position: int) -> int:
        return self._first_line + bisect_right(self._source.line_starts, position) - 1

    @property
    def _first_line(self) -> int:
        return self._source.file.first_line


def _inside(tag: Span) -> str:
    return tag.text[2:-2].strip("-+")
