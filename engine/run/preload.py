"""Which libraries a host loads, so that its jobs need not."""

import sys
from collections.abc import Iterable, Mapping

from engine.run.cache import Entry
from engine.run.keys import WORKER_MODULES, Code
from engine.run.libraries import Libraries
from engine.run.node import Node, with_ancestors
from engine.run.worker.known_libraries import is_inert

_BEFORE_THE_SHELL = (
    *("IPython", "PIL", "altair", "engine", "matplotlib", "numpy", "pandas", "plotly"),
    *("scipy", "seaborn", "sklearn", "statsmodels", "sympy"),
)
"""Another library may print when a fence imports it, or look whether it is in a notebook."""


def libraries_to_preload(
    node: Node, entries: Mapping[str, Entry], libraries: Libraries
) -> frozenset[str]:
    names = {WORKER_MODULES.get(node.kind, "engine"), *_imported(node.code)}
    if may_use_numpy(node):
        names.add("numpy.random")
    if node.kind == "cells":
        early = {name for name in names if name.partition(".")[0] in _BEFORE_THE_SHELL}
        names = without_noticeable(early) if noticeable(names - early) else early
    for parent in node.upstream.values():
        names |= _needed_to_unpickle(parent, entries.get(parent.id))
    if noticeable(names) and _may_set_variables(node):
        # A library may read one as it is imported, as Keras does to choose its back end.
        names = without_noticeable(names)
    # Any other module is imported under watch, which adds its file to the node's inputs.
    return frozenset(filter(libraries.holds, names))


def noticeable(names: Iterable[str]) -> frozenset[str]:
    """Those whose import may change what other libraries do. A job must not find others loaded."""
    return frozenset(name for name in names if not is_inert(name))


def without_noticeable(names: Iterable[str]) -> set[str]:
    """Without the engine's modules for courses too, which may bring those in."""
    return {
        name
        for name in filter(is_inert, names)
        if name.startswith("engine.run.") or not name.startswith("engine.")
    }


def may_use_numpy(node: Node) -> bool:
    """Loading numpy only to seed it would double the cost of a course that uses no library."""
    codes = [ancestor.code for ancestor in with_ancestors([node]) if ancestor.code]
    return node.kind == "chart" or any(
        any(
            name.partition(".")[0] not in sys.stdlib_module_names for name in code.closure.libraries
        )
        or any(m.scan.imports_by_name and not m.in_engine for m in code.closure.modules)
        for code in codes
    )


def _may_set_variables(node: Node) -> bool:
    modules = node.code.closure.modules if node.code else ()
    return any(b"environ" in module.source for module in modules if not module.in_engine)


def _needed_to_unpickle(node: Node, entry: Entry | None) -> set[str]:
    if entry is None:  # Not computed yet. Results are mostly arrays and tables.
        return _imported(node.code) & {"numpy", "pandas"}
    own = {module.name for module in node.code.closure.modules} if node.code else set()
    if own.isdisjoint(entry.classes_from):
        return set(entry.classes_from)
    return {*entry.classes_from, *_imported(node.code)}


def _imported(code: Code | None) -> set[str]:
    if code is None:
        return set()
    eager = {name for name, eager in code.closure.libraries.items() if eager}
    return eager | {module.name for module in code.closure.modules if module.in_engine}
