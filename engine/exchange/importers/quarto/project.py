"""The table of contents in `_quarto.yml`: a book's chapters, or a website's navigation."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from engine.exchange.importers.contents import Contents, Entry, all_entries
from engine.exchange.importers.quarto.metadata import listed, look_up, project_metadata
from engine.exchange.importers.source import read_text, split_front_matter
from engine.exchange.importers.summary import Place, Summary
from engine.exchange.importers.unlisted import add_linked_pages
from engine.faults import CourseError

SUFFIXES = (".qmd", ".md", ".ipynb", ".rmd")


def read_project(config: Path, summary: Summary) -> Contents:
    root = config.parent
    metadata = project_metadata(root)
    about = metadata.get("book") or metadata.get("website") or metadata
    contents = Contents(
        root,
        title=str(look_up(about, "title") or ""),
        description=str(look_up(about, "description") or look_up(about, "subtitle") or ""),
        language=str(metadata.get("lang") or ""),
        settings=metadata,
    )
    if metadata.get("filters"):
        summary.note(Place(config), "its filters are not run, so check what they would have hidden")
    navigation = _Navigation(config, metadata, summary)
    contents.home, contents.named = navigation.home, navigation.named
    if "book" in metadata:
        contents.entries = navigation.chapters(look_up(about, "chapters"))
        contents.entries += navigation.chapters(look_up(about, "appendices"), "Appendices")
        return contents
    sidebars = [bar for bar in listed(look_up(about, "sidebar")) if isinstance(bar, dict)]
    for bar in sidebars:
        part = str(bar.get("title") or bar.get("id") or "") if len(sidebars) > 1 else ""
        for entry in navigation.entries(bar.get("contents")):
            entry.part = part
            contents.entries.append(entry)
    sides = (look_up(about, f"navbar.{side}") for side in ("left", "right"))
    in_navbar = navigation.entries([item for side in sides for item in listed(side)])
    if not contents.entries and any(entry.children for entry in in_navbar):
        contents.entries = [entry for entry in in_navbar if entry.children]
        in_navbar = [entry for entry in in_navbar if not entry.children]
    # A site with only a navbar lists its lessons on its pages, by hand or with `listing`.
    contents.entries = contents.entries or navigation.entries("auto")
    if contents.entries:
        contents.pages = [Entry(one.file, one.title) for one in all_entries(in_navbar) if one.file]
    else:
        contents.entries = in_navbar
    add_linked_pages(contents, navigation.rendered, summary)
    return contents


class _Navigation:
    def __init__(self, config: Path, metadata: dict[str, Any], summary: Summary) -> None:
        self._root, self._place, self._summary = config.parent, Place(config), summary
        self.rendered = self._rendered(metadata)
        self.home = _index(self._root, self.rendered)
        self.named: set[Path] = set()
        self._taken = {self.home}

    def chapters(self, items: Any, part: str = "") -> list[Entry]:
        entries = []
        for item in listed(items):
            if isinstance(item, dict) and "part" in item:
                name = str(item["part"])
                opening = [name] if name.lower().endswith(SUFFIXES) else []
                title = _title(self._root / name) if opening else name
                entries += self.chapters(opening + listed(item.get("chapters")), title)
            else:
                for entry in self.entries([item]):
                    entry.part = part
                    entries.append(entry)
        return entries

    def entries(self, items: Any) -> list[Entry]:
        return [entry for item in listed(items) for entry in self._entry(item)]

    def _entry(self, item: Any) -> Iterator[Entry]:
        options = item if isinstance(item, dict) else {"href": item}
        name = options.get("href") or options.get("file") or options.get("auto") or ""
        name = "auto" if name is True else str(name)
        title = str(options.get("section") or options.get("text") or "")
        if name == "auto" or "*" in name or (name and (self._root / name.lstrip("/")).is_dir()):
            files = self._matching("." if name == "auto" else name, self.rendered)
            if files:
                yield from self._tree(Path(os.path.commonpath([f.parent for f in files])), files)
            return
        file = self._file(name)
        children = self.entries(options.get("contents") or options.get("menu"))
        if file or children:
            yield Entry(file, title, children)

    def _file(self, name: str) -> Path | None:
        path = Path(os.path.normpath(self._root / name.partition("#")[0].lstrip("/")))
        if path.suffix == ".html":
            path = next((f for f in self.rendered if f.with_suffix(".html") == path), path)
        if "://" in name or path.suffix.lower() not in SUFFIXES:
            if name.strip("-"):
                self._summary.note(self._place, f"dropped the navigation's link to {name}")
            return None
        if path in self._taken:
            return None
        self._taken.add(path)
        self.named.add(path)
        return path

    def _tree(self, folder: Path, files: list[Path]) -> list[Entry]:
        """A folder is a section. The order is by `order` in front matter, and then by name."""
        entries = []
        inside = [f for f in files if f.is_relative_to(folder) and f not in self._taken]
        for path in sorted({folder / file.relative_to(folder).parts[0] for file in inside}):
            page = path if path in inside else _index(path, inside)
            self._taken.add(page)
            title = "" if page else path.name.replace("-", " ").replace("_", " ").title()
            entries.append(Entry(page, title, [] if page == path else self._tree(path, inside)))

        def order(entry: Entry) -> float:
            number = _front_matter(entry.file).get("order") if entry.file else None
            return number if isinstance(number, int | float) else float("inf")

        return sorted(entries, key=order)

    def _rendered(self, metadata: dict[str, Any]) -> list[Path]:
        files = []
        skipped = {self._root / str(look_up(metadata, "project.output-dir"))}
        for folder, folders, names in os.walk(self._root):
            skipped |= {Path(folder, name) for name in ("node_modules", "renv", "venv")}
            folders[:] = (n for n in folders if n[0] not in "._" and Path(folder, n) not in skipped)
            files += [Path(folder, name) for name in names if name[0] not in "._"]
        files = [f for f in sorted(files) if f.suffix.lower() in SUFFIXES and f.stem != "README"]
        # Quarto keeps a notebook or Markdown beside the .qmd that it was made from.
        files = [f for f in files if f.suffix == ".qmd" or not f.with_suffix(".qmd").is_file()]
        patterns = [str(pattern) for pattern in listed(look_up(metadata, "project.render"))]
        wanted = [p for p in patterns if not p.startswith("!")] or ["."]
        kept = {file for pattern in wanted for file in self._matching(pattern, files)}
        for pattern in (p[1:] for p in patterns if p.startswith("!")):
            kept -= set(self._matching(pattern, files))
        return sorted(kept)

    def _matching(self, pattern: str, files: list[Path]) -> list[Path]:
        from pathspec import GitIgnoreSpec

        pattern = pattern.removeprefix("./")
        spec = GitIgnoreSpec.from_lines(["*" if pattern == "." else pattern])
        return [file for file in files if spec.match_file(file.relative_to(self._root))]


def _index(folder: Path, files: list[Path]) -> Path | None:
    return next((file for file in files if file.with_suffix("") == folder / "index"), None)


def _front_matter(path: Path) -> dict[str, Any]:
    try:
        return split_front_matter(read_text(path), Place(path, 1))[0]
    except CourseError:  # It is reported when the file's own turn comes.
        return {}


def _title(path: Path) -> str:
    lines = path.read_text("utf-8", "replace").split("\n") if path.is_file() else []
    heading = next((line[2:].partition("{")[0] for line in lines if line.startswith("# ")), "")
    return str(_front_matter(path).get("title") or heading.strip() or path.stem)
