"""See that a module still loads after an edit that reruns none of its nodes.

A misspelt name in a new constant fails a build from nothing, so it must fail this one too.
"""

from collections.abc import Iterable

from engine.run.cache import Cache
from engine.run.keys import Keys
from engine.run.node import Node


class LoadChecks:
    def __init__(self, keys: Keys, cache: Cache) -> None:
        self._keys, self._cache = keys, cache

    def needed(self, nodes: Iterable[Node]) -> list[Node]:
        """Nodes of the kind `load`, whose `function` lists the modules to import."""
        loads = []
        for digest, (first, *others) in self._unchecked(nodes).items():
            assert first.code
            used = (self._keys.used(first.code, node.function) for node in (first, *others))
            names = {name for each in used for name in each.digests} - {"__main__"}
            in_order = sorted(sorted(names), key=first.code.module.name.__ne__)
            load = first._replace(id=digest, work=digest, kind="load", function=" ".join(in_order))
            label = f"loading {first.file.name}"
            loads.append(load._replace(label=label, upstream={}, overrides={}, cells=()))
        return loads

    def note_loaded(self, nodes: Iterable[Node]) -> None:
        for digest in self._unchecked(nodes):
            self._cache.note_loaded(digest)

    def _unchecked(self, nodes: Iterable[Node]) -> dict[str, list[Node]]:
        by_code: dict[int, list[Node]] = {}
        for node in nodes:
            by_code.setdefault(id(node.code), []).append(node)
        digests = {self._keys.of_loading(n[0].code): n for n in by_code.values() if n[0].code}
        return {digest: n for digest, n in digests.items() if not self._cache.has_loaded(digest)}
