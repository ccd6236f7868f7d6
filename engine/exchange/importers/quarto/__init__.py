"""Quarto: books, websites and single documents."""

import re
from importlib.util import find_spec
from pathlib import Path

from engine.exchange.importers.contents import Contents
from engine.exchange.importers.document import Document, plain_text
from engine.exchange.importers.line_finder import LineFinder, lines_of
from engine.exchange.importers.quarto.blocks import BlockReader
from engine.exchange.importers.quarto.metadata import (
    file_metadata,
    listed,
    look_up,
    project_root,
    settings_file,
)
from engine.exchange.importers.quarto.notebook import notebook_lines
from engine.exchange.importers.quarto.pandoc import find_pandoc
from engine.exchange.importers.quarto.preprocess import Preprocessor
from engine.exchange.importers.quarto.project import SUFFIXES, read_project
from engine.exchange.importers.source import Source, missing_extra, split_front_matter
from engine.exchange.importers.summary import Summary
from engine.faults import CourseError, Fault

_NOT_CARRIED = ("abstract", "author", "date", "filters", "listing", "nocite", "references")
_SIGNS = r":{3,}+ *+(?:\{[.#]|callout-)|#\| ?[\w-]+:|```\{(?:python|r)\}"
_OWN_SYNTAX = {
    ".md": re.compile(rf"^(?:{_SIGNS})", re.MULTILINE),
    ".ipynb": re.compile(rf'(?:"|\\n)(?:{_SIGNS}|execute:)'),
}
"""How a file outside a project shows that it is written for Quarto."""


def contents(folder: Path, summary: Summary) -> Contents | None:
    if not (path := settings_file(folder)):
        return None
    _require_parser(path)
    return read_project(path, summary)


def read(source: Source) -> Document | None:
    suffix = source.path.suffix.lower()
    if suffix not in SUFFIXES:
        return None
    if suffix in _OWN_SYNTAX and not (
        project_root(source) or _OWN_SYNTAX[suffix].search(source.text)
    ):
        return None
    _require_parser(source.path)
    if suffix == ".ipynb":
        keys, lines = notebook_lines(source)
    else:
        keys, text = split_front_matter(source.text, source.start)
        lines = lines_of(text, source.start)
    metadata = file_metadata(source, keys)
    if dropped := [key for key in _NOT_CARRIED if keys.get(key)]:
        source.note(source.start, f"dropped {', '.join(dropped)} from the front matter")
    preprocessor = Preprocessor(source, metadata)
    finder = LineFinder(list(preprocessor.run(lines)) or lines_of("", source.start))
    reader = BlockReader(source, metadata, finder, preprocessor.cells)
    root = project_root(source) or source.path.parent
    drafts = (root / str(name) for name in listed(look_up(metadata, "website.drafts")))
    try:
        return Document(
            reader.read_all(),
            title=plain_text(reader.words(preprocessor.expanded(keys.get("title")))),
            summary=plain_text(
                reader.words(preprocessor.expanded(keys.get("description") or keys.get("subtitle")))
            ),
            draft=metadata.get("draft") is True or source.path in drafts,
            bibliographies=metadata["bibliography"],
            working_folder=root if look_up(metadata, "project.execute-dir") == "project" else None,
        )
    except ValueError as error:
        raise CourseError(Fault(source.path, 1, str(error))) from None


def _require_parser(path: Path) -> None:
    if not find_spec("pathspec"):
        raise missing_extra(path, "Quarto")
    if not find_pandoc():
        advice = "Put `quarto` or `pandoc` on the PATH, as their installers do."
        raise CourseError(Fault(path, 0, f"reading Quarto needs Pandoc 3.1.1 or later. {advice}"))
