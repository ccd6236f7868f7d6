"""Lessonproof: course sites in which every number is computed, traceable and checked."""

from os import PathLike
from typing import Any

from engine.decorators import chart, experiment, fixture

__all__ = ["chart", "experiment", "fixture", "result"]


def result(
    name: str,
    /,
    *,
    course: str | PathLike[str] | None = None,
    lesson: str | None = None,
    offline: bool = False,
    **settings: object,
) -> Any:
    """Return a fixture's or experiment's value, by the same graph and cache as a build.

    The course and the lesson default to the ones around the working folder. Other keywords
    override settings. Raises `engine.faults.CourseError` where a build would report a fault.
    """
    # Every worker imports this package, and none of them needs the generator.
    from importlib import import_module

    return import_module("engine.build.lookup").look_up(name, course, lesson, offline, settings)
