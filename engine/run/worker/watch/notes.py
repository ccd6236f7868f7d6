"""What the hooks have noticed during the current job, and who asked for it."""

import contextlib
import functools
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from engine.run.worker.job import Job

_FOR_THE_PREVIEW = ("file", "update", "write", "append")
"""It asks what a job has read and written while the job still runs."""


class Note(NamedTuple):
    time: int
    kind: str
    name: str
    evidence: object = None
    """How a path looked at that moment."""
    as_relative: bool = False
    """Whether the code gave a path from its own folder, which then holds wherever that moves."""
    opener: tuple[str, int] | None = None
    """The line at the top of a course module that was running."""


class Notes:
    def __init__(self, job: Job, *, in_child: bool) -> None:
        self.job = job
        self.thread = threading.get_ident()
        self._of_libraries = ("<frozen", *job.library_folders)
        self.import_path = list(sys.path)
        self.spelled: set[str] = set()
        """The paths that the author's code put into words."""
        self._notes: list[Note] = []
        self._known: set[tuple[object, ...]] = set()
        self._main_process = 0 if in_child else os.getpid()

    def add(
        self,
        kind: str,
        name: str = "",
        evidence: Callable[[str], object] | None = None,
        as_relative: bool = False,
        opener: tuple[str, int] | None = None,
    ) -> None:
        if not self.is_new(kind, name, as_relative, opener):
            return
        with unwatched():
            note = Note(
                time.time_ns(), kind, name, evidence and evidence(name), as_relative, opener
            )
            if os.getpid() == self._main_process:
                self._notes.append(note)
                if kind not in _FOR_THE_PREVIEW:
                    return
            # At once, as a child is often killed. It may also outlive the job's folder.
            name = "notes" if os.getpid() == self._main_process else f"notes-{os.getpid()}"
            log = os.path.join(self.job.folder, name)
            with contextlib.suppress(FileNotFoundError), open(log, "ab") as file:
                file.write(pickle.dumps(note))

    def has(self, kind: str, path: str) -> bool:
        return any((kind, path, relative, None) in self._known for relative in (False, True))

    def is_new(self, *key: object) -> bool:
        """True only the first time that it is asked."""
        known = key in self._known
        self._known.add(key)
        return not known

    def in_order(self) -> list[Note]:
        found = [*self._notes, *logged(self.job.folder, "notes-*")]
        return sorted(found, key=lambda note: note.time)

    def is_own(self, frame: FrameType) -> bool:
        """Whether its code is the author's, and no library's."""
        file = frame.f_code.co_filename
        return file in self.job.sources or not file.startswith(self._of_libraries)

    def is_library_loading(self, frame: FrameType | None) -> bool:
        """What a library does as it loads is its own affair, and often done before the job."""
        top = next((f for f in callers(frame) if f.f_code.co_name == "<module>"), None)
        return top is not None and module_of(top) != "__main__" and not self.is_own(top)


def logged(folder: str, pattern: str = "notes*") -> Iterator[Note]:
    for log in Path(folder).glob(pattern):
        with log.open("rb") as file, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                yield pickle.load(file)


Notice = Callable[[Notes, FrameType, str, tuple[Any, ...]], None]
current: Notes | None = None
_listeners: dict[str, Notice] = {}
_local = threading.local()


def active() -> Notes | None:
    return None if current is None or getattr(_local, "unwatched", False) else current


@contextlib.contextmanager
def unwatched() -> Iterator[None]:
    before, _local.unwatched = getattr(_local, "unwatched", False), True
    try:
        yield
    finally:
        _local.unwatched = before


def caller() -> FrameType:
    """Of the hook that asks. Where native code called that, the hook's own frame."""
    hook = sys._getframe(1)
    return hook.f_back or hook


def callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def on_events(events: Iterable[str], notice: Notice) -> None:
    """Of Python's audit events, during a job."""
    if not _listeners:
        sys.addaudithook(_hear)  # One for all, as even `id()` calls each hook.
    _listeners.update(dict.fromkeys(events, notice))


def _hear(event: str, details: tuple[Any, ...]) -> None:
    if event in _listeners and (notes := active()):
        _listeners[event](notes, caller(), event, details)


def before_each_call(owner: Any, name: str, notice: Callable[..., None]) -> None:
    """Have `notice` called first, with the notes, the caller's frame and the arguments."""
    original = getattr(owner, name)

    def watched(*arguments: Any, **options: Any) -> Any:
        if notes := active():
            notice(notes, caller(), arguments, options)
        return original(*arguments, **options)

    replace(owner, name, watched)


def replace(owner: Any, name: str, watched: Callable[..., Any]) -> None:
    functools.update_wrapper(watched, getattr(owner, name))
    # Warnings pass over the frames of a file with such a name, and so blame the real caller.
    watched.__code__ = watched.__code__.replace(co_filename="<frozen importlib._bootstrap watch>")
    if not isinstance(owner, type):  # So that pickle finds it again.
        watched.__module__, watched.__qualname__ = owner.__name__, name
    setattr(owner, name, watched)
