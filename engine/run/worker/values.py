"""Save and load the values that nodes hand each other.

Each large array goes in a file of its own. The cache names files by their content, so an array that
several values hold is kept once.
"""

import hashlib
import io
import os
import pickle
from pathlib import Path, PurePath
from types import FunctionType
from typing import Any, NamedTuple

from engine.run.worker.errors import AuthorError, Unpicklable
from engine.run.worker.job import VALUE, Argument, Job, Stored

_LARGE = 1 << 18


class Damaged(Exception):
    """A file of the cache is not as it was written."""


class Saved(NamedTuple):
    files: tuple[Stored, ...] = ()
    classes_from: tuple[str, ...] = ()
    """The modules that loading it imports."""
    holds_its_place: bool = False
    """Whether it holds a whole path into the course, which is wrong once that moves."""


def load(argument: Argument) -> Any:
    paths, digests, pickled = argument
    if not pickled:
        for path, digest in zip(paths, digests, strict=False):
            _checked(path, digest)
        return Path(paths[0])
    stream, *buffers = map(_checked, paths, digests)
    return pickle.loads(stream, buffers=buffers)


def _checked(path: str, digest: str) -> bytearray:
    if not os.path.isfile(path):
        raise Damaged
    content = bytearray(os.path.getsize(path))
    with open(path, "rb") as file:
        file.readinto(content)
    if hashlib.sha256(content).hexdigest() != digest:
        raise Damaged
    return content


def stored(path: Path) -> Stored:
    with path.open("rb") as file:
        return Stored(path.name, hashlib.file_digest(file, "sha256").hexdigest())


def save(job: Job, value: object) -> Saved:
    pickler = _Pickler()
    try:
        pickler.dump(value)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        problem = (
            f"the value of {job.name} cannot be pickled ({error}). Return its fields in a "
            "dict, with no lambda or open file, and define classes at the top of a module."
        )
        if job.kind != "experiment":
            raise AuthorError(problem) from None
        # Pages read its plain form, so only a function that takes it has to fail.
        return save(job, Unpicklable(problem))
    stream, root = pickler.stream.getvalue(), job.search_path[-1]
    files = []
    for number, content in enumerate([memoryview(stream), *pickler.buffers]):
        name = f"{number}.{VALUE}"
        Path(job.folder, name).write_bytes(content)
        files.append(Stored(name, hashlib.sha256(content).hexdigest()))
    in_course = any(path.is_relative_to(root) for path in pickler.paths)
    return Saved(
        tuple(files), tuple(sorted(pickler.modules)), in_course or os.fsencode(root) in stream
    )


class _Pickler(pickle.Pickler):
    def __init__(self) -> None:
        self.stream = io.BytesIO()
        self.buffers: list[memoryview] = []
        self.modules: set[str] = set()
        self.paths: list[PurePath] = []
        super().__init__(self.stream, pickle.HIGHEST_PROTOCOL, buffer_callback=self._is_small)

    def _is_small(self, buffer: pickle.PickleBuffer) -> bool:
        if is_large := buffer.raw().nbytes >= _LARGE:
            self.buffers.append(buffer.raw())
        return not is_large

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, type | FunctionType):
            self.modules.add(str(value.__module__))
        elif isinstance(value, PurePath):
            self.paths.append(value)
        return NotImplemented
