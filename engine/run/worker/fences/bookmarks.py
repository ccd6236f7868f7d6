"""Take a live shell back to where a fence began, as far as that is cheap."""

import contextlib
import copy
import os
import random
import sys
from typing import Any

from engine.run.worker import seeding

_SIMPLE = (bool, int, float, str, type(None))


class Bookmark:
    """It holds no other values: that could keep a file open, or fill the memory."""

    def __init__(self, namespace: dict[str, Any], steps: int) -> None:
        self.steps = steps
        self._folder = os.getcwd()
        self._names = set(namespace)
        self._simple = {name: value for name, value in namespace.items() if type(value) in _SIMPLE}
        self._random = random.getstate()
        self._seeds = copy.deepcopy(seeding.current)
        numpy_random = sys.modules.get("numpy.random")
        self._numpy_random = numpy_random and numpy_random.get_state(legacy=False)

    def restore(self, namespace: dict[str, Any], given: dict[str, Any]) -> None:
        for name in namespace.keys() - self._names:
            if name[:1] != "_":  # IPython keeps track of its own.
                del namespace[name]
        namespace |= self._simple
        namespace |= {name: value for name, value in given.items() if name not in namespace}
        random.setstate(self._random)
        seeding.current = copy.deepcopy(self._seeds)
        if self._numpy_random:
            sys.modules["numpy.random"].set_state(self._numpy_random)
        with contextlib.suppress(OSError):
            os.chdir(self._folder)
