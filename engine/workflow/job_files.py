"""What a job's folder tells: what it has read and written so far, and how it ended."""

import contextlib
from collections.abc import Collection
from pathlib import Path

from engine.run.worker.job import OUTCOME, Job, Outcome
from engine.run.worker.watch.notes import Note, logged
from engine.store.records import file_signature, load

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
    return "beyond sight" in outcome.seen.names and "declared" not in outcome.seen.names


def written_by(job: Job) -> set[str]:
    return {note.name for note in _notes(job) if note.kind in _WRITES}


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
