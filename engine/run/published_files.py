"""The data files that a page may name or hand out.

A worker opens more than its node needs: loading a module runs all of it, the lines that only a
solution needs too. So the student edition keeps just the files behind the code that it publishes.
"""

import posixpath
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from engine.course.modules import Module
from engine.course.reader import Course
from engine.run.cache import Entry
from engine.run.keys import relative_path
from engine.run.node import Node, with_ancestors
from engine.run.plan import LessonPlan
from engine.run.scheduler import Results
from engine.run.scope import search_of

if TYPE_CHECKING:
    from engine.run.pruning import Pruned


def files_behind(course: Course, plan: LessonPlan, results: Results, node: Node) -> list[str]:
    """The files that may be named as the source of a node's result, from the course folder."""
    nodes = with_ancestors([node])
    entries = [results.entries[each.id] for each in nodes]
    files = {path for entry in entries for path in entry.course_files}
    if course.edition == "student" and not files <= _opened_by_calls(entries):
        code = reached_code(plan, nodes, course_modules(nodes))
        files &= reached_files(course, plan, results, nodes, code)
    return sorted(files)


def course_modules(nodes: Iterable[Node], others: Iterable[Module] = ()) -> dict[str, Module]:
    """The course's own modules that these nodes may import. Running fences are `__main__`."""
    found = [*(m for node in nodes if node.code for m in node.code.closure.modules), *others]
    return {
        module.name: module
        for module in sorted(found, key=lambda module: module.name)
        if not module.in_engine and module.scan.parses
    }


def reached_code(
    plan: LessonPlan,
    nodes: Iterable[Node],
    modules: Mapping[str, Module],
    listings: Collection[str] = (),
) -> "Pruned":
    from engine.run.pruning import Pruned

    roots = [
        node.code.module.name + ("" if node.kind == "cells" else f".{node.function}")
        for node in nodes
        if node.code
    ]
    return Pruned(modules, [*roots, *listings], plan.lesson.text.answer_names)


def reached_files(
    course: Course, plan: LessonPlan, results: Results, nodes: list[Node], code: "Pruned"
) -> set[str]:
    """Those that this code was seen to open, and those that it names for an unseen reader."""
    from engine.run.named_paths import NamedPaths

    entries = [results.entries[node.id] for node in nodes]
    opened = _opened_by_calls(entries) | {
        path
        for entry in entries
        for path, openers in entry.opened.items()
        if any(opener and code.keeps(*opener) for opener in openers)
    }
    existing = {path for entry in entries for path in entry.course_files}
    existing |= data_in_reach(course, plan).keys()
    kept = [(name, each.node) for name in code.modules for each in code.statements(name)]
    named_paths = NamedPaths([statement for _, statement in kept], existing)
    folders = {name: {_folder(course, module)} for name, module in code.modules.items()}
    for node in nodes:  # A helper runs in the folder of the node that calls it.
        for name in folders.keys() & course_modules([node]) if node.code else ():
            folders[name].add(posixpath.dirname(relative_path(str(node.file), course.root)))
    functions = {(node.code.module.name, node.function) for node in nodes if node.code}
    reached = set(opened)
    for name, statement in kept:
        named = named_paths.in_statement(statement, folders[name])
        # A helper or a constant may serve a solution too. Where one of its files was seen opened,
        # the others of that kind would have been.
        is_own = name == "__main__" or (name, getattr(statement, "name", "")) in functions
        seen = set() if is_own else {posixpath.splitext(path)[1] for path in named & opened}
        reached |= {path for path in named if posixpath.splitext(path)[1] not in seen}
    return reached


def data_in_reach(course: Course, plan: LessonPlan) -> dict[str, str]:
    """The digest of each data file of the lesson's folder and of the shared one."""
    return {
        name if files is course.shared else f"{folder}/{name}": found
        for files in search_of(course, plan.lesson)
        for folder in [relative_path(str(files.folder), course.root)]
        for name, found in files.data.items()
    }


def _opened_by_calls(entries: Iterable[Entry]) -> set[str]:
    return {path for entry in entries for path, openers in entry.opened.items() if None in openers}


def _folder(course: Course, module: Module) -> str:
    return posixpath.dirname(relative_path(str(module.path), course.root))
