"""`engine.result`: one value from a course's graph, for a script or a notebook."""

import os
import sys
from pathlib import Path
from typing import Any

from engine.build.workspace import Workspace, in_workspace
from engine.course.discovery import course_around
from engine.course.reader import Course, only_slug
from engine.faults import CourseError, Fault, raise_faults, suggest
from engine.options import Options, default_course, holds_course
from engine.run.graph import Graph, Planning
from engine.run.host import IN_WORKER
from engine.run.jobs import argument
from engine.run.node import Node, with_ancestors
from engine.run.progress import Progress
from engine.run.scheduler import damaged
from engine.run.scope import lesson_scope, shared_scope
from engine.run.worker import values
from engine.run.worker.job import Argument


def look_up(
    name: str,
    course: str | os.PathLike[str] | None,
    lesson: str | None,
    offline: bool,
    settings: dict[str, object],
) -> Any:
    if IN_WORKER in os.environ:  # It would wait for ever on the lock of the build that runs it.
        raise RuntimeError(f'engine.result is for scripts. In a build, take a parameter "{name}"')
    here = Path.cwd()
    near = (course_around(here), here.parent)
    around = next((folder for folder in near if holds_course(folder)), None)
    root = Path(course) if course is not None else around or default_course()
    if lesson is None and root.resolve() in here.parents and (here / "lesson.md").is_file():
        lesson = here.relative_to(root.resolve()).as_posix()
    only = (lesson,) if lesson else ()
    options = Options(
        root, settings=tuple(settings.items()), only=only, offline=offline, drafts=True
    )

    def work(workspace: Workspace) -> Any:
        course = workspace.read()
        raise_faults(workspace.faults)
        # A chapter's name chooses its sections too, but its own results come first.
        slug = lesson and only_slug(course.structure, lesson)
        node = _find(workspace.planning(course), course, name, slug)
        for setting in settings.keys() - node.reach.settings.keys():
            advice = suggest(setting, node.reach.settings, "Its settings are")
            raise CourseError(Fault(node.file, node.line, f'{name} has no "{setting}". {advice}'))
        results = workspace.run(course, with_ancestors([node]))
        raise_faults(workspace.faults)
        try:
            value = _load(argument(node, results.entries[node.id], workspace.cache), node)
        except values.Damaged:
            raise damaged(node, results.entries[node.id], workspace.cache) from None
        if node.reach.practice:
            print(f"{name} comes from practice data. Run `fetch` for the real.", file=sys.stderr)
        return value

    return in_workspace(options, Progress(), work)


def _find(planning: Planning, course: Course, name: str, slug: str | None) -> Node:
    faults: list[Fault] = []
    shared = shared_scope(course, planning.modules, faults)
    scopes = [
        (lesson, lesson_scope(course, lesson, shared, planning.modules, faults))
        for lesson in course.lessons
    ]
    raise_faults(faults)
    known = {n for _, scope in scopes for n, d in scope.items() if d.definition.kind != "chart"}
    owners = [
        (lesson, scope) for lesson, scope in scopes if name in scope or name in course.config.data
    ]
    owners = [(lesson, scope) for lesson, scope in owners if lesson.slug == slug] or owners
    if name not in known | course.config.data.keys():
        problem = f'no result named "{name}". {suggest(name, known, "There are")}'
    elif len(owners) > 1 and name not in shared and name not in course.config.data:
        slugs = ", ".join(lesson.slug for lesson, _ in owners)
        problem = f'several lessons define "{name}": {slugs}. Choose one with lesson="…".'
    else:
        return Graph(planning, *owners[0]).named(name, ())
    raise CourseError(Fault(course.root, 0, problem))


def _load(saved: Argument, node: Node) -> Any:
    """With the classes of this node's own modules, not of another lesson's `experiments`."""
    search = node.code.search if node.code else ()
    names = {name for files in search for name in files.modules}
    set_aside = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    search_path = sys.path[:]
    sys.path[:0] = [str(files.folder) for files in search]
    try:
        return values.load(saved)
    finally:
        sys.path[:] = search_path
        sys.modules.update(set_aside)
