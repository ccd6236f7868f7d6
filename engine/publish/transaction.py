"""Changes to a folder that are all undone if one of them fails."""

import contextlib
import errno
import itertools
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from engine.faults import CourseError, Fault

# Windows can't move an open file, and a virus scanner opens each new one for a moment.
_PAUSES = (0.01, 0.05, 0.2, 0.7) if sys.platform == "win32" else ()


class Transaction:
    """Undoing only renames and removes, so it works on a full disk."""

    def __init__(self, spare_folder: Path) -> None:
        self._spare_paths = (os.path.join(spare_folder, f"old-{n}") for n in itertools.count())
        self._backups: dict[str, str] = {}
        self._undo: dict[str, Callable[[], None]] = {}
        """By the path that each step restores, in the order of the changes."""

    def __enter__(self) -> "Transaction":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            for step in reversed(self._undo.values()) if isinstance(error, OSError) else ():
                step()
        except OSError as second:  # The earlier changes stay, as after a killed build.
            message = f"{second.strerror}, so the site is part old and part new. Build again."
            raise CourseError(Fault(Path(second.filename), 0, message)) from None

    def back_up(self, path: str) -> None:
        """Before any change. The file stays in place, so that a killed build leaves no gap."""
        if os.path.lexists(path):
            backup = self._backups[path] = next(self._spare_paths)
            if sys.platform != "win32":  # There, a second name for an open file can't be removed.
                with contextlib.suppress(OSError):  # Not every disk has hard links.
                    return os.link(path, backup, follow_symlinks=False)
            shutil.copyfile(path, backup, follow_symlinks=False)
        return None

    def put(self, source: str, target: str) -> None:
        self._make_folder(os.path.dirname(target))
        replaces = os.path.lexists(target)
        _move(source, target, named=target)
        if replaces and target not in self._undo:
            self._undo[target] = partial(_move, self._backups[target], target, named=target)
        self._undo.setdefault(target, partial(os.remove, target))

    def remove(self, path: str) -> None:
        aside = next(self._spare_paths)
        _move(path, aside, named=path)
        self._undo[aside] = partial(_move, aside, path, named=path)

    def remove_if_empty(self, folder: str) -> None:
        with contextlib.suppress(OSError):
            if not os.listdir(folder):
                self.remove(folder)

    def _make_folder(self, folder: str) -> None:
        if not os.path.isdir(folder):
            self._make_folder(os.path.dirname(folder))
            os.mkdir(folder)
            self._undo[folder] = partial(os.rmdir, folder)


@contextlib.contextmanager
def fault_if_in_use() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not (error.filename and error.errno in (errno.EACCES, errno.EPERM, errno.EBUSY)):
            raise
        message = (
            "this can't be changed, so nothing was published. Close any program that has it open, "
            "or check its permissions, and build again."
        )
        raise CourseError(Fault(Path(error.filename), 0, message)) from None


def _move(source: str, target: str, *, named: str) -> None:
    """An error names the file of the site, and not its temporary name."""
    try:
        for pause in _PAUSES:
            with contextlib.suppress(PermissionError):
                return os.replace(source, target)
            time.sleep(pause)
        return os.replace(source, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, named) from None
