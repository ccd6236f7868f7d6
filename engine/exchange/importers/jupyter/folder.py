"""The order and nesting of a folder that has no table of contents, from its names."""

import os
import re
from pathlib import Path

from engine.course.lesson_folder import plain_title
from engine.exchange.importers.contents import Contents, Entry
from engine.exchange.importers.jupyter.files import MARKDOWN, is_text_notebook
from engine.exchange.importers.summary import Place, Summary

_SUFFIXES = (".ipynb", ".qmd", *MARKDOWN, ".py")
"""Of files with one name, as Jupytext pairs them, the first of these is taken."""
_UNREAD = (".rst", ".rmd")
_FRONT_PAGES = ("index", "readme")
_NO_LESSON = re.compile(r"licen[cs]e.*|contributing|changelog|code.of.conduct|authors|security")
_NO_CHAPTER = re.compile(r"[._].*|node_modules|site-packages")
_GENERATED = ("pyvenv.cfg", "conda-meta", "lesson.md", "course.toml")
_SECTION = re.compile(r"(\d+)[._-](\d+)(?=\D)")


def contents(folder: Path, summary: Summary) -> Contents | None:
    home, entries = _listing(folder, summary)
    if home and not entries:
        return Contents(folder, [Entry(home)])
    return Contents(folder, entries, home) if entries else None


def _listing(folder: Path, summary: Summary) -> tuple[Path | None, list[Entry]]:
    """Its front page, and the rest."""
    if not os.access(folder, os.R_OK | os.X_OK):
        summary.note(Place(folder), "left out, as this folder can't be read")
        return None, []
    chosen: dict[str, Path] = {}
    for file in sorted(filter(_is_document, folder.iterdir()), key=_preference):
        if (first := chosen.setdefault(file.stem, file)) != file:
            summary.note(Place(file), f"left out, as it is paired with {first.name}")
    for file in folder.iterdir():
        if file.suffix.lower() in _UNREAD and file.stem not in chosen:
            summary.note(Place(file), f"left out, as {file.suffix} files can't be imported")
        elif file.suffix.lower() in _SUFFIXES and not file.exists():
            summary.note(Place(file), "left out, as it is a link to a file that is missing")
    fronts = (
        file for name in _FRONT_PAGES for file in chosen.values() if file.stem.lower() == name
    )
    front = next(fronts, None)
    entries: list[Entry] = []
    openers: dict[str, Entry] = {}
    for path in sorted([*chosen.values(), *filter(_is_chapter, folder.iterdir())], key=_order):
        section = _SECTION.match(path.name)
        if path.is_dir():
            own, children = _listing(path, summary)
            if len(children) == 1 and not own:
                entries += children
            elif own or children:
                entries.append(Entry(own, "" if own else plain_title(path.name), children))
        elif section and section[1] in openers:
            openers[section[1]].children.append(Entry(path))
        elif path != front:
            entries.append(Entry(path))
            if section and not int(section[2]):  # As `02.00-Arrays` comes before `02.01-Types`.
                openers[section[1]] = entries[-1]
    return front, entries


def _is_document(file: Path) -> bool:
    suffix = file.suffix.lower()
    if suffix not in _SUFFIXES or file.name[0] in "._" or not file.is_file():
        return False
    if suffix == ".py" and os.access(file, os.R_OK):
        text = file.read_text("utf-8", "replace")
        return is_text_notebook(text) or bool(re.search(r"^# ?%%", text, re.MULTILINE))
    return not _NO_LESSON.fullmatch(file.stem.lower())


def _is_chapter(path: Path) -> bool:
    if not path.is_dir() or path.is_symlink() or _NO_CHAPTER.fullmatch(path.name):
        return False
    return not any(os.path.exists(path / name) for name in _GENERATED)


def _preference(file: Path) -> int:
    return _SUFFIXES.index(file.suffix.lower())


def _order(path: Path) -> list[str | int]:
    return [
        int(p) if n % 2 else p
        for n, p in enumerate(
            re.split(r"(\d+)", path.stem.lower() if path.is_file() else path.name.lower())
        )
    ]
