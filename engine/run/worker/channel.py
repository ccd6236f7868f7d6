"""Messages between a build and its hosts. Unbuffered, so that `select` sees each one.

A build sends a list of libraries to load, or a ticket with a job to run and what only it loads.
"""

import os
import pickle
from typing import Any, NamedTuple

NO_FENCE = -1
"""What a live shell says in place of the index of the fence that is running."""


class Loaded(NamedTuple):
    pass


class Started(NamedTuple):
    ticket: int
    pid: int


class Finished(NamedTuple):
    ticket: int
    exit_code: int
    seconds: float
    why_retired: str = ""
    """What the job may have left behind in a process that would have run others."""


def send(descriptor: int, message: object) -> None:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    unsent = memoryview(len(payload).to_bytes(8, "big") + payload)
    while unsent:
        unsent = unsent[os.write(descriptor, unsent) :]


def receive(descriptor: int) -> Any:
    """Raises EOFError once the other end has gone."""
    return pickle.loads(_read(descriptor, int.from_bytes(_read(descriptor, 8), "big")))


def _read(descriptor: int, size: int) -> bytearray:
    content = bytearray()
    while len(content) < size:
        if not (chunk := os.read(descriptor, size - len(content))):
            raise EOFError
        content += chunk
    return content
