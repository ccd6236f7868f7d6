"""Render and check each lesson whose text, code or results changed."""

import contextlib
import importlib
from collections.abc import Iterator
from pathlib import Path

from engine.build.workspace import Workspace
from engine.course.folder_contents import FolderContents
from engine.course.reader import Course
from engine.faults import CourseError
from engine.render.model import Article
from engine.render.templates import Templates
from engine.run.cores import available_cores, share_work
from engine.run.plan import LessonPlan
from engine.run.scheduler import Results
from engine.store import records

_LESSONS_WORTH_A_CORE = 5
_RENDERER = (
    *("check.expected", "check.typed"),
    *("exchange.notebook.archive", "render.article", "render.figures.calls", "render.quoting"),
)


def lesson_articles(
    workspace: Workspace,
    course: Course,
    plans: list[LessonPlan],
    results: Results,
    templates: Templates,
) -> list[Article]:
    """Of every lesson whose nodes all ran. Their faults are added to the workspace's."""

    def raw_code(files: FolderContents | None) -> list[tuple[str, str]]:
        """Listings and downloads show comments, which the nodes' keys leave out."""
        modules = files.modules.items() if files else ()
        return [(name, workspace.disk.digest(path)) for name, path in modules]

    shared = records.digest(
        workspace.version,
        templates.digest,
        course.config,
        course.edition,
        course.structure.identity,
        raw_code(course.shared),
    )
    plans = [p for p in plans if all(node.id in results.entries for node in p.all_nodes)]
    keys = {
        plan.lesson.slug: records.digest(
            shared,
            plan.lesson._replace(files=None, chapter_files=()),
            [raw_code(files) for files in (plan.lesson.files, *plan.lesson.chapter_files)],
            [(results.entries[node.id].identity, node.reach) for node in plan.all_nodes],
        )
        for plan in plans
    }
    folder = workspace.cache.folder / "pages"
    paths = {slug: folder / records.digest(slug, workspace.out) for slug in keys}
    outcomes: dict[str, Article | CourseError] = {}

    def load(slug: str) -> None:
        article = records.load(paths[slug])
        if isinstance(article, Article) and article.key == keys[slug]:
            outcomes[slug] = article

    def render(plan: LessonPlan) -> None:
        slug = plan.lesson.slug
        try:
            with _highlights_kept(paths[slug].with_suffix(".code"), workspace):
                article = _checked_article(workspace, course, plan, results, templates)
        except CourseError as error:
            outcomes[slug] = error
        else:
            outcomes[slug] = article._replace(key=keys[slug])
            records.save(paths[slug], outcomes[slug])

    def stale() -> list[LessonPlan]:
        return [plan for plan in plans if plan.lesson.slug not in outcomes]

    for slug in keys:
        if workspace.options.fresh:
            paths[slug].unlink(missing_ok=True)
        load(slug)
    cores = min(workspace.options.jobs or available_cores(), len(stale()) // _LESSONS_WORTH_A_CORE)
    if cores > 1:
        render(stale()[0])  # So that the other processes start with the renderer loaded.
        share_work(render, stale(), cores)
        for plan in stale():
            load(plan.lesson.slug)
    for plan in stale():  # Whatever another process failed at fails here again, and is reported.
        render(plan)
    in_order = [outcomes[slug] for slug in keys]
    workspace.faults += [fault for outcome in in_order for fault in outcome.faults]
    return [outcome for outcome in in_order if isinstance(outcome, Article)]


def load_renderer(templates: Templates) -> None:
    """For a build that has time to spare now, and will have pages to render."""
    from engine.render.figures.highlighting import highlighted

    for name in _RENDERER:
        importlib.import_module(f"engine.{name}")
    highlighted("", "python")
    templates.compile()


@contextlib.contextmanager
def _highlights_kept(path: Path, workspace: Workspace) -> Iterator[None]:
    from engine.render.figures.highlighting import reusing

    version, earlier = records.load(path) or ("", {})
    earlier = earlier if version == workspace.version and not workspace.options.fresh else {}
    with reusing(earlier) as used:
        yield
    if used != earlier:
        records.save(path, (workspace.version, used))


def _checked_article(
    workspace: Workspace, course: Course, plan: LessonPlan, results: Results, templates: Templates
) -> Article:
    # Here, so that a build with nothing to render loads neither Jinja nor Markdown.
    from engine.check.expected import check_pins
    from engine.check.typed import jinja_in_math, typed_numbers
    from engine.render.article import render_article
    from engine.render.page import Page

    page = Page(course, plan, results, workspace.modules, templates)
    try:
        article, masked = render_article(page)
    except CourseError as error:
        check_pins(page)
        raise CourseError(*error.faults, *page.faults) from None
    verdicts = check_pins(page)
    page.faults += jinja_in_math(page, masked)
    typed = typed_numbers(page, masked)
    return article._replace(verdicts=verdicts, typed=typed, faults=tuple(page.faults))
