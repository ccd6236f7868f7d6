"""Find the cached result that holds for a node, wherever its folder was when it ran."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from engine.run.cache import Cache, Entry, Read
from engine.run.inputs import PATH_KINDS, Inputs
from engine.run.keys import is_hidden, relative_path
from engine.run.node import Node, with_ancestors


class Finder:
    def __init__(self, cache: Cache, inputs: Inputs, root: Path, nodes: list[Node]) -> None:
        self._cache, self._inputs, self._root = cache, inputs, root
        folders = {node.file.parent for node in nodes}
        self._places = {folder: relative_path(str(folder), root) for folder in folders}

    def holding(self, node: Node, key: str, *, with_outputs: bool) -> Entry | None:
        """Without `with_outputs`, also one whose files another node may have written over."""
        fallback = None
        for entry, has_moved in self._candidates(node, key):
            if self._inputs.first_changed(node, entry.reads) or not self._cache.is_whole(entry):
                continue
            if self._inputs.first_changed(node, entry.outputs):
                fallback = fallback or entry
                continue
            if has_moved:
                self._cache.commit(entry)
            return entry
        return None if with_outputs else fallback

    def why_not(self, node: Node, key: str) -> str:
        """Empty if the cache has no entry for this key."""
        for entry, _ in self._candidates(node, key):
            read = self._inputs.first_changed(node, (*entry.reads, *entry.outputs))
            return self._inputs.describe(node, entry, read) if read else "its files were not kept"
        return ""

    def _candidates(self, node: Node, key: str) -> Iterator[tuple[Entry, bool]]:
        for entry in self._cache.entries(key, self._places[node.file.parent]):
            has_moved = entry.root != str(self._root)
            yield self._moved(node, entry) if has_moved else entry, has_moved
        # Two lessons with the same code share nothing, since either may name the other's files.
        for entry in self._cache.entries_elsewhere(key, self._places.values()):
            if not (self._root / relative_path(entry.folder, Path(entry.root))).exists():
                yield self._moved(node, entry), True

    def _moved(self, node: Node, entry: Entry) -> Entry:
        """A whole path may be fixed, or made from the code's place. In doubt, both must hold."""
        assert node.code
        strings = map(os.path.expanduser, self._inputs.keys.used(node.code, node.function).strings)
        typed = [text for text in strings if os.path.isabs(text) and len(Path(text).parts) > 2]
        fixed = (*typed, *(str(n.data_file) for n in with_ancestors([node]) if n.kind == "data"))

        def now_at(path: str) -> list[str]:
            from_here = os.path.normpath(node.file.parent / relative_path(path, Path(entry.folder)))
            from_root = os.path.normpath(self._root / relative_path(path, Path(entry.root)))
            if Path(path).is_relative_to(entry.folder):
                return [from_here]
            if Path(path).is_relative_to(entry.root):
                return [from_here, from_root]
            return (
                [path] if path.startswith(fixed) or _is_far(path, entry.root) else [path, from_here]
            )

        def moved(reads: tuple[Read, ...]) -> tuple[Read, ...]:
            found: list[Read] = []
            for read in reads:
                is_whole_path = read.kind in PATH_KINDS and os.path.isabs(read.name)
                names = now_at(read.name) if is_whole_path else [read.name]
                found += [read._replace(name=name) for name in dict.fromkeys(names)]
            return tuple(found)

        folder, root = str(node.file.parent), str(self._root)
        reads, outputs = moved(entry.reads), moved(entry.outputs)
        return entry._replace(folder=folder, root=root, reads=reads, outputs=outputs)


def _is_far(path: str, root: str) -> bool:
    """In the system's folders, Python's or a hidden one, where no path from a course leads."""
    if is_hidden(path, Path(root)) or Path(path).is_relative_to(sys.base_prefix):
        return not Path(root).is_relative_to(sys.base_prefix)
    return Path(path).parts[:2] != Path(root).parts[:2]
