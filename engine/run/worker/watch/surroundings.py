"""Notice the environment variables that a node reads, and its programs and connections."""

import os
from types import FrameType
from typing import Any

from engine.run.worker.watch import notes
from engine.run.worker.watch.imports import unit
from engine.run.worker.watch.notes import caller, callers, module_of

PROGRAM, CONNECTION = "starts a program", "opens a connection"

_EVENTS = {
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.posix_spawn"), PROGRAM),
    **dict.fromkeys(("os.exec", "os.spawn", "os.startfile"), PROGRAM),
    **dict.fromkeys(("socket.connect", "socket.sendto", "socket.getaddrinfo"), CONNECTION),
}
_PASS_ON_VARIABLES = {
    *("os", "collections", "_collections_abc", "pathlib", "posixpath", "ntpath", "string"),
}
_PASS_ON_CALLS = {"os", "socket", "ssl", "subprocess"}
_HOUSEKEEPING = (
    *("IPython.lib.latextools", "cpuinfo", "ctypes", "graphviz", "joblib", "llvmlite", "loky"),
    *("matplotlib", "multiprocessing", "numba", "numpy", "platform", "pydot", "uuid"),
)
"""These ask about the machine, draw what they are given, or start Pythons that are watched."""


def install() -> None:
    environment = type(os.environ)
    get = environment.__getitem__

    def watched_get(self: Any, name: Any) -> Any:
        if isinstance(name, str | bytes):
            _notice_variable(os.fsdecode(name), caller())
        return get(self, name)

    notes.replace(environment, "__getitem__", watched_get)
    notes.before_each_call(environment, "__iter__", _notice_environment)
    notes.on_events(_EVENTS, _notice_event)


def _notice_variable(name: str, frame: FrameType) -> None:
    """Not all that libraries read: the terminal's size and the like differ from run to run."""
    if not (taken := notes.active()):
        return
    asker = _asker(frame, _PASS_ON_VARIABLES)
    if taken.is_new("asked for", name, module_of(asker)):
        typed = os.fsencode(name)
        if _asks_for_the_author(taken, asker) or (
            any(b'"%b"' % typed in s or b"'%b'" % typed in s for s in taken.job.sources.values())
        ):
            taken.add("variable", name)


def _notice_environment(taken: notes.Notes, frame: FrameType, *_: object) -> None:
    if _asks_for_the_author(taken, _asker(frame, _PASS_ON_VARIABLES)):
        taken.add("environment")


def _notice_event(taken: notes.Notes, frame: FrameType, event: str, _: object) -> None:
    asker = _asker(frame, _PASS_ON_CALLS)
    is_housekeeping = not taken.is_own(asker) and any(
        f"{module_of(asker)}.".startswith(f"{name}.") for name in _HOUSEKEEPING
    )
    talks_to_itself = frame.f_code.co_name.endswith("socketpair")
    if not (is_housekeeping or talks_to_itself or taken.is_library_loading(frame)):
        taken.add("beyond sight", _EVENTS[event])


def _asks_for_the_author(taken: notes.Notes, asker: FrameType) -> bool:
    is_magic = module_of(asker) == "IPython.core.magics.osm" and asker.f_code.co_name == "env"
    return is_magic or taken.is_own(asker)


def _asker(frame: FrameType, passing_on: set[str]) -> FrameType:
    return next((f for f in callers(frame) if unit(module_of(f)) not in passing_on), frame)
