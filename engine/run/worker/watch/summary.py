"""Sort a job's notes into what it depends on and what it made."""

import os
from collections import defaultdict
from collections.abc import Iterator

from engine.run.worker.job import Seen, SeenPath
from engine.run.worker.watch.imports import LOOKED_FOR, libraries_behind
from engine.run.worker.watch.notes import Note, Notes
from engine.store.looks import CLOCK_TICK_NS, OF_PATHS
from engine.store.records import file_signature

_READS = {"file", "related", "update", "journal", *OF_PATHS}
_WRITES = {"write", "append", "folder", "scratch"}


def summarise(notes: Notes) -> Seen:
    in_order = notes.in_order()
    names: dict[str, set[str]] = defaultdict(set, spelled=notes.spelled)
    for note in (note for note in in_order if note.kind not in _READS | _WRITES):
        names[note.kind].add(note.name)
    libraries = libraries_behind(names["import"], notes.job.module_names)
    names["looked for"] = {name[1:] for name in libraries if name[0] == LOOKED_FOR}
    names["import"] = {name for name in libraries if name[0] != LOOKED_FOR}
    writes = _writes(in_order)
    reads, names["read back"] = _reads(in_order, writes, names["tested"])
    return Seen(reads, tuple(writes.values()), names)


def _writes(notes: list[Note]) -> dict[str, SeenPath]:
    """Of kind `append` if that is all that was done."""
    writes: dict[str, SeenPath] = {}
    for note in notes:
        if note.kind == "append":
            writes.setdefault(note.name, SeenPath("append", note.name, note.as_relative))
        elif _has_written(note):
            inside = () if note.kind == "folder" else _filled_in(note)
            for path in (note.name, *inside):
                writes[path] = SeenPath("write", path, note.as_relative)
    return writes


def _has_written(note: Note) -> bool:
    if note.kind == "update":
        return note.evidence != file_signature(note.name)
    # A folder that stood already may have been made again, with `exist_ok`.
    return note.kind in _WRITES and not (note.kind == "folder" and note.evidence)


def _filled_in(note: Note) -> Iterator[str]:
    """Native code may fill a temporary folder, or write a table as a folder of parts."""
    for folder, _, files in os.walk(note.name):
        for path in (os.path.join(folder, file) for file in files):
            if (file_signature(path) or (0, 0))[1] > note.time - CLOCK_TICK_NS:
                yield path


def _reads(
    notes: list[Note], writes: dict[str, SeenPath], tested: set[str]
) -> tuple[tuple[SeenPath, ...], set[str]]:
    """The node's inputs, and the files that it read only after it had written them."""
    reads: dict[tuple[str, str, bool], SeenPath] = {}
    made: set[str] = set()
    new_folders: tuple[str, ...] = ()
    read_back: set[str] = set()
    appended: dict[str, object] = {}
    for note in notes:
        kind = "file" if note.kind == "update" else note.kind
        owner = note.name[:-4] if kind == "journal" else note.name
        if note.kind == "append":
            appended.setdefault(note.name, note.evidence)
        elif note.kind in ("write", "scratch", "update") and note.name in writes:
            if note.evidence is None or (kind == "write" and not os.path.isdir(note.name)):
                made.add(note.name)
            if note.evidence is None and not os.path.isfile(note.name):
                new_folders += (note.name + os.sep,)
        if note.kind not in _READS:
            continue
        if owner in made or note.name.startswith(new_folders):
            read_back.update([note.name] * (kind == "file"))
        # A library may look at a path before it writes there, which decides nothing.
        elif owner not in writes or kind == "file" or _decides(note, tested):
            key = kind, note.name, note.as_relative
            read = reads.setdefault(key, SeenPath(*key, appended.get(owner, note.evidence), set()))
            if kind == "file" and read.openers is not None:
                read.openers.add(note.opener)
    return tuple(reads.values()), read_back


def _decides(note: Note, tested: set[str]) -> bool:
    """As in `if not exists(path)`, around code that computes a file."""
    return note.kind == "related" or (note.name in tested and not os.path.isdir(note.name))
