"""A file to import, and the files around it that may be read."""

import functools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from engine.course.files import refuse_nul_bytes
from engine.exchange.importers.contents import Contents
from engine.exchange.importers.summary import Place, Summary
from engine.faults import CourseError, Fault, install_extra

LARGEST_SOURCE = 200 << 20


@dataclass
class Source:
    path: Path
    contents: Contents
    project: Path
    """The repository or folder that it is in. No text or data is read from outside."""
    summary: Summary

    @functools.cached_property
    def text(self) -> str:
        return read_text(self.path)

    @property
    def start(self) -> Place:
        return Place(self.path, 1)

    def note(self, place: Place, message: str) -> None:
        self.summary.note(place, message)

    def find(self, name: str, place: Place) -> Path | None:
        """The file that an address names: from where it was typed, this file, or the root."""
        if name.startswith(("//", "\\\\")) or "\0" in name:  # Windows would ask another machine.
            return None
        folders = (place.file.parent, self.path.parent, self.contents.root)
        if name.startswith("/"):
            folders = (self.contents.root, self.project, Path("/"))
        paths = (Path(os.path.normpath(folder / name.lstrip("/"))) for folder in folders)
        return next(filter(os.path.isfile, paths), None)

    def may_read(self, path: Path) -> bool:
        real = path.resolve()
        inside = real.is_relative_to(self.project)
        parts = real.relative_to(self.project).parts if inside else ()
        # Hidden files may hold secrets, but courses do show their own workflows.
        return inside and not any(part[0] == "." and part != ".github" for part in parts)

    def include(self, name: str, place: Place) -> tuple[Path, str] | None:
        """A file and its text. If there is none to be had, the summary says so."""
        path = self.find(name, place)
        if path and self.may_read(path):
            return path, read_text(path)
        reason = "it is hidden or outside the project" if path else "there is no such file"
        self.note(place, f"did not include {name}, as {reason}")
        return None


def read_text(path: Path) -> str:
    if not path.is_file():
        raise CourseError(Fault(path, 0, "there is no such file. Check its name."))
    if path.stat().st_size > LARGEST_SOURCE:
        message = f"it is over {LARGEST_SOURCE >> 20} MB. Clear its outputs, and save it again."
        raise CourseError(Fault(path, 1, message))
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        kind = "a whole Jupyter notebook" if path.suffix == ".ipynb" else "UTF-8 text"
        raise CourseError(Fault(path, 1, f"this is not {kind}. Save it again, as UTF-8.")) from None
    refuse_nul_bytes(text, path)
    return text


class _Loader(yaml.SafeLoader):
    """Reads a tool's own tags, such as `!!python/name`, as nothing."""


def _default_of_variable(loader: _Loader, node: yaml.Node) -> Any:
    """`!ENV [NAME, default]`. No variable is read, as its value would be published."""
    has_default = isinstance(node, yaml.SequenceNode) and len(node.value) > 1
    return loader.construct_object(node.value[-1], deep=True) if has_default else None


_Loader.add_constructor("!ENV", _default_of_variable)
_Loader.add_multi_constructor("", lambda *_: None)


def load_yaml(text: str, place: Place) -> Any:
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = max(place.line, 1) + (mark.line if mark else 0)
        raise CourseError(Fault(place.file, line, "this is not valid YAML. Mend it.")) from None


def read_settings(path: Path) -> dict[str, Any]:
    settings = load_yaml(read_text(path), Place(path, 1)) or {}
    if not isinstance(settings, dict):
        raise CourseError(Fault(path, 1, "this has no keys. Write it as `key: value` lines."))
    return settings


def split_front_matter(text: str, place: Place) -> tuple[dict[str, Any], str]:
    """Its keys, and the text with blank lines in its place."""
    lines = text.split("\n")
    ends = (n for n, line in enumerate(lines) if n and line.rstrip() in ("---", "..."))
    end = next(ends, 0) if lines[0].rstrip() == "---" else 0
    keys = load_yaml("\n".join(lines[1:end]), place.down(1)) if end else None
    return (
        (keys, "\n" * end + "\n".join(["", *lines[end + 1 :]]))
        if isinstance(keys, dict)
        else ({}, text)
    )


def missing_extra(path: Path, tool: str) -> CourseError:
    return CourseError(
        Fault(path, 0, f"reading {tool} needs more libraries. {install_extra('import')}")
    )
