"""Each lesson's download: what goes in, and a recipe that leaves it alone when prose changes."""

import posixpath
from typing import NamedTuple

from engine.course.public import is_public
from engine.course.reader import Course
from engine.faults import CourseError, Fault
from engine.render.allow_list import AllowList
from engine.render.model import DOWNLOADS, Article, SiteFile, Workbench
from engine.run.keys import relative_path
from engine.run.plan import LessonPlan
from engine.run.published_files import data_in_reach
from engine.run.scheduler import Results
from engine.store.disk import ABSENT
from engine.store.records import digest

_SOURCES = ("lesson.md", "index.md", "expected.toml", "course.toml")


class Takeaway(NamedTuple):
    course: Course
    allowed: AllowList
    results: Results
    opened: list[str]
    """The data files that the code was seen to open."""
    public: dict[str, str]
    """The digest of each public file in reach. Only those that the code needs go in."""


def notebook_files(
    course: Course, allowed: list[AllowList], results: Results, workbench: Workbench
) -> dict[str, tuple[str, SiteFile]]:
    """By lesson, the path of its zip in the site, and the zip."""
    if course.config.kind != "course" or not course.config.notebooks:
        return {}
    return {
        each.article.slug: _zip_file(course, each, results, workbench)
        for each in allowed
        if each.plan.lesson.numbered and each.nodes
    }


def _zip_file(
    course: Course, allowed: AllowList, results: Results, workbench: Workbench
) -> tuple[str, SiteFile]:
    plan, article = allowed.plan, allowed.article
    reads = {
        path: found
        for node in allowed.nodes
        for path, found in results.entries[node.id].course_files.items()
        if found != ABSENT and not path.endswith(".py") and allowed.allows(path)
    }
    in_reach = reads | data_in_reach(course, plan) if course.config.public else {}
    public = _public(course, in_reach, workbench)
    takeaway = Takeaway(course, allowed, results, sorted(reads), public)
    recipe = digest(
        workbench.version,
        (course.edition, course.config, lesson_folder(course, plan)),
        (article.title, article.summary, article.steps, article.values),
        [results.entries[node.id].identity for node in allowed.nodes],
        (allowed.code_digest, takeaway.opened, public),
    )

    def make() -> bytes:
        from engine.exchange.notebook.archive import archive

        return archive(takeaway, workbench)

    return posixpath.join(article.slug, DOWNLOADS, f"{stem(article)}.zip"), SiteFile(recipe, make)


def stem(article: Article) -> str:
    """Of the zip and its notebook. It names the chapter too, as each may have an `intro`."""
    return article.slug.replace("/", "-")


def lesson_folder(course: Course, plan: LessonPlan) -> str:
    return relative_path(str(plan.lesson.folder), course.root)


def _public(course: Course, in_reach: dict[str, str], workbench: Workbench) -> dict[str, str]:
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
