"""Find where an edit to a lesson's fences begins."""

from collections.abc import Sequence

from engine.run.worker.job import RunningFence


def fences_in_common(one: Sequence[RunningFence], other: Sequence[RunningFence]) -> int:
    """How many of the first would run alike."""
    pairs = zip(map(_as_run, one), map(_as_run, other), strict=False)
    return next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(one), len(other)))


def _as_run(fence: RunningFence) -> RunningFence:
    return fence._replace(line=0, answers_read=())
