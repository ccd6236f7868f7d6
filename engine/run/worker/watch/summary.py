"""Sort a job's notes into what it depends on and what it made."""

import os

from engine.run.worker.job import Seen, SeenPath
from engine.run.worker.watch.imports import LOOKED_FOR, SETTING, libraries_behind
from engine.run.worker.watch.notes import Note, Notes
from engine.store.looks import OF_PATHS
from engine.store.records import file_signature

_READS = {"file", "update", "journal", *OF_PATHS}


def summarise(notes: Notes) -> Seen:
    in_order = notes.in_order()
    names: dict[str, set[str]] = {}
    for note in in_order:
        names.setdefault(note.kind, set()).add(note.name)
    libraries = libraries_behind(names.get("import", ()), notes.job.module_names)
    for kind, mark in (("variable", SETTING), ("looked for", LOOKED_FOR)):
        names.setdefault(kind, set()).update(name[1:] for name in libraries if name[0] == mark)
    names["import"] = {name for name in libraries if name[0] not in (SETTING, LOOKED_FOR)}
    scratch = tuple(folder + os.sep for folder in names.get("scratch", ()))
    writes = _writes(in_order)
    other = {kind: names[kind] for kind in names.keys() - _READS - {"write", "append", "scratch"}}
    return Seen(_reads(in_order, writes, scratch), tuple(writes.values()), other)


def _writes(notes: list[Note]) -> dict[str, SeenPath]:
    """Of kind `append` if that is all that was done."""
    writes: dict[str, SeenPath] = {}
    for note in notes:
        if note.kind == "append":
            writes.setdefault(note.name, SeenPath("append", note.name, note.as_relative))
        elif note.kind == "scratch":  # Native code may have filled it.
            for folder, _, files in os.walk(note.name):
                for path in (folder, *(os.path.join(folder, file) for file in files)):
                    writes[path] = SeenPath("write", path, note.as_relative)
        elif _has_written(note):
            writes[note.name] = SeenPath("write", note.name, note.as_relative)
    return writes


def _has_written(note: Note) -> bool:
    if note.kind == "update":
        return note.evidence != file_signature(note.name)
    # A folder that stood already may have been made again, with `exist_ok`.
    return note.kind == "write" and not (note.evidence and os.path.isdir(note.name))


def _reads(
    notes: list[Note], writes: dict[str, SeenPath], scratch: tuple[str, ...]
) -> tuple[SeenPath, ...]:
    """What a node wrote before it looked is no input."""
    reads: dict[tuple[str, str, bool], SeenPath] = {}
    made: set[str] = set()
    appended: dict[str, object] = {}
    for note in notes:
        kind = "file" if note.kind == "update" else note.kind
        owner = note.name[:-4] if kind == "journal" else note.name
        if note.kind == "write" or (note.kind == "update" and note.evidence is None):
            made.update([note.name] if note.name in writes else [])
        elif note.kind == "append":
            appended.setdefault(note.name, note.evidence)
        is_own = owner in made or (note.name + os.sep).startswith(scratch)
        # To test for a file and then make it is to depend on nothing.
        only_tested = owner in writes and (kind != "file" or note.evidence is None)
        if note.kind in _READS and not is_own and not only_tested:
            evidence = appended.get(note.name, note.evidence)
            key = kind, note.name, note.as_relative
            read = reads.setdefault(key, SeenPath(*key, evidence, set()))
            if kind == "file" and read.openers is not None:
                read.openers.add(note.opener)
    return tuple(reads.values())
