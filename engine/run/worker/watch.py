"""Know exactly which bytes a node ran and read."""

import os
import sys
import threading
from collections.abc import Container
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import Any

from engine.run.worker.job import Job
from engine.store.records import Signature, file_signature

_NO_FILES = ("/proc/", "/sys/", "/dev/")


def import_from_hashed_bytes(job: Job, written: Container[str]) -> None:
    """Compile all but library code from source: a `.pyc` trusts size and modification time."""
    library_code = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if loader.path in job.sources and loader.path not in written:
            return loader.source_to_code(job.sources[loader.path], loader.path)
        if loader.path.startswith(job.library_folders):
            return library_code(loader, name)
        return loader.source_to_code(loader.get_data(loader.path), loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    sys.path[:0] = job.search_path
    for name in job.module_names:  # A course's `statistics.py` wins, whatever was preloaded.
        sys.modules.pop(name, None)


class Watch:
    """Records the files and folders that Python opens, beyond libraries and the cache."""

    def __init__(self, job: Job) -> None:
        self.reads: dict[tuple[str, str], Signature | None] = {}
        self.writes: dict[str, None] = {}
        self.openers: dict[str, set[tuple[str, int] | None]] = {}
        self._modules = job.sources
        self._thread = threading.get_ident()
        given = tuple(argument.path for argument in job.arguments.values())
        self._ignored = (*_NO_FILES, *job.library_folders, job.folder, *given)
        self._writes_log = os.open(job.writes_log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._active = False

    def __enter__(self) -> None:
        self._active = True
        sys.addaudithook(self._notice)

    def __exit__(self, *_: object) -> None:
        self._active = False

    def _notice(self, event: str, details: tuple[Any, ...]) -> None:
        if not self._active:
            return
        if event == "open":
            flags = details[2]
            if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                self._read("file", details[0])
            if flags & (os.O_WRONLY | os.O_RDWR):
                self._write(details[0])
        elif event == "sqlite3.connect":
            self._read("file", details[0])
        elif event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir"):
            for path in details[: 2 if event == "os.rename" else 1]:
                self._write(path)
        # The import system lists the course's folders too, and the key covers what it finds.
        elif event in ("os.listdir", "os.scandir") and not _called_by_import():
            self._read("folder", details[0] or ".")

    def _read(self, kind: str, name: object) -> None:
        path = self._watched(name)
        if path and path not in self.writes and (kind, path) not in self.reads:
            self.reads[kind, path] = file_signature(path)
        if path and kind == "file":
            self.openers.setdefault(path, set()).add(self._loading())

    def _loading(self) -> tuple[str, int] | None:
        """The line at the top of a course module that is running, or waiting for this thread."""
        frame: FrameType | None = sys._current_frames().get(self._thread)
        while frame:
            code = frame.f_code
            if code.co_name == "<module>" and code.co_filename in self._modules:
                return code.co_filename, frame.f_lineno
            frame = frame.f_back
        return None

    def _write(self, name: object) -> None:
        path = self._watched(name)
        if path and path not in self.writes:
            self.writes[path] = None
            # Told at once, so that the build doesn't take it for an author's edit.
            os.write(self._writes_log, os.fsencode(path) + b"\0")

    def _watched(self, name: object) -> str:
        if not isinstance(name, str | bytes | os.PathLike):
            return ""
        path = os.path.abspath(os.fsdecode(name))
        return "" if (path + os.sep).startswith(self._ignored) or "\0" in path else path


def _called_by_import() -> bool:
    caller: str = sys._getframe(2).f_globals.get("__name__", "")
    return caller.startswith(("importlib", "_frozen"))
