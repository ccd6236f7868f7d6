"""Render and check each lesson whose text, code or results changed."""

import functools
import importlib
from collections.abc import Mapping
from typing import TYPE_CHECKING

from engine.build.workspace import Workspace
from engine.course.files import read_text
from engine.course.folder_contents import FolderContents
from engine.course.letter_case import Spelling
from engine.course.reader import Course
from engine.faults import CourseError, Fault, raise_faults, suggest
from engine.render.model import Article, Elsewhere
from engine.render.results import LessonResults
from engine.render.templates import Templates
from engine.run.cores import available_cores, share_work
from engine.run.plan import LessonPlan
from engine.run.scheduler import Results
from engine.store import records
from engine.store.disk import ABSENT

if TYPE_CHECKING:
    from engine.markup.bibliography import Work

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
    plans = [p for p in plans if all(node.id in results.entries for node in p.all_nodes)]
    renderer = _Renderer(workspace, course, plans, results, templates)
    outcomes = renderer.outcomes

    def stale() -> list[LessonPlan]:
        return [plan for plan in plans if plan.lesson.slug not in outcomes]

    for plan in plans:
        renderer.load(plan, fresh=workspace.options.fresh)
    if stale():
        raise_faults(_macro_faults(course))
    cores = min(workspace.options.jobs or available_cores(), len(stale()) // _LESSONS_WORTH_A_CORE)
    if cores > 1:
        renderer.render(stale()[0])  # So that the other processes start with the renderer loaded.
        share_work(renderer.render, stale(), cores)
        for plan in stale():
            renderer.load(plan)
    for plan in stale():  # Whatever another process failed at fails here again, and is reported.
        renderer.render(plan)
    for plan in [plan for plan in plans if renderer.has_old_references(plan)]:
        renderer.render(plan)
    in_order = [outcomes[plan.lesson.slug] for plan in plans]
    workspace.faults += [fault for outcome in in_order for fault in outcome.faults]
    return [outcome for outcome in in_order if isinstance(outcome, Article)]


def load_renderer(templates: Templates) -> None:
    """For a build that has time to spare now, and will have pages to render."""
    from engine.render.figures.highlighting import highlighted

    for name in _RENDERER:
        importlib.import_module(f"engine.{name}")
    highlighted("", "python")
    templates.compile()


class _Renderer:
    def __init__(
        self,
        workspace: Workspace,
        course: Course,
        plans: list[LessonPlan],
        results: Results,
        templates: Templates,
    ) -> None:
        self.outcomes: dict[str, Article | CourseError] = {}
        self._workspace, self._course = workspace, course
        self._results, self._templates = results, templates
        self._holds_back = course.holds_back
        self._bibliography = _bibliography_digest(workspace, course)
        shared = records.digest(
            workspace.version,
            templates.digest,
            course.config,
            course.edition,
            self._holds_back,
            course.structure.identity,
            self._bibliography,
            self._raw_code(course.shared),
        )
        self._keys = {plan.lesson.slug: self._key(shared, plan) for plan in plans}
        self._folder = workspace.cache.folder / "pages"

    def load(self, plan: LessonPlan, *, fresh: bool = False) -> None:
        self._workspace.progress.checkpoint()
        slug = plan.lesson.slug
        if fresh:
            (self._folder / self._name(slug)).unlink(missing_ok=True)
        key, article = records.load(self._folder / self._name(slug)) or ("", None)
        if key == self._keys[slug] and isinstance(article, Article):
            self.outcomes[slug] = article

    def render(self, plan: LessonPlan) -> None:
        self._workspace.progress.checkpoint()
        slug, key = plan.lesson.slug, self._keys[plan.lesson.slug]
        try:
            article = self._checked_article(plan)
        except CourseError as error:
            self.outcomes[slug] = error
        else:
            self.outcomes[slug] = article._replace(key=records.digest(key, article.elsewhere))
            if self._results.provisional.isdisjoint(node.id for node in plan.all_nodes):
                records.save(self._folder / self._name(slug), (key, self.outcomes[slug]))

    def has_old_references(self, plan: LessonPlan) -> bool:
        """Into other lessons, which were rendered after it or have changed since."""
        article = self.outcomes[plan.lesson.slug]
        found = article.elsewhere.items() if isinstance(article, Article) else ()
        return any(self._find_elsewhere(name) != target for name, target in found)

    def _checked_article(self, plan: LessonPlan) -> Article:
        # Here, so that a build with nothing to render loads neither Jinja nor Markdown.
        from engine.check.expected import check_pins
        from engine.check.typed import jinja_in_math, typed_numbers
        from engine.render.article import render_article
        from engine.render.page import Page

        workspace, lesson = self._workspace, plan.lesson
        kept = self._folder / f"{self._name(lesson.slug)}.parts"
        version, earlier = records.load(kept) or ("", {})
        earlier = earlier if version == workspace.version and not workspace.options.fresh else {}
        text = workspace.texts.parsed(lesson.text)
        results = LessonResults(self._course, plan, self._results, workspace.modules)
        page = Page(results, self._templates, earlier)
        try:
            article = render_article(page, text, lambda: self._works, self._find_elsewhere)
        except CourseError as error:
            check_pins(page)
            raise CourseError(*error.faults, *page.faults) from None
        if page.reusable.keys() != earlier.keys():
            records.save(kept, (workspace.version, page.reusable))
        verdicts, unlisted = check_pins(page)
        jinja_in_math(page, text)
        typed = () if lesson.allows_typed_numbers else typed_numbers(page, text)
        faults = tuple(page.faults)
        return article._replace(verdicts=verdicts, unlisted=unlisted, typed=typed, faults=faults)

    def _find_elsewhere(self, name: str) -> Elsewhere:
        course = self._course
        lesson, _, label = name.partition(":")
        slug = course.find(lesson)
        if slug is None:
            advice = course.structure.advice(lesson)
            return f'this page has no "{name}", and there is no lesson "{lesson}". {advice}'
        if slug in course.drafts:
            return f'"{name}" leads to a draft. Publish that lesson, or drop the reference.'
        article = self.outcomes.get(slug)
        if not isinstance(article, Article):
            return None
        if not (target := article.targets.get(label)):
            return (
                f'{slug} has nothing named "{label}". {suggest(label, article.targets, "It has")}'
            )
        where = f"{target.label} of {article.title}" if target.number else target.label
        return target._replace(label=where, page=article.page)

    @functools.cached_property
    def _works(self) -> "Mapping[str, Work]":
        from engine.markup.bibliography import read_bibliography

        workspace, kept = self._workspace, self._folder / "bibliography"
        key = workspace.version, self._bibliography
        saved_key, works = records.load(kept) or ("", {})
        if saved_key != key or workspace.options.fresh:
            path = self._course.root / self._course.config.bibliography
            works = read_bibliography(read_text(workspace.disk, path), path)
            records.save(kept, (key, works))
        return dict(works)

    def _name(self, slug: str) -> str:
        """Builds that take turns keep a copy each, but a preview finds the published site's."""
        options, course = self._workspace.options, self._course
        kind = options.variant, bool(options.settings), course.edition, self._holds_back
        return records.digest(slug, kind)

    def _key(self, shared: str, plan: LessonPlan) -> str:
        lesson = plan.lesson
        return records.digest(
            shared,
            lesson._replace(files=None, chapter_files=()),
            [self._raw_code(files) for files in (lesson.files, *lesson.chapter_files)],
            [(self._results.entries[node.id].identity, node.reach) for node in plan.all_nodes],
        )

    def _raw_code(self, files: FolderContents | None) -> list[tuple[str, str]]:
        """Listings and downloads show comments, which the nodes' keys leave out."""
        modules = files.modules.items() if files else ()
        return [(name, self._workspace.disk.digest(path)) for name, path in modules]


def _bibliography_digest(workspace: Workspace, course: Course) -> str:
    config = course.config
    path = course.root / config.bibliography
    found = config.bibliography and workspace.disk.digest(path)
    if found == ABSENT or (found and Spelling(workspace.disk, course.root).problem(path)):
        problem = f'there is no "{config.bibliography}". Give its path from the course folder.'
        raise CourseError(Fault(config.path, config.bibliography_line, problem))
    return found


def _macro_faults(course: Course) -> list[Fault]:
    from engine.markup.math import macro_problem

    config = course.config
    problems = ((name, macro_problem(name, latex)) for name, latex in config.macros.items())
    return [Fault(config.path, config.macro_lines[name], text) for name, text in problems if text]
