"""The table of contents of a course, whichever tool it was written for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(eq=False)
class Entry:
    file: Path | None
    """None for a chapter that is only a title over its children."""
    title: str = ""
    """For the navigation. Without it, the document's own title is used."""
    children: list["Entry"] = field(default_factory=list)
    """They may nest to any depth. Those below the third level move up to it."""
    part: str = ""
    """The title of the part that a top-level entry is in."""


@dataclass
class Contents:
    root: Path
    """Where an address that starts with a slash starts."""
    entries: list[Entry] = field(default_factory=list)
    home: Path | None = None
    pages: list[Entry] = field(default_factory=list)
    """Unnumbered, and with no children."""
    named: set[Path] = field(default_factory=set)
    """The files that the table of contents names one by one, and so publishes on purpose."""
    title: str = ""
    description: str = ""
    language: str = ""
    bibliographies: list[Path] = field(default_factory=list)
    macros: dict[str, str] = field(default_factory=dict)
    """LaTeX by the command's name, which has no backslash."""
    settings: dict[str, Any] = field(default_factory=dict)
    """For the dialect's own use."""
    dialect: str = ""
    """The package that read it, such as `quarto`. Empty for files that were named one by one."""


def all_entries(entries: Iterable[Entry]) -> Iterator[Entry]:
    for entry in entries:
        yield entry
        yield from all_entries(entry.children)
