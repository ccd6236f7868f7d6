"""A book's contents and settings: `_toc.yml` with `_config.yml`, or `myst.yml`."""

import os
from pathlib import Path
from typing import Any

from engine.exchange.importers.contents import Contents, Entry, all_entries
from engine.exchange.importers.jupyter import folder as plain_folder
from engine.exchange.importers.source import load_yaml, read_settings, read_text
from engine.exchange.importers.summary import Place, Summary
from engine.faults import CourseError, Fault

_NAMES = ("myst.yml", "_toc.yml")
_SUFFIXES = (".ipynb", ".md", ".myst", ".py", ".rst")
_CHILDREN = ("parts", "chapters", "sections", "subtrees", "entries", "children")


def contents(folder: Path, summary: Summary) -> Contents | None:
    """The book may be in the one folder below, as `docs/` or `lectures/` often is."""
    found = {file.parent for name in _NAMES for file in folder.glob(name)}
    found = found or {file.parent for name in _NAMES for file in folder.glob(f"[!._]*/{name}")}
    if len(found) != 1:
        return None
    book = Contents(found.pop())
    try:
        toc = _read_settings(book)
        _Toc(book, summary).read(toc)
    except (AttributeError, TypeError, LookupError):
        file = next(book.root / name for name in _NAMES if (book.root / name).is_file())
        message = "this is not laid out as Jupyter Book expects. Check it, and _config.yml."
        raise CourseError(Fault(file, 1, message)) from None
    return book


def macros_of(typed: Any) -> dict[str, str]:
    """MathJax may give `[latex, arguments]`, and MyST `{macro: latex}`."""
    macros = {}
    for name, value in typed.items() if isinstance(typed, dict) else ():
        latex = value[0] if isinstance(value, list) and value else value
        latex = latex.get("macro", "") if isinstance(latex, dict) else latex
        macros[str(name).removeprefix("\\")] = str(latex)
    return macros


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def nested(settings: Any, *keys: str) -> Any:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def _read_settings(book: Contents) -> Any:
    """Returns the table of contents, if there is one."""
    root = book.root
    old, new = (
        read_settings(f) if f.is_file() else {} for f in (root / "_config.yml", root / "myst.yml")
    )
    project, sphinx = new.get("project") or {}, nested(old, "sphinx", "config") or {}
    book.title = str(project.get("title") or old.get("title") or "")
    book.description = str(project.get("description") or old.get("description") or "")
    book.language = str(sphinx.get("language") or "")
    names = (
        project.get("bibliography") or old.get("bibtex_bibfiles") or sphinx.get("bibtex_bibfiles")
    )
    book.bibliographies = [root / name for name in as_list(names) if "://" not in name]
    if new and not names:
        book.bibliographies = sorted(root.glob("*.bib"))
    for key in ("mathjax_config", "mathjax2_config", "mathjax3_config", "mathjax4_config"):
        book.macros |= macros_of(
            nested(sphinx, key, "tex", "macros") or nested(sphinx, key, "TeX", "Macros")
        )
    book.macros |= macros_of(project.get("math"))
    execute = old.get("execute") or {}
    book.settings = {
        "substitutions": nested(old, "parse", "myst_substitutions")
        or sphinx.get("myst_substitutions")
        or {},
        "extensions": nested(old, "parse", "myst_enable_extensions") or [],
        "never_run": as_list(execute.get("exclude_patterns")),
        "other_books": {
            name: str(as_list(where)[0])
            for name, where in (sphinx.get("intersphinx_mapping") or {}).items()
        },
        "at_signs": bool(new),
    }
    toc = root / "_toc.yml"
    return project.get("toc") or (
        load_yaml(read_text(toc), Place(toc, 1)) if toc.is_file() else None
    )


class _Toc:
    def __init__(self, book: Contents, summary: Summary) -> None:
        self._book, self._summary = book, summary
        self._place = Place(next(f for name in _NAMES if (f := book.root / name).is_file()))
        self._listed: set[Path] = set()

    def read(self, toc: Any) -> None:
        book = self._book
        if not toc:
            found = plain_folder.contents(book.root, self._summary) or book
            book.home, book.entries = found.home, found.entries
            return
        first, *rest = toc if isinstance(toc, list) else [toc]
        if name := first.get("root") or first.get("file"):
            book.home = self._file(name)
            rest = [*_children(first), *rest]
        else:
            rest.insert(0, first)
        for item in rest:
            is_part = not {"file", "url", "glob", "pattern"} & item.keys()
            part = str(item.get("caption") or item.get("part") or item.get("title") or "")
            for entry in self._entries(_children(item) if is_part else [item]):
                entry.part = part if is_part else ""
                book.entries.append(entry)
        for entry in all_entries(book.entries):
            if entry.file == book.home:
                entry.file = None
        self._note_unlisted()

    def _note_unlisted(self) -> None:
        book, found = self._book, plain_folder.contents(self._book.root, Summary())
        listed = [book.home, *(entry.file for entry in all_entries(book.entries))]
        stems = {file.resolve().with_suffix("") for file in listed if file}
        for entry in all_entries([Entry(found.home), *found.entries]) if found else ():
            if entry.file and entry.file.resolve().with_suffix("") not in stems:
                self._summary.note(Place(entry.file), "no lesson, as the contents leave it out")

    def _entries(self, items: list[Any]) -> list[Entry]:
        entries: list[Entry] = []
        for item in items:
            title = str(item.get("title") or item.get("caption") or "")
            if "url" in item:
                self._summary.note(
                    self._place, f"dropped the link to {item['url']} from the contents"
                )
            elif item.get("hidden"):
                name = item.get("file") or item.get("pattern") or title
                self._summary.note(self._place, f"left out {name}, as the contents hide it")
            elif pattern := item.get("glob") or item.get("pattern"):
                files = sorted(self._book.root.glob(pattern.lstrip("/")))
                fresh = (f for f in files if f.suffix in _SUFFIXES[:3] and f not in self._listed)
                entries += map(Entry, fresh)
            elif "file" in item or title:
                file = self._file(item["file"]) if "file" in item else None
                entries.append(Entry(file, title, self._entries(_children(item))))
            else:
                entries += self._entries(_children(item))
        return entries

    def _file(self, name: Any) -> Path:
        paths = [
            self._book.root / f"{str(name).strip().lstrip('/')}{end}" for end in ("", *_SUFFIXES)
        ]
        file = next((path for path in paths if path.is_file()), paths[0])
        self._listed.add(file)
        self._book.named.add(Path(os.path.normpath(file)))
        return file


def _children(item: dict[str, Any]) -> list[Any]:
    return [child for key in _CHILDREN for child in item.get(key) or ()]
