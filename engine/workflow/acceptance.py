"""Choose which expected values to rewrite or add, and refuse when that would pin a wrong one."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from engine.build.workspace import Workspace, in_workspace
from engine.check.expected import computed_value, matches
from engine.course.pins import Pin, path_steps
from engine.course.reader import Course
from engine.faults import CourseError, Fault, raise_faults, short_path, suggest
from engine.options import Options
from engine.render.model import Article
from engine.render.results import LessonResults
from engine.render.values.paths import NoSuchField
from engine.run.progress import Progress
from engine.workflow.pin_file import PinFile, decimals_of
from engine.workflow.trial_build import pages, trial_build

_SHOWN_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?")

_QUALIFIED = re.compile(r"([^:\[]*):(.+)")


class Request(NamedTuple):
    names: tuple[str, ...] = ()
    """Each is `[LESSON:]PATH`, and covers the values inside that path too."""
    moved: bool = False
    """Every pin that fails."""
    quoted: bool = False
    """Every quoted number that has no pin."""


class Outcome(NamedTuple):
    lines: list[str]
    unresolved: list[Fault]
    """Chosen values that still fail."""


class _Value(NamedTuple):
    """A pinned value, or a quoted number that could be."""

    lesson: str
    file: Path
    pin: Pin
    path: str
    computed: Any
    practice: bool
    problem: str = ""
    decimals: int | None = None
    """How finely the page shows it, if it has no pin yet."""

    @property
    def pinned(self) -> bool:
        return self.decimals is None

    @property
    def failing(self) -> bool:
        passes = not self.problem and matches(self.computed, self.pin.value, self.pin.within)
        return self.pinned and not passes

    def fault(self, message: str) -> Fault:
        return Fault(self.file, self.pin.line, f"{self.pin.key} {message}")


def accept(options: Options, request: Request, progress: Progress) -> Outcome:
    """With an empty request, say what could be accepted and write nothing."""
    # Only this edition computes the values that solutions quote.
    options = options._replace(edition="instructor", drafts=bool(options.only))
    return in_workspace(options, progress, lambda workspace: _accept(workspace, request))


def _accept(workspace: Workspace, request: Request) -> Outcome:
    if workspace.overrides:
        message = (
            "accept refuses under changed settings, as expected values belong to the defaults. "
            "Drop --set and --variant, or change the default in the code."
        )
        raise CourseError(Fault(workspace.options.course, 0, message))
    prepared, obstacles = trial_build(workspace)
    raise_faults(obstacles)
    values = [value for pair in pages(workspace, prepared) for value in _values(*pair)]
    if not any(request):
        return Outcome([*prepared.notes, *_overview([v for v in values if not v.practice])], [])
    chosen = _choose(values, request, prepared.course)
    raise_faults(_practice_faults(chosen))
    lines, unresolved, files = _edit([v for v in chosen if v.failing or not v.pinned])
    for file in files:
        file.save()
    count = f"{len(lines):,} value{'' if len(lines) == 1 else 's'}"
    closing = f"Wrote {count}. Run `build` to publish." if lines else "Nothing to write."
    return Outcome([*lines, closing], unresolved)


def _values(results: LessonResults, article: Article) -> Iterator[_Value]:
    def look_up(pin: Pin) -> _Value:
        node, lesson = results.node(pin.result), results.lesson
        practice = bool(node and node.reach.practice)
        value = _Value(lesson.slug, lesson.pins_file, pin, pin.key, None, practice)
        try:
            computed, path = computed_value(results, pin)
        except NoSuchField as error:
            return value._replace(problem=str(error))
        return value._replace(computed=computed, path=path)

    pinned = [look_up(pin) for pin in results.lesson.pins]
    yield from pinned
    taken = {path for value in pinned for path in _covered(value)}
    quoted: dict[str, _Value] = {}
    for path, in_full, text in article.value_texts:
        # Arithmetic has no path to pin, and a fence's variable may change further down the page.
        if path in taken or not (steps := path_steps(path)):
            continue
        value = look_up(Pin(path, steps, None, None, False, "", 0, (path,)))
        number = type(value.computed) is int or (
            isinstance(value.computed, float) and math.isfinite(value.computed)
        )
        if number and repr(value.computed) == in_full:
            known = quoted.get(path)
            decimals = max(_shown_decimals(text), known.decimals or 0 if known else 0)
            whole = isinstance(value.computed, int)
            quoted[path] = value._replace(decimals=0 if whole else max(1, decimals))
    yield from quoted.values()


def _covered(value: _Value) -> list[str]:
    items = range(len(value.computed)) if isinstance(value.computed, list) else ()
    return [value.pin.key, value.path, *(f"{value.path}[{position}]" for position in items)]


def _shown_decimals(text: str) -> int:
    number = _SHOWN_NUMBER.match(text.replace(",", "").replace("−", "-"))
    return decimals_of(number[0]) + 2 * text.endswith("%") if number else 0


def _choose(values: list[_Value], request: Request, course: Course) -> list[_Value]:
    chosen = {
        position
        for position, value in enumerate(values)
        if (request.moved if value.pinned else request.quoted)
    }
    faults = []
    for name in request.names:
        named = {
            position: value for position, value in enumerate(values) if _names(course, name, value)
        }
        lessons = sorted({value.lesson for value in named.values()})
        if not named:
            advice = suggest(name, {value.pin.key for value in values}, "There are")
            lesson = _QUALIFIED.fullmatch(name)
            if course.find(name):
                advice = f"For that whole lesson, write --all --only {name}."
            elif lesson and lesson[1] and not course.find(lesson[1]):
                advice = course.structure.advice(lesson[1])
            faults.append(Fault(course.root, 0, f'no pinned or quoted value is "{name}". {advice}'))
        elif len(lessons) > 1:
            spellings = " or ".join(f"{lesson}:{name}" for lesson in lessons)
            faults.append(
                Fault(course.root, 0, f'several lessons have "{name}". Write {spellings}.')
            )
        # A result's name rewrites its pins. Only a number's whole path adds one.
        chosen |= {n for n, value in named.items() if value.pinned or name.endswith(value.path)}
    raise_faults(faults)
    return [values[position] for position in sorted(chosen)]


def _names(course: Course, name: str, value: _Value) -> bool:
    if qualified := _QUALIFIED.fullmatch(name):
        lesson, rest = qualified.groups()
        return (lesson and course.find(lesson)) == value.lesson and _names(course, rest, value)
    inside = (f"{name}.", f"{name}[")
    return any(path == name or path.startswith(inside) for path in (value.pin.key, value.path))


def _practice_faults(chosen: list[_Value]) -> Iterator[Fault]:
    for value in {value.file: value for value in reversed(chosen) if value.practice}.values():
        yield value.fault(
            "comes from practice data, so accept refuses and wrote nothing. Run `fetch` to get "
            "the real data."
        )


def _edit(values: list[_Value]) -> tuple[list[str], list[Fault], list[PinFile]]:
    """Make the changes in memory: what they are, what can't be changed, and the files to save."""
    lines, unresolved = [], []
    files: dict[Path, PinFile] = {}
    for value in values:
        pin, place = value.pin, short_path(value.file)
        if value.problem:
            unresolved.append(value.fault(f"can't be accepted: {value.problem}"))
            continue
        if pin.locked:
            message = (
                f"is locked, so it stays as it is, though it now computes as {value.computed!r:.60}"
                ". Find what changed in the code or data, or edit the file by hand."
            )
            unresolved.append(value.fault(message))
            continue
        file = files.get(value.file) or PinFile(value.file)
        try:
            if value.decimals is None:
                old, new = file.update(pin, value.computed)
                lines.append(f"{place}:{pin.line}: {pin.key}: {old} -> {new}")
            else:
                written = file.add(pin.key, value.computed, value.decimals)
                lines.append(f"{place}: {pin.key} = {written} (new)")
            files[value.file] = file
        except ValueError as error:
            unresolved.append(value.fault(f"can't be accepted: {error}. Mend the experiment."))
    return lines, unresolved, [*files.values()]


def _overview(values: list[_Value]) -> Iterator[str]:
    lines, unresolved, _ = _edit([value for value in values if value.failing])
    yield from (*lines, *map(str, unresolved))
    if lines:
        yield "Nothing was written. Name the values to accept, or accept them all with --all."
    elif not unresolved:
        yield "No expected value has moved."
    if unpinned := sum(not value.pinned for value in values):
        yield f"Quoted numbers with no expected value: {unpinned:,}. Pin them with --pin."
