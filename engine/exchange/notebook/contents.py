"""Each lesson's download: what goes in, and a recipe that leaves it alone when prose changes."""

import posixpath
import re
from typing import NamedTuple

from engine.course.modules import Module
from engine.course.public import is_public
from engine.course.reader import Course
from engine.faults import CourseError, Fault
from engine.render.model import DOWNLOADS, Article, SiteFile, Workbench
from engine.run.keys import relative_path
from engine.run.node import Node, with_ancestors
from engine.run.plan import LessonPlan
from engine.run.scheduler import Results
from engine.run.scope import search_of
from engine.store.disk import ABSENT
from engine.store.records import digest, digest_bytes

_SOURCES = ("lesson.md", "index.md", "expected.toml", "course.toml")


class Takeaway(NamedTuple):
    course: Course
    plan: LessonPlan
    article: Article
    results: Results
    nodes: list[Node]
    """Those behind what the page publishes, each after the ones that it takes."""
    modules: dict[str, Module]
    """The course's own that they may import, or that the page lists."""
    opened: list[str]
    """The data files that they were seen to open."""
    public: dict[str, str]
    """The digest of each public file in reach. Only those that the code needs go in."""


def notebook_files(
    course: Course,
    plans: list[LessonPlan],
    articles: list[Article],
    results: Results,
    workbench: Workbench,
) -> dict[str, tuple[str, SiteFile]]:
    """By lesson, the path of its zip in the site, and the zip."""
    if course.config.kind != "course" or not course.config.notebooks:
        return {}
    plan_of = {plan.lesson.slug: plan for plan in plans if plan.all_nodes and plan.lesson.slug}
    return {
        article.slug: file
        for article in articles
        if article.slug in plan_of
        and (file := _zip_file(course, plan_of[article.slug], article, results, workbench))
    }


def _zip_file(
    course: Course, plan: LessonPlan, article: Article, results: Results, workbench: Workbench
) -> tuple[str, SiteFile] | None:
    """Its path in the site and its file, unless the lesson runs nothing."""
    text = plan.lesson.text
    names = {*text.names, *text.strings}
    names |= {re.split(r"\W", verdict.path)[0] for verdict in article.verdicts}
    shown = [node for name, node in plan.nodes.items() if name in names]
    shown += [plan.fences] if plan.fences else []
    nodes = with_ancestors(node for node in shown if node.kind in ("experiment", "chart", "cells"))
    if not nodes:
        return None
    modules = _modules(course, plan, article, nodes, workbench)
    reads = {
        path: found
        for node in nodes
        for path, found in results.entries[node.id].course_files.items()
        if found != ABSENT and not path.endswith(".py")
    }
    public = _public(course, plan, reads, workbench)
    takeaway = Takeaway(course, plan, article, results, nodes, modules, sorted(reads), public)
    recipe = digest(
        workbench.version,
        (course.edition, course.config, plan.lesson.folder.name),
        (article.title, article.summary, article.steps, article.values),
        [(node.id, results.entries[node.id].identity) for node in nodes],
        [(name, digest_bytes(module.source)) for name, module in modules.items()],
        [fence.code for fence in text.fences if fence.runs],
        (takeaway.opened, public, text.answer_names),
    )

    def make() -> bytes:
        from engine.exchange.notebook.archive import archive

        return archive(takeaway, workbench)

    return posixpath.join(article.slug, DOWNLOADS, f"{article.slug}.zip"), SiteFile(recipe, make)


def _modules(
    course: Course, plan: LessonPlan, article: Article, nodes: list[Node], workbench: Workbench
) -> dict[str, Module]:
    search = search_of(course, plan.lesson)
    found = {m.name: m for node in nodes if node.code for m in node.code.closure.modules}
    for kind, text in article.steps:
        name = text.rpartition(".")[0]
        unseen = kind == "listing" and name not in found and not name.startswith("engine.")
        if unseen and (listed := workbench.modules.find(name, search)):
            found |= {m.name: m for m in workbench.modules.closure(listed, search).modules}
    return {
        name: module
        for name, module in sorted(found.items())
        if not module.in_engine and module.scan.parses and module.path.suffix == ".py"
    }


def _public(
    course: Course, plan: LessonPlan, reads: dict[str, str], workbench: Workbench
) -> dict[str, str]:
    if not course.config.public:
        return {}
    in_reach = reads | {
        relative_path(str(files.folder / name), course.root): found
        for files in search_of(course, plan.lesson)
        for name, found in files.data.items()
    }
    public = {}
    for name, found in sorted(in_reach.items()):
        path = course.root / name
        if found == ABSENT or path.name in _SOURCES or not is_public(course, path):
            continue
        real = workbench.disk.target(path)
        if not real.is_relative_to(course.root):
            message = "this public file is a symbolic link that leaves the course. Copy it in."
            raise CourseError(Fault(path, 0, message))
        if real.name not in _SOURCES and is_public(course, real):
            public[name] = found
    return public
