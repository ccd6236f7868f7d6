"""`mkdocs.yml`: its settings, and the table of contents in its `nav`."""

import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from engine.exchange.importers.contents import Contents, Entry, all_entries
from engine.exchange.importers.source import read_settings
from engine.exchange.importers.summary import Place, Summary
from engine.exchange.importers.unlisted import add_linked_pages
from engine.faults import CourseError, Fault

MARKDOWN = (".md", ".markdown", ".mdown", ".mkdn", ".mkd")
_INDEXES = ("index", "README")
_PLUGINS_THAT_WRITE = (
    "awesome-nav",
    "awesome-pages",
    "bibtex",
    "blog",
    "gen-files",
    "include-markdown",
    "literate-nav",
    "macros",
    "mkdocstrings",
    "table-reader",
)


def config_file(folder: Path) -> Path | None:
    return next(filter(Path.is_file, (folder / "mkdocs.yml", folder / "mkdocs.yaml")), None)


def read_config(path: Path, depth: int = 0) -> dict[str, Any]:
    """With `markdown_extensions` and `plugins` as maps from a name to its options."""
    config = read_settings(path)
    parent = path.parent / str(config.get("INHERIT"))
    inherited = read_config(parent, depth + 1) if parent.is_file() and depth < 10 else {}
    for key in ("markdown_extensions", "plugins"):
        config[key] = inherited.get(key, {}) | _by_name(config.get(key))
    return inherited | config | {"config_file": path}


def docs_folder(config: dict[str, Any]) -> Path:
    return Path(
        os.path.normpath(config["config_file"].parent / str(config.get("docs_dir") or "docs"))
    )


def matcher(config: dict[str, Any], key: str) -> Callable[[Path], bool]:
    """For `exclude_docs` and `draft_docs`, which are written as a .gitignore is."""
    from pathspec import GitIgnoreSpec

    spec, root = (
        GitIgnoreSpec.from_lines(str(config.get(key) or "").split("\n")),
        docs_folder(config),
    )
    return lambda path: path.is_relative_to(root) and spec.match_file(path.relative_to(root))


def read_site(path: Path, summary: Summary) -> Contents:
    config = read_config(path)
    root = docs_folder(config)
    if not root.is_dir():
        raise CourseError(Fault(path, 1, f"there is no folder {root.name}. Correct docs_dir."))
    for name in config["plugins"]:
        if name in _PLUGINS_THAT_WRITE:
            summary.note(Place(path), f"the plug-in {name} is not run, so what it adds is missing")
    theme = config.get("theme")
    contents = Contents(
        root,
        title=str(config.get("site_name") or ""),
        description=str(config.get("site_description") or ""),
        language=str(theme.get("language") or "") if isinstance(theme, dict) else "",
        settings=config,
    )
    is_excluded = _exclusion(config)
    files = [file for file in _pages(root, config) if not is_excluded(file)]
    contents.home = next((f for f in files if f.parent == root and f.stem in _INDEXES), None)
    taken = {contents.home}

    def entries(items: Any) -> Iterator[Entry]:
        for item in items if isinstance(items, list) else [items]:
            for title, value in item.items() if isinstance(item, dict) else [("", item)]:
                if isinstance(value, list | dict):
                    yield from _section(str(title), list(entries(value)))
                    continue
                file = Path(os.path.normpath(root / str(value).lstrip("/")))
                if "://" in str(value) or file.suffix not in (*MARKDOWN, ".ipynb", ".py"):
                    summary.note(Place(path), f"dropped the navigation's link to {value}")
                elif is_excluded(file):
                    summary.note(Place(file), "not imported, as mkdocs.yml excludes it")
                elif file not in taken:
                    taken.add(file)
                    yield Entry(file, str(title))

    contents.entries = list(entries(config.get("nav") or _default_nav(root, files, root)))
    if config.get("nav"):
        contents.named = {file for file in taken if file}
    _set_apart_pages(contents)
    add_linked_pages(contents, files, summary)
    return contents


def _section(title: str, children: list[Entry]) -> list[Entry]:
    first = children[0] if children else None
    if first and first.file and first.file.stem in _INDEXES and not first.children:
        return [Entry(first.file, title, children[1:])]
    return [Entry(None, title, children)] if children else []


def _set_apart_pages(contents: Contents) -> None:
    """Where sections hold the course, a lone page around them is such as a timetable or a FAQ."""
    top = contents.entries
    sections = [number for number, entry in enumerate(top) if entry.children]
    if len(sections) > 1:
        inner = top[sections[0] : sections[-1] + 1]
        lone = [entry for entry in top if entry not in inner]
        is_text = all(entry.file and entry.file.suffix in MARKDOWN for entry in lone)
        if is_text and 3 * len(lone) <= len(list(all_entries(inner))):
            contents.entries, contents.pages = inner, lone


def _default_nav(folder: Path, files: list[Path], root: Path) -> list[Any]:
    """As MkDocs orders it: the index, other pages by name, and then folders."""
    inside = [file for file in files if file.is_relative_to(folder)]
    own = sorted((f for f in inside if f.parent == folder), key=lambda f: f.stem not in _INDEXES)
    nav: list[Any] = [str(file.relative_to(root)) for file in own]
    for name in sorted({f.relative_to(folder).parts[0] for f in inside if f.parent != folder}):
        title = name.replace("-", " ").replace("_", " ")
        title = title.capitalize() if title == title.lower() else title
        nav.append({title: _default_nav(folder / name, inside, root)})
    return nav


def _pages(root: Path, config: dict[str, Any]) -> Iterator[Path]:
    suffixes = (*MARKDOWN, ".ipynb") if "mkdocs-jupyter" in config["plugins"] else MARKDOWN
    for folder, folders, names in os.walk(root):
        skipped = ("node_modules", "venv", *(["templates"] if Path(folder) == root else []))
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in skipped)
        for name in sorted(names):
            is_shadowed = name == "README.md" and "index.md" in names
            if name.endswith(suffixes) and name[0] != "." and not is_shadowed:
                yield Path(folder, name)


def _exclusion(config: dict[str, Any]) -> Callable[[Path], bool]:
    by_setting, root = matcher(config, "exclude_docs"), docs_folder(config)
    globs = config["plugins"].get("exclude", {}).get("glob") or []
    globs = globs if isinstance(globs, list) else [globs]
    return lambda path: (
        by_setting(path) or any(fnmatch(os.path.relpath(path, root), str(glob)) for glob in globs)
    )


def _by_name(items: Any) -> dict[str, dict[str, Any]]:
    found = {}
    for item in items if isinstance(items, list) else [items or {}]:
        for name, options in item.items() if isinstance(item, dict) else [(item, None)]:
            short = str(name).removeprefix("markdown.extensions.").removeprefix("material/")
            found[short] = options if isinstance(options, dict) else {}
    return found
