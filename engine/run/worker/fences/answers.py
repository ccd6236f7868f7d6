"""Give each solution the page's own values, whatever chance or an earlier solution did."""

import contextlib
import hashlib
import pickle
import random
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple


class PageState(NamedTuple):
    """What a solution can reach, as the page's own run had it."""

    digests: dict[str, bytes]
    values: bytes
    """Pickled together, so that two names for one object stay so."""
    generators: dict[str, Any]


def page_state(namespace: dict[str, Any], names: Iterable[str]) -> PageState:
    digests = {name: digest for name in names if (digest := _digest(namespace[name]))}
    values = pickle.dumps({name: namespace[name] for name in digests}, pickle.HIGHEST_PROTOCOL)
    generators = {"random": random.getstate()}
    if numpy_random := sys.modules.get("numpy.random"):
        generators["numpy.random"] = numpy_random.get_state()
    return PageState(digests, values, generators)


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
        differing = [
            name
            for name, digest in state.digests.items()
            if name not in self._namespace or _digest(self._namespace[name]) != digest
        ]
        if differing:
            values = pickle.loads(state.values)
            self._namespace |= {name: values[name] for name in differing}
        random.setstate(state.generators["random"])
        if "numpy.random" in state.generators.keys() & sys.modules.keys():
            sys.modules["numpy.random"].set_state(state.generators["numpy.random"])


def _digest(value: object) -> bytes | None:
    """None for what can't be copied between processes, such as a generator or an open file."""
    with contextlib.suppress(Exception):
        return hashlib.sha256(pickle.dumps(value, pickle.HIGHEST_PROTOCOL)).digest()
    return None
