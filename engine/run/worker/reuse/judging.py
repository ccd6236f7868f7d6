"""Which of a job's changes to Python objects can be put back, and which can stay.

Libraries change their own objects as they work. A way of doing so that is missing here costs a
new process, and never a wrong result.
"""

import gc
import sys
import weakref
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from engine.run.worker.reuse.snapshot import Change, differing_keys

_FEWEST_INTERNED = 5_000
_ALL_OPTIONS = ("sys", "warnings", "linecache", "tempfile", "logging")
_OPTIONS = (
    *("sys.modules", "sys.path", "sys.meta_path", "sys.path_hooks", "sys.path_importer_cache"),
    *("warnings.filters", "warnings.onceregistry", "linecache.cache", "matplotlib.rcParams"),
    *("matplotlib.rcParamsDefault", "matplotlib.rcParamsOrig", "logging._handlerList"),
)
_MAY_STAY = {
    *("__annotations__", "__slotnames__", "__IOBase_closed", "_overload_registry"),  # Python
    "_sha512",  # `random` imports it on first use
    *("_layoutboxobjnum", "_next_order"),  # Counters of matplotlib
    "_pandas_api",  # What pyarrow has found out about pandas
}
_PUT_BACK = {
    *("__warningregistry__", "_value2member_map_"),  # Python
    "_interpolation_steps",  # matplotlib sets it on the one rectangle that all bars share
    *(
        "backend",
        "__signature__",
        "_REPL_DISPLAYHOOK",
    ),  # pyplot sets them as it chooses its back end
    *("tiny", "tolerance"),  # NumPy
    "hidden",  # scikit-learn
}


def options() -> Iterator[object]:
    """The dicts and lists that hold the options of Python and of the usual libraries."""
    yield from (vars(sys.modules[name]) for name in _ALL_OPTIONS if name in sys.modules)
    for path in _OPTIONS:
        module, _, name = path.partition(".")
        yield getattr(sys.modules.get(module), name, None)
    if logging := sys.modules.get("logging"):
        manager = logging.root.manager
        yield from (vars(manager), manager.loggerDict)
        for logger in (logging.root, *manager.loggerDict.values()):
            yield from (vars(logger), *vars(logger).values())
    pandas, sklearn = map(sys.modules.get, ("pandas._config.config", "sklearn._config"))
    yield from _nested(getattr(pandas, "_global_config", None))
    if sklearn:
        sklearn.get_config()  # Makes this thread's own copy.
        yield from _nested(getattr(getattr(sklearn, "_threadlocal", None), "__dict__", None))


def _nested(options: object) -> Iterator[object]:
    if isinstance(options, dict):
        yield options
        for value in options.values():
            yield from _nested(value)


class Judge:
    def __init__(self, code: list[object]) -> None:
        self._code = code
        self._names: dict[int, set[str]] = {}
        """By address, the names under which modules, classes and objects keep a holder."""

    def settle(self, changes: list[Change], *, imported: bool) -> str:
        """Returns the first change that could be neither left nor put back, if there is one.

        If the job `imported` a library, that stays loaded, and may need what it has filled in.
        """
        unsettled = [change for change in changes if not self._by_content(change, imported)]
        self._learn_names([c.holder for c in unsettled if id(c.holder) not in self._names])
        for change in unsettled:
            names = self._names[id(change.holder)]
            if names & _MAY_STAY:
                change.accept()
                continue
            # An object's attributes, and the tables of native code, go by no name.
            filled_in = not imported and all(map(_is_private, names)) and _only_grew(change)
            if not ((filled_in or any(map(_is_put_back, names))) and change.undo()):
                changed = _changed_keys(change) or [type(change.holder).__name__]
                return f"it changed {min(names, default=str(changed[0]))}"
        return ""

    def _by_content(self, change: Change, imported: bool) -> bool:
        holder, before = change.holder, change.before
        if type(holder) is set:
            settled = all(isinstance(item, weakref.ref) for item in before ^ holder)
        elif type(holder) is list:  # Python's table of native modules
            settled = imported and any(item is sys for item in before[:9])
        elif isinstance(holder, dict):
            now = change.now()
            keys = [key for key in differing_keys(before, now) if not _may_stay(key, before, now)]
            settled = all(
                _is_put_back(key) or (not imported and _was_unset(key, before)) for key in keys
            )
            if settled and keys:
                settled = self._undo(change, keys)
        else:
            return False
        if settled:
            change.accept()
        return settled

    def _undo(self, change: Change, keys: list[Any]) -> bool:
        if not _may_be_of_a_class(change.holder):
            return change.undo(keys)
        for owner in self._code:
            if isinstance(owner, type) and gc.get_referents(vars(owner))[0] is change.holder:
                for key in keys:
                    if key in change.before:
                        type.__setattr__(owner, key, change.before[key])
                    else:
                        type.__delattr__(owner, key)
                return True
        return False

    def _learn_names(self, holders: list[object]) -> None:
        if not holders:
            return
        self._names |= {id(holder): set() for holder in holders}
        gc.unfreeze()
        owners = gc.get_referrers(*holders)
        gc.freeze()
        for owner in owners:
            for key, value in owner.items() if type(owner) is dict else ():
                if isinstance(key, str) and id(value) in self._names:
                    self._names[id(value)].add(key)


def _may_stay(key: object, before: dict[Any, Any], now: dict[Any, Any]) -> bool:
    value = now.get(key, before.get(key))
    if isinstance(key, weakref.ref) or isinstance(value, weakref.ref):
        return True  # As in Python's lists of subclasses. It goes when its object does.
    if value is key and len(now) > _FEWEST_INTERNED:
        return True  # Newer Pythons show their table of interned strings.
    if before.get(key) is None and isinstance(value, ModuleType):
        is_submodule = value.__name__ == f"{now.get('__name__')}.{key}"
        is_lazy_import = is_submodule or str(key).startswith("_")
        return is_lazy_import and sys.modules.get(value.__name__) is value
    is_native_code = type(value).__name__ in ("_FuncPtr", "moduledef", "PyCapsule")
    is_a_cast = type(key).__name__ == "_DTypeMeta"  # NumPy looks each up when it first needs it.
    return ((is_native_code or is_a_cast) and key not in before) or key in _MAY_STAY


def _is_private(name: object) -> bool:
    return isinstance(name, str) and name.startswith("_") and not name.endswith("__")


def _was_unset(key: object, before: dict[Any, Any]) -> bool:
    """As is what a library makes when it first needs it."""
    value = before.get(key)
    return _is_private(key) and (value is None or (isinstance(value, int) and not value))


def _is_put_back(name: object) -> bool:
    return isinstance(name, str) and (
        name in _PUT_BACK or "cache" in name.lower() or name.endswith("memo")
    )


def _changed_keys(change: Change) -> list[object]:
    return differing_keys(change.before, change.now()) if isinstance(change.holder, dict) else []


def _only_grew(change: Change) -> bool:
    holder = change.holder
    if type(holder) is not dict or "__spec__" in holder or _may_be_of_a_class(holder):
        return False
    return not any(key in change.before for key in _changed_keys(change))


def _may_be_of_a_class(holder: dict[Any, Any]) -> bool:
    """Python remembers what it has looked up there, so such a dict can't just be written to."""
    return dict.__contains__(holder, "__doc__") and not dict.__contains__(holder, "__spec__")
