"""Render a course whose pins may fail and whose claims may be false."""

from collections.abc import Iterator

from engine.build.pipeline import Prepared, prepare
from engine.build.workspace import Workspace
from engine.faults import Fault
from engine.render.model import Article
from engine.render.results import LessonResults


def trial_build(workspace: Workspace, *, publishing: bool = False) -> tuple[Prepared, list[Fault]]:
    """The site as far as it goes, and the faults that kept a lesson or a pin from being read."""
    prepared = prepare(workspace, publishing=publishing)
    texts = {lesson.slug: lesson.text for lesson in prepared.course.lessons}
    on_pages = {fault for article in prepared.articles for fault in article.faults}
    on_pages.update(prepared.secrets)
    links = {texts[a.slug].place(link.line) for a in prepared.articles for link in a.links}
    return prepared, [
        fault
        for fault in workspace.faults
        if fault not in on_pages and (fault.file, fault.line) not in links
    ]


def pages(workspace: Workspace, prepared: Prepared) -> Iterator[tuple[LessonResults, Article]]:
    """Each rendered lesson that has results, with the way into them."""
    plans = {plan.lesson.slug: plan for plan in prepared.plans}
    for article in prepared.articles:
        course, plan = prepared.course, plans[article.slug]
        if plan.all_nodes or plan.lesson.pins:
            yield LessonResults(course, plan, prepared.results, workspace.modules), article
