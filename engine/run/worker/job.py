"""What a build sends to a worker, and what comes back."""

from typing import NamedTuple

from engine.store.records import Signature

VALUE, PLAIN, OUTCOME, LOG = "value", "plain", "outcome", "log"
"""The files that a worker leaves in its folder."""
PAGE_STATES = "the page's fences"
"""The argument by which the run that has the solutions takes the run without them."""


class RunningFence(NamedTuple):
    line: int
    code: str
    may_raise: bool
    must_raise: bool
    in_answer: bool
    opens_answer: bool
    answers_read: tuple[str, ...]


class Argument(NamedTuple):
    path: str
    checksum: int | None
    pickled: bool


class Job(NamedTuple):
    name: str
    kind: str
    module: str
    function: str
    file: str
    search_path: tuple[str, ...]
    sources: dict[str, bytes]
    """The hashed bytes of the course modules, by path."""
    module_names: tuple[str, ...]
    arguments: dict[str, Argument]
    settings: dict[str, object]
    cells: tuple[RunningFence, ...]
    value_name: str
    seeds_numpy: bool
    library_folders: tuple[str, ...]
    folder: str
    writes_log: str
    timeout: float


class Outcome(NamedTuple):
    reads: dict[tuple[str, str], Signature | None]
    """Each file or folder that the code looked into, as it was then."""
    writes: tuple[str, ...]
    openers: dict[str, set[tuple[str, int] | None]]
    """By file, the course module and line that was loading as it was opened, if one was."""
    checksum: int = 0
    classes_from: tuple[str, ...] = ()
    late_imports: tuple[str, ...] = ()
    """Parts of libraries already loaded that were imported only on first use."""
    problem: str = ""
    place: tuple[str, int] | None = None
    damaged_argument: str = ""


class Ended(NamedTuple):
    folder: str
    exit_code: int
    timed_out: bool
    seconds: float
    provisional: bool = False
    """Made in a shell that had run other code, so good for a preview and not for the cache."""
