"""Notice each file and folder that Python opens, lists, tests for or writes."""

import glob
import os
import sys
from pathlib import PurePath
from types import FrameType
from typing import Any

from engine.run.worker.watch.imports import LOOKED_FOR
from engine.run.worker.watch.notes import (
    Notes,
    active,
    before_each_call,
    caller,
    callers,
    module_of,
    on_events,
    replace,
)
from engine.store.looks import OF_PATHS
from engine.store.records import file_signature

_NO_FILES = ("/proc/", "/sys/", "/dev/", "\\\\.\\")
_HOUSEKEEPING = ("__pycache__", "joblib_memmapping_folder_", f"{os.sep}pymp-")
"""Of Python and its pools of processes."""
_NO_INPUTS = tuple(f"{os.sep}{name}{os.sep}" for name in (".git", ".lessonproof"))
_ONLY_TEST = {
    *("exists", "lexists", "isdir", "isfile", "islink", "is_dir", "is_file", "is_symlink"),
    *("realpath", "_joinrealpath", "resolve", "samefile", "_samefile", "_destinsrc", "_islink"),
}
_CHANGES = {
    **dict.fromkeys(("os.mkdir", "os.remove", "os.rmdir", "os.truncate", "shutil.rmtree"), 1),
    "os.rename": 2,
}
"""With how many of the event's details are paths."""
_PASS_ON_TESTS = ("genericpath", "ntpath", "os", "pathlib", "posixpath")


def install() -> None:
    on_events(["open", "os.listdir", "os.scandir", "tempfile.mkdtemp", *_CHANGES], _notice_event)
    for name in ("stat", "lstat", "access", "readlink"):
        original = getattr(os, name)
        before_each_call(os, name, _notice_status if "stat" in name else _notice_test)
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            able.update([getattr(os, name)] if original in able else [])
    if sys.platform == "win32":  # There these do not go through `os.stat`.
        for name in ("exists", "lexists", "isdir", "isfile", "islink", "realpath"):
            before_each_call(os.path, name, _notice_test)
    _note_spelled(PurePath, "__str__")
    _note_spelled(os.path, "join")


def note_path(notes: Notes, frame: FrameType, kind: str, given: object) -> None:
    """`kind` is a look, `write`, `append`, `update` (which also reads) or a new `folder`."""
    if not isinstance(given, str | bytes | os.PathLike):
        return
    job, name = notes.job, os.fsdecode(given)
    if name.startswith(job.library_folders) and not _is_library_data(kind, name):
        return
    try:
        path = os.path.abspath(name)
    except OSError:  # The working folder is gone.
        return
    if kind in OF_PATHS and notes.has(kind, path):
        return
    inside = path + os.sep
    is_device = inside.startswith(_NO_FILES) and not inside.startswith("/dev/shm/")
    if is_device or "\0" in path or inside.startswith(job.folder):
        return
    if path not in job.sources and path.startswith(job.library_folders):
        if site := next(filter(path.startswith, job.library_folders[:-2]), ""):
            notes.add("import", path.removeprefix(site).partition(os.sep)[0].removesuffix(".py"))
        return
    if any(part in inside for part in _HOUSEKEEPING):
        return
    if kind != "file" and any(part in inside for part in _NO_INPUTS):
        return
    if any(path in argument.paths for argument in job.arguments.values()):
        return
    if kind == "kind" and (path in job.sources or _holds_the_code(notes, inside)):
        return
    if notes.is_library_loading(frame):
        return
    as_relative = not os.path.isabs(name) and os.getcwd() == os.path.dirname(job.file)
    opener = _loading(notes) if kind in ("file", "update") else None
    notes.add(kind, path, OF_PATHS.get(kind, file_signature), as_relative, opener)


def note_files(notes: Notes, frame: FrameType, pattern: str, kind: str) -> bool:
    """A file, all under a folder, or all that a pattern matches. Returns whether there are any.

    Of the kind `related` where reading is only a guess: that may rerun a node, but never publishes.
    """
    pattern = os.path.expanduser(pattern)
    matches = [pattern]
    if not os.path.exists(pattern) and set(pattern) & set("*?["):
        matches = glob.glob(pattern, recursive=True, include_hidden=True)
    for match in matches:
        if not os.path.isdir(match):
            note_path(notes, frame, kind, match)
            continue
        for folder, _, names in os.walk(match, followlinks=True):
            for name in names:
                note_path(notes, frame, kind, os.path.join(folder, name))
    return any(map(os.path.exists, matches))


