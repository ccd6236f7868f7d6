"""The code, data and libraries that may be published with each page.

In the student edition they follow from what the page shows and from nothing else.
"""

import re
from typing import NamedTuple

from engine.course.modules import Closure, Module, Modules
from engine.course.reader import Course
from engine.course.scan import Import, Scan, scan_source
from engine.render.model import Article, Workbench
from engine.resources import PACKAGE
from engine.run.node import Node, with_ancestors
from engine.run.plan import LessonPlan
from engine.run.published_files import course_modules, reached_code, reached_files
from engine.run.scheduler import Results
from engine.run.scope import search_of
from engine.store.records import digest, digest_bytes

_SHOWN_KINDS = ("experiment", "chart")


class AllowList(NamedTuple):
    plan: LessonPlan
    article: Article
    nodes: list[Node]
    """Those behind what the page publishes, each after the ones that it takes."""
    modules: dict[str, Module]
    """The course's own that they may import, or that the page lists. Uncut."""
    listings: list[str]
    code_digest: str
    """Of all that decides how the modules are cut."""
    files: frozenset[str] | None = None
    """The data files that may be named or handed out. None in an edition that hides nothing."""
    imports: tuple[Import, ...] = ()
    """What the modules still import when they are cut."""

    def allows(self, path: str) -> bool:
        return self.files is None or path in self.files


def allow_lists(
    course: Course,
    plans: list[LessonPlan],
    articles: list[Article],
    results: Results,
    workbench: Workbench,
) -> list[AllowList]:
    """One for each article."""
    plan_of = {plan.lesson.slug: plan for plan in plans}
    found = []
    for article in articles:
        allowed = _allow_list(course, plan_of[article.slug], article, workbench.modules)
        if course.edition == "student":
            allowed = _for_students(course, allowed, results, workbench)
        found.append(allowed)
    return found


def imports_of(sources: dict[str, bytes]) -> tuple[Import, ...]:
    """Of the engine and of libraries, given the course's modules by name."""
    own = {name.partition(".")[0] for name in sources}
    found = (each for source in sources.values() for each in scan_source(source).imports)
    return tuple(each for each in found if not (each.level or each.module.split(".")[0] in own))


def needed_by(imports: tuple[Import, ...], modules: Modules) -> Closure:
    """The engine's modules and the libraries that these imports bring in."""
    # `Modules` remembers what a module imports under its digest.
    importer = Module("__main__", PACKAGE, b"", Scan(digest(imports), imports=imports))
    return modules.closure(importer, ())


def _allow_list(course: Course, plan: LessonPlan, article: Article, known: Modules) -> AllowList:
    text = plan.lesson.text
    names = set(article.used)
    if course.edition != "student":
        names |= {*text.names, *text.strings}
        names |= {re.split(r"\W", verdict.path)[0] for verdict in article.verdicts}
    shown = [n for name, n in plan.nodes.items() if name in names and n.kind in _SHOWN_KINDS]
    nodes = with_ancestors([*shown, *filter(None, [plan.fences])])
    listings = [step.text for step in article.steps if step.kind == "listing"]
    modules = course_modules(nodes)
    search = search_of(course, plan.lesson)
    for name in (listing.rpartition(".")[0] for listing in listings):
        unseen = name not in modules and not name.startswith("engine.")
        if unseen and (listed := known.find(name, search)):
            modules = course_modules(
                (), [*modules.values(), *known.closure(listed, search).modules]
            )
    code_digest = digest(
        [(name, digest_bytes(m.source)) for name, m in modules.items() if name != "__main__"],
        [fence._replace(line=0) for fence in plan.fences.cells] if plan.fences else None,
        [node.id for node in nodes],
        listings,
        sorted(text.answer_names),
    )
    return AllowList(plan, article, nodes, modules, listings, code_digest)


def _for_students(
    course: Course, allowed: AllowList, results: Results, workbench: Workbench
) -> AllowList:
    plan, nodes = allowed.plan, allowed.nodes
    if not nodes:
        return allowed._replace(files=frozenset())
    name = f"allow list of {plan.lesson.slug}"
    key = digest(allowed.code_digest, [results.entries[node.id].identity for node in nodes])
    if (found := workbench.memo.get(name, key)) is None:
        code = reached_code(plan, nodes, allowed.modules, allowed.listings)
        files = frozenset(reached_files(course, plan, results, nodes, code))
        workbench.memo.put(name, key, found := (files, imports_of(code.sources())))
    return allowed._replace(files=found[0], imports=found[1])
