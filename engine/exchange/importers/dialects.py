"""The dialects that `import` reads."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from engine.exchange.importers.contents import Contents
from engine.exchange.importers.document import Document
from engine.exchange.importers.source import Source
from engine.exchange.importers.summary import Summary
from engine.faults import CourseError, Fault

# They are asked in this order. The last takes any Markdown, and any folder.
DIALECTS = ("quarto", "mkdocs", "myst", "jupyter")


def read_contents(folder: Path, summary: Summary) -> Contents:
    for name in DIALECTS:
        contents: Contents | None = _package(name).contents(folder, summary)
        if contents:
            contents.dialect = name
            return contents
    message = "there is nothing to import here. Name a course's folder, or its files."
    raise CourseError(Fault(folder, 0, message))


def read_document(source: Source) -> Document:
    if not source.path.exists():
        message = "there is no such file. Check its name"
        where = ", in the table of contents." if source.contents.dialect else "."
        raise CourseError(Fault(source.path, 0, message + where))
    own = source.contents.dialect
    for name in sorted(DIALECTS, key=lambda name: name != own or name == DIALECTS[-1]):
        document: Document | None = _package(name).read(source)
        if document:
            return document
    message = "this kind of file can't be imported. Name an .ipynb, .md, .qmd or Jupytext .py file."
    raise CourseError(Fault(source.path, 0, message))


def _package(name: str) -> ModuleType:
    return import_module(f"engine.exchange.importers.{name}")
