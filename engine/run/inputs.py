"""Make sure that a result belongs to the inputs that its key names."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from engine.course.folder_contents import PICTURES, FolderContents, folder_contents
from engine.run.cache import Entry, Opener
from engine.run.keys import is_course_file, relative_path
from engine.run.node import Node, with_ancestors
from engine.run.worker.job import Outcome
from engine.store.disk import ABSENT, Disk, Look
from engine.store.records import file_signature

_RELATED = "related"
"""A file that the node depends on, but did not read."""
_TABLES = (
    *(".csv", ".tsv", ".json", ".parquet", ".feather", ".arrow", ".orc", ".xlsx"),
    *(".db", ".duckdb", ".sqlite", ".h5", ".hdf5", ".nc"),
)
_REWRITTEN = "rewritten by the node itself"


def changed_read(entry: Entry, disk: Disk, root: Path) -> str | None:
    """A file or folder that a cached node depends on, and that differs now."""
    for kind, path, digest in entry.reads:
        if _look(disk, kind, os.path.normpath(root / path)) != digest:
            return path
    return None


def reads_of(
    node: Node, outcome: Outcome, disk: Disk, root: Path
) -> tuple[tuple[str, str, str], ...]:
    looks = set(outcome.reads)
    looks.update(look for look in _named(node, disk, root) if look[1] not in outcome.writes)
    # A page may link to what the node wrote, and another variant may have written over it since.
    looks.update(
        (_RELATED, path)
        for path in outcome.writes
        if is_course_file(relative_path(path, root)) and not path.endswith(".log")
    )
    reads = []
    for kind, path in sorted(looks):
        digest = _look(disk, kind, path)
        if kind == "file" and path in outcome.writes and digest != ABSENT:
            # What it read is gone, so nothing can show that the result still holds.
            digest = digest if file_signature(path) == outcome.reads[kind, path] else _REWRITTEN
        reads.append((kind, relative_path(path, root), digest))
    return tuple(reads)


def opened_by(node: Node, outcome: Outcome, root: Path) -> dict[str, set[Opener]]:
    """By position, as a result outlives the edits to comments that move its lines."""
    codes = filter(None, (ancestor.code for ancestor in with_ancestors([node])))
    modules = {str(module.path): module for code in codes for module in code.closure.modules}

    def opener(file: str, line: int) -> Opener:
        from engine.run.statements import statements_of

        ends = (statement.lines.stop for statement in statements_of(modules[file]))
        return modules[file].name, sum(end <= line for end in ends)

    return {
        relative: {place and opener(*place) for place in places}
        for path, places in outcome.openers.items()
        if is_course_file(relative := relative_path(path, root))
    }


def _look(disk: Disk, kind: str, path: str) -> str:
    return disk.look(("file" if kind == _RELATED else kind, path))


def _named(node: Node, disk: Disk, root: Path) -> Iterator[Look]:
    """What strings in the node's code name, beyond the data that its key already holds."""
    assert node.code
    here = str(node.code.module.path.parent)
    covered = {folder for files in node.code.search for folder in files.subfolders}
    modules = [module for module in node.code.closure.modules if not module.in_engine]
    for typed in {text for module in modules for text in module.scan.strings}:
        typed = os.path.dirname(typed.partition("*")[0]) if "*" in typed else typed
        path = os.path.normpath(os.path.join(here, os.path.expanduser(typed)))
        picture = typed.lower().endswith(PICTURES)
        if os.path.isdir(path):
            holds_course = f"{here}{os.sep}".startswith(path.rstrip(os.sep) + os.sep)
            if not (holds_course or path in covered or os.path.isabs(typed) or "~" in typed):
                files = folder_contents(disk, Path(path))
                yield from (("folder", folder) for folder in files.subfolders)
                yield from ((_RELATED, os.path.normpath(f"{path}/{name}")) for name in files.data)
        elif os.path.dirname(path) in covered and not picture:
            continue
        elif picture or typed.lower().endswith(_TABLES):
            yield "file", path
        elif path.startswith(f"{root}{os.sep}") and os.path.isdir(os.path.dirname(path)):
            yield "exists" if typed.endswith((".md", ".py", ".log")) else "file", path


def edited_while_running(node: Node, outcome: Outcome, disk: Disk, writes_log: Path) -> str | None:
    """An input that someone other than the course's own code has touched since it was hashed."""
    assert node.code
    suspects = [
        path
        for (kind, path), signature in outcome.reads.items()
        if kind == "file" and signature != file_signature(path) and not os.path.isdir(path)
    ]
    suspects += [
        str(parent.data_file)
        for parent in node.upstream.values()
        if parent.kind == "data" and disk.touched(str(parent.data_file))
    ]
    for files in node.code.search:
        suspects += _touched_data(files, disk)
    if not suspects:
        return None
    written = os.fsdecode(writes_log.read_bytes()).split("\0") if writes_log.exists() else []
    return next((path for path in suspects if path not in written and not _is_log(path)), None)


def _is_log(path: str) -> bool:
    """Whether this build's own output goes there."""
    with contextlib.suppress(OSError):
        return any(os.path.samestat(os.stat(path), os.fstat(stream)) for stream in (1, 2))
    return False


def _touched_data(files: FolderContents, disk: Disk) -> list[str]:
    def absolute(name: str) -> str:
        return os.path.join(files.folder, *name.split("/"))

    touched = [path for path in map(absolute, files.data) if disk.touched(path)]
    if any(map(disk.touched, files.subfolders)):
        now = folder_contents(disk, files.folder, files.skipped)
        touched += [absolute(name) for name in now.data if name not in files.data]
    return touched
