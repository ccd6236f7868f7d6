"""A lesson and the files that it includes, each as a tree."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from engine.faults import CourseError, Fault
from engine.markup.grammar import DEEPEST, parse_source
from engine.markup.jinja_syntax import file_named
from engine.markup.lesson_text import File
from engine.markup.placeholders import without_reserved
from engine.markup.spans import Span
from engine.markup.tree import Node

MOST_INCLUDES = 1000
MOST_INCLUDED_TEXT = 4 << 20

Reader = Callable[[str, Path], tuple[Path, str]]
"""Finds and reads a file by the name that another gives it. Raises ValueError."""


@dataclass(eq=False)
class Source:
    file: File
    tree: Node
    spans: list[Span]
    included: dict[int, "Source"] = field(default_factory=dict)
    """By where the tag that names it starts."""

    def walk(self) -> Iterator["Source"]:
        yield self
        for source in self.included.values():
            yield from source.walk()

    def included_by(self, span: Span) -> "Source | None":
        return self.included.get(span.start) if span.kind == "statement" else None

    def line(self, node: Node) -> int:
        return self.file.first_line + node.row

    def stop(self, node: Node) -> int:
        """Where a node's last line ends."""
        return self.line_starts[node.end_row] - 1

    @functools.cached_property
    def line_starts(self) -> list[int]:
        starts = [0]
        for line in self.file.text.split("\n"):
            starts.append(starts[-1] + len(line) + 1)
        return starts

    def fault(self, line: int, message: str) -> Fault:
        return Fault(self.file.path, line - self.file.first_line + 1, message)


def read_document(text: str, path: Path, read: Reader) -> Source:
    """Raises CourseError."""
    files: list[File] = []

    def parse(path: Path, text: str, above: tuple[Path, ...]) -> Source:
        first_line = files[-1].first_line + files[-1].text.count("\n") + 2 if files else 1
        files.append(file := File(path, without_reserved(text), first_line))
        try:
            tree, spans, _ = parse_source(file.text, path, first_line)
        except CourseError as error:
            own = (fault._replace(line=fault.line - first_line + 1) for fault in error.faults)
            raise CourseError(*own) from None
        source = Source(file, tree, spans)
        for span in spans:
            if span.kind == "statement" and span.info in ("include", "import", "from", "extends"):
                try:
                    found, found_text = read(file_named(span.text), path)
                    _refuse_too_much(found, (*above, path), files)
                except ValueError as error:
                    raise CourseError(source.fault(span.line, str(error))) from None
                source.included[span.start] = parse(found, found_text, (*above, path))
        return source

    return parse(path, text, ())


def _refuse_too_much(path: Path, above: tuple[Path, ...], files: list[File]) -> None:
    if path in above:
        circle = " → ".join(each.name for each in (*above[above.index(path) :], path))
        raise ValueError(f"these files include each other: {circle}. Drop one of the tags.")
    if len(above) > DEEPEST:
        raise ValueError(f"includes nest over {DEEPEST} deep. Join some of the files.")
    if len(files) > MOST_INCLUDES or sum(len(file.text) for file in files) > MOST_INCLUDED_TEXT:
        limits = f"{MOST_INCLUDES:,} files or {MOST_INCLUDED_TEXT >> 20} MB"
        raise ValueError(f"this lesson includes over {limits}. Split it.")
