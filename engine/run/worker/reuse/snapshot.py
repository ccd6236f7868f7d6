"""What the objects of the loaded libraries hold, so that a change to any of them is found.

There are some 300,000, so the loops over them are left to built-in functions.
"""

import contextlib
import functools
import gc
import inspect
import operator
import random
import re
import sys
import types
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from importlib.machinery import ModuleSpec, SourceFileLoader
from itertools import chain, compress, count, filterfalse, repeat
from pathlib import PurePath
from typing import Any, NamedTuple

_BATCH = 500
_LARGEST_ARRAY = 1 << 16
_CACHED_FUNCTION = type(functools.cache(len))
_UNCHANGING = (
    *(tuple, frozenset, type, property, weakref.ref, types.ModuleType, types.MethodType),
    *(types.BuiltinFunctionType, types.GetSetDescriptorType, types.MemberDescriptorType),
    *(types.MethodDescriptorType, types.WrapperDescriptorType, types.MappingProxyType),
    *(types.FrameType, types.TracebackType, *weakref.ProxyTypes, PurePath),
    *(types.GenericAlias, types.UnionType, re.Pattern, inspect.Parameter, inspect.Signature),
    *(classmethod, staticmethod, ModuleSpec, SourceFileLoader),
)
_UNCHANGING_NAMES = ("_abc_data", "_tuplegetter", "instancemethod")
_FUNCTIONS = ("function", "cython_function_or_method", "fused_cython_function")


class _Plain:
    pass


class _Batch:
    """Objects of one sort, each with a copy of its content."""

    def __init__(self, holders: list[Any], copy: Callable[[Any], Any]) -> None:
        self.holders, self.copy = holders, copy
        self.copies = list(map(copy, holders))
        self._plain = copy in (dict.copy, list.copy, set.copy)
        self.empty = self._plain and not any(holders)

    def changed(self) -> Iterator[int]:
        if self.empty and not any(self.holders):
            return
        if self.copy is gc.get_referents and same(  # One call for all is much quicker.
            gc.get_referents(*self.holders), [*chain.from_iterable(self.copies)]
        ):
            return
        now = self.holders if self._plain else list(map(self.copy, self.holders))
        if not same(now, self.copies):
            yield from (n for n, copy in enumerate(self.copies) if not same(now[n], copy))


class Change(NamedTuple):
    batch: _Batch
    position: int

    @property
    def holder(self) -> Any:
        return self.batch.holders[self.position]

    @property
    def before(self) -> Any:
        """A copy, if the holder is a dict, list or set."""
        return self.batch.copies[self.position]

    def now(self) -> Any:
        return self.batch.copy(self.holder)

    def accept(self) -> None:
        self.batch.copies[self.position] = self.now()
        self.batch.empty = False

    def undo(self, keys: list[object] | None = None) -> bool:
        """Of a dict, these keys or all. Returns whether it could."""
        holder, before = self.holder, self.before
        if type(holder) is list:
            holder[:] = before
        elif type(holder) is set:
            holder.clear()
            holder.update(before)
        elif isinstance(holder, dict):
            plain: Any = type(holder) if hasattr(holder, "move_to_end") else dict
            for key in differing_keys(before, self.now()) if keys is None else keys:
                if key in before:
                    plain.__setitem__(holder, key, before[key])
                else:
                    plain.__delitem__(holder, key)
        return isinstance(holder, dict) or type(holder) in (list, set)


