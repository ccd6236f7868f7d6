"""`--8<--` lines, expanded by the extension's own code, but only from the project's files."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import markdown
from pymdownx.snippets import SnippetExtension, SnippetMissingError, SnippetPreprocessor

from engine.exchange.importers.answer_names import holds_answers
from engine.exchange.importers.line_finder import Line
from engine.exchange.importers.source import Source
from engine.exchange.importers.summary import Place
from engine.faults import CourseError, Fault

MOST_SNIPPETS = 1000


def with_snippets(lines: Sequence[Line], source: Source, config: dict[str, Any]) -> Iterator[Line]:
    """A snippet's lines take the place of the line that names it, where their links start."""
    snippets = _Snippets(source, config)
    if appended := _names(snippets.options.get("auto_append")):
        last = lines[-1].place
        lines = [*lines, *(Line(t, last) for name in appended for t in ("", f'--8<-- "{name}"'))]
    block: list[str] = []
    for text, place in lines:
        if not block and "8<-" not in text:
            yield Line(text, place)
            continue
        found = snippets.RE_ALL_SNIPPETS.match(text)
        is_bound = bool(found and found["block_marker"] and not found["escape"])
        if is_bound != bool(block):
            block.append(text)
            continue
        snippets.place, snippets.answers = place, None
        try:
            expanded = snippets.run([*block, text])
            # Its own place is how the text of a file of answers is known later.
            yield from (Line(line, snippets.answers or place) for line in expanded)
        except SnippetMissingError as error:
            source.note(place, f"dropped a snippet: {error}")
        except UnicodeDecodeError:
            source.note(place, "dropped a snippet that is not UTF-8 text")
        block = []
    if block:
        message = "a block of snippets is never closed. End it with a line of --8<--."
        raise CourseError(Fault(source.path, lines[-len(block)].place.line, message))


class _Snippets(SnippetPreprocessor):  # type: ignore[misc]
    def __init__(self, source: Source, config: dict[str, Any]) -> None:
        self.options = config["markdown_extensions"].get("pymdownx.snippets", {})
        self.place, self._source, self._count = source.start, source, 0
        self.answers: Place | None = None
        start = config["config_file"].parent
        # `!relative` reads as nothing, so the folders that it can mean are tried last.
        self._folders = [start / name for name in _names(self.options.get("base_path"))]
        self._folders += [start, source.contents.root, source.path.parent]
        dedents = bool(self.options.get("dedent_subsections"))
        extension = SnippetExtension(check_paths=True, dedent_subsections=dedents)
        super().__init__(extension.getConfigs(), markdown.Markdown())

    def get_snippet_path(self, path: str) -> str | None:
        self._count += 1
        if self._count > MOST_SNIPPETS:
            message = f"this page has over {MOST_SNIPPETS:,} snippets. Split it."
            raise CourseError(Fault(self.place.file, self.place.line, message))
        files = (Path(os.path.normpath(folder / path.lstrip("/\\"))) for folder in self._folders)
        file = next(filter(os.path.isfile, files), None)
        if file and not self._source.may_read(file):
            raise SnippetMissingError(f"{path} is hidden or outside the project")
        if file and holds_answers(path):
            self.answers = Place(file, 1)
        return str(file) if file else None


def _names(value: Any) -> list[str]:
    return [
        name for name in (value if isinstance(value, list) else [value]) if isinstance(name, str)
    ]
