"""What a job's folder tells: what it has read and written so far, and how it ended."""

import contextlib
import os
from collections.abc import Collection
from pathlib import Path

from engine.run.worker.job import OUTCOME, Job, Outcome
from engine.run.worker.watch.notes import Note, logged
from engine.store.records import Signature, file_signature, load

_WRITES = ("write", "append", "update")


def outcome_of(job: Job) -> Outcome | None:
    outcome: Outcome | None = load(Path(job.folder, OUTCOME))
    return outcome


def has_failed(job: Job) -> bool:
    return not (outcome := outcome_of(job)) or bool(outcome.problem)


def is_never_cached(job: Job) -> bool:
    """It failed, or it started a program or opened a connection with no inputs declared."""
    if not (outcome := outcome_of(job)) or outcome.problem:
        return True
    return bool(outcome.seen.names["beyond sight"] and not outcome.seen.names["declared"])


def written_by(job: Job) -> set[str]:
    return {note.name for note in _notes(job) if note.kind in _WRITES}


def may_hold_a_lock(job: Job) -> bool:
    """On a database that it left open, which any other run of the same fences would need."""
    outcome = outcome_of(job)
    journals = (f"{path}-{end}" for path in written_by(job) for end in ("journal", "wal"))
    return bool(outcome and outcome.seen.names["lock"]) or any(map(os.path.exists, journals))


def created_by(job: Job) -> dict[str, Signature | None]:
    """The new files. None if it also removed or renamed one, as these may be all that is left."""
    writes = [note for note in _notes(job) if note.kind in _WRITES]
    if any(note.evidence and not os.path.exists(note.name) for note in writes):
        return {}
    new = (note.name for note in writes if note.evidence is None and os.path.isfile(note.name))
    return {path: file_signature(path) for path in new}


def has_read_older(job: Job, saved: Collection[str]) -> bool:
    """Whether it has read one of these files as it was before the save."""
    return any(
        note.kind == "file" and note.name in saved and note.evidence != file_signature(note.name)
        for note in (_notes(job) if saved else ())
    )


def _notes(job: Job) -> list[Note]:
    with contextlib.suppress(OSError):  # The cache was deleted.
        return list(logged(job.folder))
    return []
