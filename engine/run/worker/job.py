"""What a build sends to a worker, and what comes back."""

from typing import NamedTuple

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


class Stored(NamedTuple):
    """One file of a result."""

    name: str
    digest: str


class Argument(NamedTuple):
    paths: tuple[str, ...]
    """A data set's file, or a pickle and the large buffers that were kept out of it."""
    digests: tuple[str, ...]
    """Empty for a real data set, which the build has checked."""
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
    practice_file: str
    seeds_numpy: bool
    library_folders: tuple[str, ...]
    """Those of installed libraries, then the standard library's and the engine's."""
    folder: str
    inputs: tuple[str, ...] | None
    """Of running fences. A function declares its own."""
    timeout: float


class SeenPath(NamedTuple):
    kind: str
    path: str
    as_relative: bool
    """Whether the code gave it from its own folder."""
    evidence: object = None
    """How it looked when the code first did."""
    openers: set[tuple[str, int] | None] | None = None
    """The course module and line that was loading as a file was opened, if one was."""


class Seen(NamedTuple):
    reads: tuple[SeenPath, ...]
    writes: tuple[SeenPath, ...]
    names: dict[str, set[str]]
    """All else by kind, such as `import`, `variable` or `beyond sight`. Empty by default."""


class Outcome(NamedTuple):
    seen: Seen
    value: tuple[Stored, ...] = ()
    plain: Stored | None = None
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
    started: int = 0
    """The time in nanoseconds, if it began before the build asked for it."""
