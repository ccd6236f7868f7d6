"""The fixtures, experiments and charts that a folder defines."""

from typing import NamedTuple

from engine.course.modules import Module, Modules, Search
from engine.course.reader import Course, Lesson
from engine.course.scan import Definition
from engine.faults import Fault, short_path

_ALWAYS_PARSED = ("experiments", "charts", "fixtures")


class Defined(NamedTuple):
    definition: Definition
    module: Module
    search: Search

    @property
    def shared(self) -> bool:
        return len(self.search) == 1


Scope = dict[str, Defined]


def shared_scope(course: Course, modules: Modules, faults: list[Fault]) -> Scope:
    return _add_definitions({}, ["fixtures"], (course.shared,), course, modules, faults)


def lesson_scope(
    course: Course, lesson: Lesson, shared: Scope, modules: Modules, faults: list[Fault]
) -> Scope:
    if lesson.files is None:
        return shared
    # A shared value that holds a function would be unpickled with the lesson's function instead.
    search = (course.shared,)
    fixtures = modules.find("fixtures", search)
    nearer = {
        name: path
        for files in (*lesson.chapter_files, lesson.files)
        for name, path in files.modules.items()
    }
    clashes = fixtures and nearer.keys() & course.shared.modules.keys()
    shared_modules = modules.closure(fixtures, search).modules if fixtures and clashes else ()
    for module in shared_modules:
        if module.name in nearer:
            message = (
                f"this shadows {short_path(module.path)}, which fixtures.py imports. Rename it."
            )
            faults.append(Fault(nearer[module.name], 1, message))
    names = [name for name in lesson.files.modules if "." not in name]
    return _add_definitions(dict(shared), names, search_of(course, lesson), course, modules, faults)


def search_of(course: Course, lesson: Lesson) -> Search:
    own = (lesson.files,) if lesson.files else ()
    return (*own, *lesson.chapter_files, course.shared)


def _add_definitions(
    scope: Scope,
    module_names: list[str],
    search: Search,
    course: Course,
    modules: Modules,
    faults: list[Fault],
) -> Scope:
    for module in filter(None, (modules.find(name, search) for name in module_names)):
        # A scratch script may be broken; a broken helper fails the node that imports it.
        if module.scan.parses or module.name in _ALWAYS_PARSED:
            faults += [Fault(module.path, line, problem) for line, problem in module.scan.problems]
        for definition in module.scan.definitions:
            name = definition.name
            if name in scope:
                earlier = scope[name]
                owner = f"{short_path(earlier.module.path)}:{earlier.definition.line}"
            elif name in course.config.data:
                owner = "a data set in course.toml"
            else:
                scope[name] = Defined(definition, module, search)
                continue
            message = f'"{name}" shadows a name already defined by {owner}. Rename one of them.'
            faults.append(Fault(module.path, definition.line, message))
    return scope