class Snapshot:
    def __init__(self) -> None:
        self._ignored: dict[int, object] = {}
        self._batches: list[_Batch] = []
        self.code: list[object] = []
        """Functions and classes, some of whose attributes are in no dict."""
        self.cached_functions: list[Any] = []

    def ignore(self, objects: Iterable[object]) -> None:
        """Leave these out of what is added from now on."""
        self._ignored |= {object.__hash__(each): each for each in objects}

    def add(self, objects: list[Any]) -> None:
        """These, which the garbage collector knows, and what they hold that it does not."""
        by_type: dict[type, list[Any]] = defaultdict(list)
        for each in compress(objects, map(operator.is_not, map(type, objects), repeat(tuple))):
            by_type[type(each)].append(each)
        cached = by_type.pop(_CACHED_FUNCTION, [])
        self.cached_functions += cached
        others: list[Any] = []
        dicts, lists, sets = (by_type.pop(kind, []) for kind in (dict, list, set))
        attributes: list[dict[str, Any]] = []
        for kind, alike in by_type.items():
            if kind.__name__ in _FUNCTIONS or issubclass(kind, type):
                self.code += alike
            if issubclass(kind, _UNCHANGING) or kind.__name__ in _UNCHANGING_NAMES:
                continue
            if kind.__dictoffset__:
                attributes += _attributes_of(alike)
            if issubclass(kind, dict):
                self._batch(alike, _items)
            elif state := _state_of_generator(kind):
                self._batch([each for each in alike if not _is_seeded_by_jobs(each)], state)
            elif kind.__name__ not in _FUNCTIONS and not _has_only_attributes(kind):
                others += alike
        leaves = _leaves(gc.get_referents(*objects, *filter(None, attributes)))
        dicts += chain(attributes, leaves.pop(dict, []))
        self.ignore(each for each in gc.get_referents(*cached) if type(each) is dict)
        for plain, containers in ((dict, dicts), (list, lists), (set, sets)):
            self._batch([*filter(None, containers)], plain.copy)
            self._batch([*filterfalse(None, containers)], plain.copy)
        self._batch(others, gc.get_referents)
        for kind, alike in leaves.items():
            self._batch(alike, _leaf_copiers()[kind])

    def add_containers(self, containers: list[Any]) -> None:
        """These dicts and lists alone."""
        self._batch([each for each in containers if type(each) is list], list.copy)
        self._batch([each for each in containers if type(each) is dict], dict.copy)
        self._batch([each for each in containers if type(each) not in (dict, list)], _items)

    def changes(self) -> list[Change]:
        return [Change(batch, n) for batch in self._batches for n in batch.changed()]

    def _batch(self, holders: list[Any], copy: Callable[[Any], Any]) -> None:
        # `object.__hash__` tells objects apart as `id` does, and raises no audit event.
        by_address = dict(zip(map(object.__hash__, holders), holders, strict=True))
        for address in by_address.keys() & self._ignored.keys():
            del by_address[address]
        holders = list(by_address.values())
        for start in range(0, len(holders), _BATCH):
            self._batches.append(_Batch(holders[start : start + _BATCH], copy))


def same(one: object, other: object) -> bool:
    """Containers compare their items by identity first, which makes this quick."""
    try:
        return bool(one == other)
    except Exception:
        return False


def differing_keys(before: dict[Any, Any], now: dict[Any, Any]) -> list[Any]:
    return [
        *(key for key in before if key not in now),
        *(key for key, value in now.items() if key not in before or before[key] is not value),
    ]


def _items(holder: dict[Any, Any]) -> dict[Any, Any]:
    """Without running any method of a subclass."""
    return dict(dict.items(holder))


def _attributes_of(alike: list[Any]) -> list[dict[str, Any]]:
    with contextlib.suppress(AttributeError, TypeError):
        found = [object.__getattribute__(each, "__dict__") for each in alike]
        return found if type(found[0]) is dict else []
    return []


def _has_only_attributes(kind: type) -> bool:
    return bool(kind.__dictoffset__) and kind.__basicsize__ <= _Plain.__basicsize__


def _state_of_generator(kind: type) -> Callable[[Any], object] | None:
    if kind is count:
        return repr
    if issubclass(kind, random.Random) and not issubclass(kind, random.SystemRandom):
        return random.Random.getstate
    numpy = sys.modules.get("numpy.random")
    if issubclass(kind, getattr(numpy, "BitGenerator", ())):
        return lambda generator: repr(generator.state)
    return None


def _is_seeded_by_jobs(generator: object) -> bool:
    shared = getattr(sys.modules.get("numpy.random"), "get_bit_generator", lambda: None)()
    return generator is shared or generator is getattr(random.random, "__self__", None)


def _leaf_copiers() -> dict[type, Callable[[Any], Any]]:
    """For what can change while it refers to the same objects."""
    copiers: dict[type, Callable[[Any], Any]] = {bytearray: bytes}
    if numpy := sys.modules.get("numpy"):
        copiers[numpy.ndarray] = lambda array: array.nbytes > _LARGEST_ARRAY or array.tobytes()
    return copiers


def _leaves(held: list[Any]) -> dict[type, list[Any]]:
    """Those unknown to the collector, as a dict is while it holds only numbers and text."""
    leaves: dict[type, list[Any]] = defaultdict(list)
    wanted = map({dict, *_leaf_copiers()}.__contains__, map(type, held))
    for each in filterfalse(gc.is_tracked, compress(held, wanted)):
        leaves[type(each)].append(each)
    return leaves
