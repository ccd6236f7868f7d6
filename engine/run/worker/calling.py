"""How course code is seeded and a simulator is called, in a worker and in a notebook alike."""

import importlib
import inspect
import os
import random
import sys
import traceback
import zlib
from pathlib import Path
from typing import Any

from engine.run.worker.errors import AuthorError


def seed_from(name: str, *, numpy: bool) -> None:
    seed = zlib.crc32(name.encode())
    if numpy:
        importlib.import_module("numpy.random").seed(seed)
    random.seed(seed)


def seed_new_generators(name: str) -> None:
    """Those made with no seed, as by `default_rng()`. Each still differs from the one before."""
    own = random.Random(name)
    of_modules = {"__main__": own}
    forks = 0

    def entropy(bits: int) -> int:
        # An import draws apart, since a worker may have been given the module ready loaded.
        module = _running_module()
        return of_modules.setdefault(module, random.Random(name + module)).getrandbits(bits)

    def count_fork() -> None:
        nonlocal forks
        forks += 1

    def part_from_parent() -> None:
        own.seed(f"{own.random()} {forks}")

    vars(importlib.import_module("numpy.random.bit_generator"))["randbits"] = entropy
    if sys.platform != "win32":
        os.register_at_fork(before=count_fork, after_in_child=part_from_parent)


def _running_module() -> str:
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    tops = (frame.f_globals for frame in frames if frame.f_code.co_name == "<module>")
    return str(next(tops, {}).get("__name__", "__main__"))


def simulate(simulator: Any, path: Path) -> None:
    """A simulator writes the path that it is given, or takes none and returns the content."""
    parameters = inspect.signature(simulator).parameters.values()
    wants_path = any(parameter.default is parameter.empty for parameter in parameters)
    content = simulator(path) if wants_path else simulator()
    if path.exists():
        return
    if hasattr(content, "to_csv"):
        content = content.to_csv(index=False)
    if not isinstance(content, str | bytes):
        raise AuthorError(
            "the simulator made no file. Give it a parameter for the path and write to that, "
            "or return text, bytes or a DataFrame."
        )
    path.write_bytes(content.encode() if isinstance(content, str) else content)
