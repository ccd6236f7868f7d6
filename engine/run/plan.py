"""Work out each lesson's graph, from syntax trees alone."""

from typing import NamedTuple

from engine.course.reader import Course, Lesson
from engine.course.scan import Definition, Parameter
from engine.faults import CourseError, Fault, raise_faults, suggest
from engine.markup.fence_code import as_python, names_taken
from engine.markup.lesson_text import Fence
from engine.options import Options
from engine.run.graph import Graph, Planning
from engine.run.node import Node, with_ancestors
from engine.run.scope import Defined, Scope, lesson_scope, search_of, shared_scope
from engine.run.settings import Override, overrides_in_order
from engine.run.worker.job import PAGE_STATES, RunningFence
from engine.store.records import digest

FENCES = "fences"


class LessonPlan(NamedTuple):
    lesson: Lesson
    scope: Scope
    nodes: dict[str, Node]
    """By name: all that the lesson runs, the running fences apart."""
    fences: Node | None
    """Those that students see."""
    fences_with_answers: Node | None
    """Up to the last solution, run apart so that a solution can't move the numbers of the page."""
    withheld: set[str]
    """Names that only dropped solutions and answers use."""
    overrides: set[str]
    """The overrides that reach it."""

    @property
    def all_nodes(self) -> list[Node]:
        return [*self.nodes.values(), *filter(None, [self.fences, self.fences_with_answers])]


def plan_course(planning: Planning, faults: list[Fault]) -> list[LessonPlan]:
    """A lesson that can't be planned adds to `faults`, so that the others still get checked."""
    shared_faults: list[Fault] = []
    shared = shared_scope(planning.course, planning.modules, shared_faults)
    raise_faults(shared_faults and faults + shared_faults)
    plans = []
    for lesson in planning.course.lessons:
        try:
            plans.append(_plan_lesson(planning, lesson, shared))
        except CourseError as error:
            faults += error.faults
    return plans


def unknown_overrides(
    course: Course, overrides: list[Override], plans: list[LessonPlan], options: Options
) -> list[Fault]:
    variant = course.config.variants.get(options.variant or "")
    typed = overrides_in_order(options.settings)
    faults = []
    # A variant's setting may be for a lesson that --only leaves out.
    for override in typed if options.only else overrides:
        slug = override.lesson and course.find(override.lesson)
        settings = {
            parameter.name
            for plan in plans
            if slug in ("", plan.lesson.slug)
            for defined in plan.scope.values()
            for parameter in defined.definition.parameters
            if parameter.default is not None
        }
        if slug is None:
            advice = course.structure.advice(override.lesson)
            problem = f'names no lesson "{override.lesson}". {advice}'
        elif override.name not in settings:
            advice = suggest(override.name, settings, "The settings are")
            problem = f'names no setting "{override.name}". {advice}'
        else:
            continue
        if variant and override not in typed:
            faults.append(Fault(course.config.path, variant.line, f"{override} {problem}"))
        else:
            faults.append(Fault(None, 0, f"--set {override} {problem}"))
    return faults


def _plan_lesson(planning: Planning, lesson: Lesson, shared: Scope) -> LessonPlan:
    faults: list[Fault] = []
    scope = lesson_scope(planning.course, lesson, shared, planning.modules, faults)
    raise_faults(faults)
    graph = Graph(planning, lesson, scope)
    running = list(lesson.text.fences)
    public = [fence for fence in running if not fence.in_answer]
    last_answer = max((n for n, fence in enumerate(running, 1) if fence.in_answer), default=0)
    runs = [public, running[:last_answer]]
    functions = [_fences(planning, lesson, scope, fences) for fences in runs]
    targets, withheld = _targets(lesson, scope, functions[0])
    for name in targets:
        try:
            graph.named(name, ())
        except CourseError as error:
            faults += error.faults
    raise_faults(faults)
    page, answers = (
        function and graph.defined(function, ())._replace(cells=tuple(map(_for_worker, run)))
        for function, run in zip(functions, runs, strict=True)
    )
    if page and answers:
        upstream = answers.upstream | {PAGE_STATES: page}
        answers = answers._replace(id=digest(answers.id, page.id), upstream=upstream)
    return LessonPlan(lesson, scope, graph.nodes, page, answers, withheld, graph.reached)


def _for_worker(fence: Fence) -> RunningFence:
    must_raise = "raises" in fence.flags
    may_raise = must_raise or "may-raise" in fence.flags
    return RunningFence(
        fence.line,
        fence.code,
        may_raise,
        must_raise,
        fence.in_answer,
        fence.opens_answer,
        fence.answers_read,
    )


def _fences(
    planning: Planning, lesson: Lesson, scope: Scope, running: list[Fence]
) -> Defined | None:
    """The running fences, as one function whose parameters are the nodes that they name."""
    if not running:
        return None
    # A traceback shows a fence as typed, so the key holds all of it but its place on the page.
    fences = [_for_worker(fence)._replace(line=0) for fence in running]
    part = "answers" if any(fence.in_answer for fence in fences) else FENCES
    module = planning.modules.generated(
        lesson.file,
        part,
        digest(fences),
        lambda: "".join(f"{digest(f)!r}\n{as_python(f.code)}\n" for f in fences).encode(),
    )
    named = [
        name
        for name in module.scan.read_names
        if name in planning.course.config.data
        or (name in scope and scope[name].definition.kind != "chart")
    ]
    # A variable that only shares an answer's name must not bring that answer's code to students.
    taken = names_taken(fence.code for fence in running) if named else set()
    parameters = tuple(Parameter(name, None) for name in named if name in taken)
    definition = Definition(FENCES, "cells", running[0].line, parameters)
    return Defined(definition, module, search_of(planning.course, lesson))


def _targets(lesson: Lesson, scope: Scope, fences: Defined | None) -> tuple[list[str], set[str]]:
    """The lesson's own experiments and charts and the shared ones that it names, less those that
    only its dropped solutions use."""

    def with_upstream(names: list[str]) -> set[str]:
        found: set[str] = set()
        while names:
            name = names.pop()
            if name in scope and name not in found:
                found.add(name)
                names += [parameter.name for parameter in scope[name].definition.parameters]
        return found

    text = lesson.text
    in_fences = [parameter.name for parameter in fences.definition.parameters] if fences else []
    shown = with_upstream([*text.names, *text.strings, *in_fences])
    withheld = with_upstream(list(text.answer_names)) - shown
    named = {
        "experiment": {*text.names, *(pin.result for pin in lesson.pins)},
        "chart": set(text.strings),
    }
    targets = [
        name
        for name, defined in scope.items()
        if defined.definition.kind in named
        and (not defined.shared or name in named[defined.definition.kind])
    ]
    withheld |= {name for name in targets if withheld and with_upstream([name]) & withheld}
    return [name for name in targets if name not in withheld], withheld


def nodes_to_run(plans: list[LessonPlan]) -> list[Node]:
    return with_ancestors(node for plan in plans for node in plan.all_nodes)
