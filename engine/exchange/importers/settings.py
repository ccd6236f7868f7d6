"""Add to `course.toml` what an import needs and it lacks."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tomlkit

from engine.course.config import read_config
from engine.course.lesson_folder import plain_title
from engine.exchange.importers.contents import Contents
from engine.exchange.importers.copies import Copies
from engine.exchange.importers.layout import Page
from engine.exchange.importers.source import read_text
from engine.exchange.importers.summary import Place, Summary
from engine.faults import CourseError
from engine.markup.math import macro_problem
from engine.options import CACHE_FOLDER
from engine.store.disk import Disk


class Settings:
    def __init__(self, root: Path, summary: Summary) -> None:
        self._root, self._summary = root, summary
        self._config = read_config(Disk(root / CACHE_FOLDER, fresh=True), root)
        self._text = read_text(self._config.path) if self._config.path.exists() else ""
        self._toml: Any = tomlkit.parse(self._text)
        self.macros = dict(self._config.macros)

    def add_macros(self, macros: dict[str, str], place: Place) -> None:
        for name, latex in macros.items():
            if name in self.macros:
                if self.macros[name] != latex:
                    self._summary.note(
                        place, f"dropped the macro {name}, as the course has another"
                    )
            elif problem := macro_problem(name, latex):
                self._summary.note(place, f"dropped the macro {name}: {problem}")
            else:
                self.macros[name] = latex
                math = self._toml.setdefault("math", tomlkit.table(is_super_table=True))
                is_plain = not {"'", "\n"} & {*latex}
                math.setdefault("macros", {})[name] = tomlkit.string(latex, literal=is_plain)

    def add_bibliographies(self, files: Iterable[Path], copies: Copies) -> list[str]:
        """Returns the keys that pages may cite."""
        own = self._root / self._config.bibliography
        text = read_text(own) if self._config.bibliography else ""
        keys = _keys(text, own) if text else []
        for file in dict.fromkeys(files):
            try:
                if self._config.bibliography:
                    if not {*_keys(read_text(file), file)} <= {*keys}:
                        self._summary.note(Place(file), f"not copied. Add its works to {own.name}.")
                    continue
                joined, keys = self._readable(text, read_text(file), file)
                text = joined
            except CourseError as error:
                self._summary.faults += error.faults
        if text and not self._config.bibliography:
            self._toml["bibliography"] = copies.add_renamed("", "references", ".bib", text.encode())
        return keys

    def _readable(self, before: str, text: str, file: Path) -> tuple[str, list[str]]:
        """Both texts, less the entries of the second that would fail a build."""
        lines, offset = (before + text).split("\n"), before.count("\n")
        while True:
            try:
                return "\n".join([*lines, ""]), _keys("\n".join(lines), file)
            except CourseError as error:
                starts = [row for row, line in enumerate(lines) if line.lstrip().startswith("@")]
                spoilt = {
                    max([-1, *(row for row in starts if row < f.line)]): f for f in error.faults
                }
                if -1 in spoilt:
                    raise
                for start, fault in spoilt.items():
                    end = next((row for row in starts if row > start), len(lines))
                    lines[start:end] = [""] * (end - start)
                    place = Place(file, start + 1 - offset)
                    self._summary.note(place, f"dropped this entry: {fault.message}")

    def add_course(self, contents: Contents, pages: list[Page]) -> None:
        title = contents.title or next((page.title for page in pages if not page.slug), "")
        self._toml.setdefault("title", title or plain_title(contents.root.name) or "Course")
        for key in ("description", "language"):
            if value := getattr(contents, key):
                self._toml.setdefault(key, str(value))
        self._extend("pages", [page.file for page in pages if page.slug and not page.folder])
        for page in (page for page in pages if page.part):
            parts = self._toml.setdefault("parts", tomlkit.aot())
            if not parts or parts[-1]["title"] != page.part:
                parts.append({"title": page.part, "lessons": []})
            parts[-1]["lessons"].append(page.slug)

    def write(self, private: Iterable[str]) -> None:
        self._extend("private", sorted(private))
        text = tomlkit.dumps(self._toml)
        if text != self._text:
            self._root.mkdir(parents=True, exist_ok=True)
            new = self._config.path.with_name(".course.toml.new")
            new.write_text(text, "utf-8")
            new.replace(self._config.path)

    def _extend(self, key: str, values: list[str]) -> None:
        if new := [value for value in values if value not in self._toml.get(key, ())]:
            self._toml.setdefault(key, tomlkit.array().multiline(True)).extend(new)


def _keys(text: str, file: Path) -> list[str]:
    from engine.markup.bibliography import read_bibliography

    return list(read_bibliography(text, file))
