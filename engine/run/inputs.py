"""Look again at what a node read, to tell whether its result still holds."""

import os
from collections.abc import Iterable
from pathlib import Path

from engine.course.folder_contents import PICTURES, folder_contents
from engine.run.cache import Entry, Read
from engine.run.keys import Keys, relative_path
from engine.run.libraries import Libraries
from engine.run.node import Node
from engine.store.disk import ABSENT, Disk
from engine.store.looks import OF_PATHS
from engine.store.memo import Memo
from engine.store.records import digest

RELATED = "related"
"""A file that the node may have read unseen."""
PATH_KINDS = {"file", RELATED, "journal", *OF_PATHS}
NEVER = "moment"
"""No later look agrees with it. Its name says why the node runs on every build."""


class Inputs:
    def __init__(self, disk: Disk, keys: Keys, libraries: Libraries, memo: Memo) -> None:
        self.disk, self.keys, self.libraries, self.memo = disk, keys, libraries, memo
        self._of_libraries: dict[str, str] = {}
        self._data: dict[Path, dict[str, str]] = {}

    def look(self, node: Node, kind: str, name: str) -> str:
        assert node.code
        if kind in PATH_KINDS:
            path = os.path.normpath(os.path.join(node.file.parent, name))
            return self.disk.look(("file" if kind == RELATED else kind, path))
        if kind == "libraries":
            if name not in self._of_libraries:
                found = self.libraries.fingerprints(name.split("/"), self.memo)
                self._of_libraries[name] = "/".join(found)
            return self._of_libraries[name]
        if kind == "course modules":
            found = [
                n for n in name.split("/") if any(n in each.modules for each in node.code.search)
            ]
            return "/".join(found)
        if kind == "definition":
            module, _, definition = name.partition(":")
            code = self.keys.code_named(module, node.code.search)
            return self.keys.of_definition(code, definition).digest if code else ABSENT
        if kind == "nearby data":
            return digest([self._data_in(node, depth) for depth in range(len(node.code.search))])
        if kind == "place":
            return str(node.file.parent)
        if kind == "settings" and (kind, name) in self.disk.looks:  # Many nodes share one.
            return self.disk.looks[kind, name]
        return self.disk.look((kind, name))

    def first_changed(self, node: Node, reads: Iterable[Read]) -> Read | None:
        return next((r for r in reads if self.look(node, r.kind, r.name) != r.digest), None)

    def nearby_data(self, node: Node) -> list[str]:
        """The data files and pictures of its lesson, its chapters and the shared folders."""
        assert node.code
        return [
            os.path.normpath(files.folder / name)
            for depth, files in enumerate(node.code.search)
            for name in self._data_in(node, depth)
        ]

    def forget_folders(self) -> None:
        """A node has run, and may have written to them."""
        self._data.clear()

    def describe(self, node: Node, entry: Entry, read: Read) -> str:
        """Why a node with this changed read runs again."""
        if read.kind in PATH_KINDS:
            path = entry.path_of(read)
            inside = Path(path).is_relative_to(entry.folder)
            return f"{relative_path(path, Path(entry.folder if inside else entry.root))} changed"
        if read.kind == "libraries":
            now = self.look(node, read.kind, read.name).split("/")
            each = zip(read.name.split("/"), read.digest.split("/"), now, strict=True)
            return f"library {next(name for name, old, new in each if old != new)} changed"
        return {
            NEVER: read.name,
            "course modules": "a module that it looks for came or went",
            "settings": "a library's environment variable changed",
            "date": "the date changed",
            "definition": f"{read.name.replace(':', '.').removesuffix('.')} changed",
            "environment": "the environment changed",
            "nearby data": f"a data file changed, which {read.name} may read unseen",
            "place": "its folder moved",
            "variable": f"${read.name} changed",
        }[read.kind]

    def _data_in(self, node: Node, depth: int) -> dict[str, str]:
        assert node.code
        folder, skipped, *_ = node.code.search[depth]
        if folder not in self._data:
            now = folder_contents(self.disk, folder, skipped)
            pictures = (
                os.path.join(each, name)
                for each in now.subfolders
                for name, _ in self.disk.entries(each)
                if name.lower().endswith(PICTURES)
            )
            found = {relative_path(path, folder): self.disk.digest(path) for path in pictures}
            self._data[folder] = now.data | found
        return self._data[folder]