def _is_library_data(kind: str, name: str) -> bool:
    # Every library's entry points are read to find one plug-in.
    return kind == "file" and not name.endswith((".pyc", "entry_points.txt"))


def _holds_the_code(notes: Notes, folder: str) -> bool:
    return any(path.startswith(folder) for path in (notes.job.file, *notes.job.library_folders))


def _notice_event(notes: Notes, frame: FrameType, event: str, details: tuple[Any, ...]) -> None:
    if "rmtree" in frame.f_code.co_name and event == "open":
        return  # Its names start at a folder that the event does not tell.
    if event == "open":
        flags = details[2]
        reads = not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)
        if flags & (os.O_WRONLY | os.O_RDWR):
            kind = "update" if reads else "append" if flags & os.O_APPEND else "write"
            note_path(notes, frame, kind, details[0])
        elif reads:
            note_path(notes, frame, "file", details[0])
    elif event == "tempfile.mkdtemp":
        note_path(notes, frame, "scratch", details[0])
    elif event in _CHANGES:
        from_a_descriptor = event != "os.truncate" and details[-1] not in (None, -1)
        if event == "os.rename" and not from_a_descriptor:
            note_path(notes, frame, "file", details[0])
        for path in () if from_a_descriptor else details[: _CHANGES[event]]:
            note_path(notes, frame, "folder" if event == "os.mkdir" else "write", path)
    elif not _is_importing(frame):
        folder = "." if details[0] is None else details[0]
        note_path(notes, frame, "names", folder)
        if event == "os.scandir" and notes.is_own(frame):
            note_path(notes, frame, "scanned", folder)


def note_failed_imports(notes: Notes) -> None:
    """One from a folder that the code added to `sys.path` may succeed when a file appears."""
    added = [folder for folder in sys.path if folder not in notes.import_path]
    imports = (note for note in notes.in_order() if note.kind == "import") if added else ()
    wanted = {note.name.lstrip(LOOKED_FOR) for note in imports}
    for name in sorted(wanted - sys.modules.keys()):
        for path in (os.path.join(folder, name) for folder in added):
            for each in (path, f"{path}.py"):
                note_path(notes, sys._getframe(), "kind", each)


def _notice_status(notes: Notes, frame: FrameType, arguments: Any, options: Any) -> None:
    asker = next((f for f in callers(frame) if f.f_code.co_name not in ("stat", "lstat")), frame)
    only_tests = asker.f_code.co_name in _ONLY_TEST and not notes.is_own(asker)
    _notice_test(notes, frame, arguments, options, "kind" if only_tests else "size")


def _notice_test(
    notes: Notes, frame: FrameType, arguments: Any, options: Any, kind: str = "kind"
) -> None:
    if options.get("dir_fd") is None and not _is_importing(frame):
        path = arguments[0] if arguments else options.get("path")
        note_path(notes, frame, kind, path)
        asker = next((f for f in callers(frame) if module_of(f) not in _PASS_ON_TESTS), frame)
        if kind == "kind" and notes.is_own(asker):
            note_path(notes, frame, "tested", path)


def _is_importing(frame: FrameType) -> bool:
    """The import system looks through the course's folders, and the key covers what it finds."""
    return module_of(frame).startswith(("importlib", "_frozen", "zipimport"))


def _loading(notes: Notes) -> tuple[str, int] | None:
    """The line at the top of a course module that is running, or waiting for this thread."""
    for frame in callers(sys._current_frames().get(notes.thread)):
        if frame.f_code.co_name == "<module>" and frame.f_code.co_filename in notes.job.sources:
            return frame.f_code.co_filename, frame.f_lineno
    return None


def _note_spelled(owner: Any, name: str) -> None:
    """A path that is put into words may be on its way to a reader that nothing here knows."""
    original = getattr(owner, name)

    def watched(*arguments: Any) -> Any:
        path = original(*arguments)
        notes = active()
        if notes and isinstance(path, str) and path not in notes.spelled:
            if notes.is_own(caller()):
                notes.spelled.add(path)
            elif owner is PurePath and not path.startswith(notes.job.library_folders):
                notes.add("spelled by a library", path)
        return path

    replace(owner, name, watched)
