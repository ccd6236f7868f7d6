"""Give each solution the page's own values, whatever chance or an earlier solution did."""

import contextlib
import hashlib
import io
import marshal
import pickle
import random
import sys
from collections.abc import Iterable, Iterator
from types import CellType, FunctionType
from typing import Any, NamedTuple

Place = tuple[str, str]
"""A variable's name and "", or the name of a class or function and one of its attributes."""


class PageState(NamedTuple):
    """What a solution can reach, as the page's own run had it."""

    digests: dict[Place, bytes]
    values: bytes
    """Pickled together, so that two names for one object stay so."""
    generators: dict[str, Any]


def page_state(namespace: dict[str, Any], names: Iterable[str]) -> PageState:
    held = dict(_places(namespace, names))
    digests = {place: digest for place, value in held.items() if (digest := _digest(value))}
    values = _pickled({place: held[place] for place in digests})
    generators = {"random": random.getstate()}
    if numpy_random := sys.modules.get("numpy.random"):
        generators["numpy.random"] = numpy_random.get_state()
    return PageState(digests, values, generators)


def _places(namespace: dict[str, Any], names: Iterable[str]) -> Iterator[tuple[Place, Any]]:
    """Classes and functions are pickled by name, so the data that they hold is taken apart."""
    for name in filter(namespace.__contains__, names):
        value = namespace[name]
        yield (name, ""), value
        if isinstance(value, FunctionType) and value.__globals__ is namespace:
            yield (name, "__defaults__"), value.__defaults__
        for kind in (value if isinstance(value, type) else type(value)).__mro__:
            if kind.__module__ == "__main__" and namespace.get(kind.__name__) is kind:
                for attribute, held in vars(kind).items():
                    if not (attribute.endswith("_") or hasattr(type(held), "__get__")):
                        yield (kind.__name__, attribute), held


class Answers:
    """Names that only solutions give carry over to later solutions."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._of_the_page: dict[str, Any] | None = None
        """While a solution runs."""
        self._of_answers: dict[str, Any] = {}
        self._state: PageState | None = None

    def enter(self, state: PageState | None) -> None:
        self._state = state
        self._align()
        self._of_the_page = dict(self._namespace)
        self._namespace |= self._of_answers | self._of_the_page

    def leave(self) -> bool:
        """Whether a solution was running."""
        namespace, page = self._namespace, self._of_the_page
        if page is None:
            return False
        self._of_answers = {name: namespace.pop(name) for name in [*namespace] if name not in page}
        namespace |= page
        self._of_the_page = None
        self._align()
        return True

    def _align(self) -> None:
        """A value that agrees is kept, since a copy would not be a view of its array."""
        if not (state := self._state):
            return
        held = dict(_places(self._namespace, {name for name, _ in state.digests}))
        differing = [
            place
            for place, digest in state.digests.items()
            if place not in held or _digest(held[place]) != digest
        ]
        values = pickle.loads(state.values) if differing else {}
        for name, attribute in differing:
            if attribute:
                setattr(self._namespace[name], attribute, values[name, attribute])
            else:
                self._namespace[name] = values[name, attribute]
        random.setstate(state.generators["random"])
        if "numpy.random" in state.generators.keys() & sys.modules.keys():
            sys.modules["numpy.random"].set_state(state.generators["numpy.random"])


def _digest(value: object) -> bytes | None:
    """None for what can't be copied between processes, such as a generator or an open file."""
    with contextlib.suppress(Exception):
        return hashlib.sha256(_pickled(value)).digest()
    return None


class _Pickler(pickle.Pickler):
    """Also copies the lambdas and closures of fences, which have no name to be found by."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CellType):
            return _cell, (value.cell_contents,)
        is_nameless = isinstance(value, FunctionType) and "<" in value.__qualname__
        if is_nameless and value.__globals__ is vars(sys.modules["__main__"]):
            code = marshal.dumps(value.__code__, 2)  # Later versions vary with reference counts.
            parts = code, value.__name__, value.__defaults__, value.__closure__
            return _function, parts, (vars(value), {"__kwdefaults__": value.__kwdefaults__})
        return NotImplemented


def _pickled(value: object) -> bytes:
    file = io.BytesIO()
    _Pickler(file, pickle.HIGHEST_PROTOCOL).dump(value)
    return file.getvalue()


def _cell(content: object) -> CellType:
    return CellType(content)


def _function(code: bytes, *rest: Any) -> FunctionType:
    return FunctionType(marshal.loads(code), vars(sys.modules["__main__"]), *rest)
