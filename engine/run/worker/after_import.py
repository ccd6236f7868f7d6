"""Adapt a library as soon as it is imported, without importing it."""

import importlib.util
import sys
from collections.abc import Callable, Mapping
from importlib.machinery import ModuleSpec
from typing import Any

Adapt = Callable[[Any], object]


def when_imported(name: str, adapt: Adapt) -> None:
    when_each_imported({name: adapt})


def when_each_imported(adaptations: Mapping[str, Adapt]) -> None:
    """By the module's name. Those that are loaded already are adapted now."""
    waiting = {name: adapt for name, adapt in adaptations.items() if name not in sys.modules}
    if waiting:
        sys.meta_path.insert(0, _AfterImport(waiting))
    for name in [name for name in adaptations if name not in waiting]:
        adaptations[name](sys.modules[name])


class _AfterImport:
    def __init__(self, adaptations: Mapping[str, Adapt]) -> None:
        self._adaptations = adaptations
        self._searching: set[str] = set()

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self._adaptations or name in self._searching:
            return None
        self._searching.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._searching.remove(name)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_adapt(module: Any) -> None:
                load(module)
                self._adaptations[name](module)

            spec.loader.exec_module = load_and_adapt  # type: ignore[method-assign]
        return spec
