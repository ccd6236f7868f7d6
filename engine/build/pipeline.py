"""The stages of a build, in order."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from engine.build.about import about_site, published_overrides
from engine.build.articles import lesson_articles, load_renderer
from engine.build.publishing import publish_course
from engine.build.workspace import Workspace, in_workspace
from engine.check.links import check_links
from engine.check.secrets import secrets_in_code, secrets_in_settings
from engine.course.addresses import is_open_address
from engine.course.reader import Course, passed_over
from engine.exchange.notebook.contents import notebook_files
from engine.faults import CourseError, Fault, raise_faults, short_path
from engine.options import SITE, Options
from engine.publish.editions import refuse_to_reveal
from engine.publish.manifest import refuse_to_replace, refuse_unsafe_folder
from engine.render.allow_list import allow_lists
from engine.render.model import About, Article, SiteFile
from engine.render.site.pages import site_files
from engine.render.templates import Templates
from engine.run.plan import LessonPlan, nodes_to_run, plan_course, unknown_overrides
from engine.run.progress import Progress
from engine.run.scheduler import Results
from engine.store import replay

Planned = Callable[[Course, list[LessonPlan]], None]
"""Is told of the course before any of its code runs."""


class Prepared(NamedTuple):
    """A site that is rendered and checked, and not yet written."""

    course: Course
    plans: list[LessonPlan]
    results: Results
    templates: Templates
    articles: list[Article]
    files: dict[str, SiteFile]
    notes: list[str]
    """What the author should know even when nothing is wrong."""
    about: About
    secrets: list[Fault]
    """Among the workspace's faults. They stand only in the way of publishing."""

    @property
    def typed(self) -> list[Fault]:
        return [fault for article in self.articles for fault in article.typed]


def build(options: Options, progress: Progress) -> list[str]:
    """Publish the site, and return the lines that sum it up. Raises CourseError."""
    return in_workspace(options, progress, publish_site)[1]


def check(options: Options, progress: Progress) -> list[str]:
    """All of a build but the writing, in every edition, with typed numbers as faults too."""
    prepared, faults = _checked(options, progress, typed=True)
    if prepared and (edition := other_edition(prepared.course)):
        other, more = _checked(options._replace(edition=edition, fresh=False), progress, typed=True)
        faults += [in_edition(edition, fault) for fault in more if fault not in faults]
        if other and edition == "instructor":
            ran = prepared.results.ran + other.results.ran
            cached = max(0, other.results.cached - prepared.results.ran)
            prepared = other._replace(results=other.results._replace(ran=ran, cached=cached))
    raise_faults(faults)
    assert prepared
    return [*prepared.notes, f"Checked {_tally(prepared)}."]


def other_edition(course: Course) -> str | None:
    """The one whose text differs, if any does. Self-study has the instructor's text."""
    if not any(lesson.text.has_answers for lesson in course.lessons):
        return None
    return "instructor" if course.edition == "student" else "student"


def _checked(
    options: Options, progress: Progress, *, typed: bool
) -> tuple[Prepared | None, list[Fault]]:
    def work(workspace: Workspace) -> tuple[Prepared, list[Fault]]:
        prepared = prepare(workspace)
        for file in prepared.files.values() if typed and not workspace.faults else ():
            file.make()  # A course's own template can be wrong too.
        return prepared, [*workspace.faults, *(prepared.typed if typed else ())]

    try:
        return in_workspace(options, progress, work)
    except CourseError as error:
        return None, list(error.faults)


def in_edition(edition: str, fault: Fault) -> Fault:
    return fault._replace(message=f"{fault.message} (In the {edition} edition.)")


def prepare(
    workspace: Workspace, *, publishing: bool = False, planned: Planned | None = None
) -> Prepared:
    """Go as far as every lesson can. What is wrong collects in `workspace.faults`.

    Raises CourseError, with those too, at a fault that stops them all.
    """
    try:
        return _prepare(workspace, publishing, planned)
    except CourseError as error:
        raise CourseError(*workspace.faults, *error.faults) from None


def _prepare(workspace: Workspace, publishing: bool, planned: Planned | None) -> Prepared:
    faults, checkpoint = workspace.faults, workspace.progress.checkpoint
    checkpoint()
    workspace.load_ahead()
    course = workspace.read()
    checkpoint()
    plans = plan_course(workspace.planning(course), faults)
    checkpoint()
    if planned:
        planned(course, plans)
    if not faults:
        raise_faults(unknown_overrides(course, workspace.overrides, plans, workspace.options))
    practice = [name for name, path in workspace.data_sets.found.items() if path is None]
    if publishing:
        refuse_to_replace(workspace.out, course.config.kind, practice)
    nodes = nodes_to_run(plans)
    templates = Templates(workspace.disk, course.root, workspace.cache.folder)
    results = workspace.run(course, nodes, lambda: _while_waiting(workspace, templates))
    faults[:] = map(course.located, faults)
    articles = lesson_articles(workspace, course, plans, results, templates)
    checkpoint()
    allowed = allow_lists(course, plans, articles, results, workspace)
    about = about_site(workspace, nodes, allowed, results)
    notebooks = notebook_files(course, allowed, results, workspace)
    checkpoint()
    secrets = secrets_in_code(course, allowed, notebooks, workspace)
    overrides = published_overrides(workspace, allowed)
    secrets += secrets_in_settings(course, overrides, workspace.options.variant, workspace)
    faults += secrets
    files = site_files(course, articles, about, templates, notebooks, workspace)
    checkpoint()
    whole_course = not workspace.options.only
    files |= check_links(course, articles, files, workspace.disk, faults, whole_course=whole_course)
    _sort_by_lesson(faults, course)
    notes = _notes(workspace, plans, practice) + passed_over(workspace.disk, course)
    return Prepared(course, plans, results, templates, articles, files, notes, about, secrets)


def _while_waiting(workspace: Workspace, templates: Templates) -> None:
    load_renderer(templates)
    if companion := workspace.modules.find("engine.companion", ()):
        workspace.modules.closure(companion, ())  # Each lesson's zip holds what this imports.


def _sort_by_lesson(faults: list[Fault], course: Course) -> None:
    places = course.structure.places.values() if faults else ()
    order = {course.root / place.folder: n for n, place in enumerate(places, 1) if place.folder}
    faults.sort(key=lambda fault: order.get(fault.file.parent, 0) if fault.file else 0)


def publish_site(
    workspace: Workspace, planned: Planned | None = None
) -> tuple[Prepared, list[str]]:
    """Also returns the lines that sum it up."""
    options, out = workspace.options, workspace.out
    refuse_unsafe_folder(out, options.course)
    refuse_to_reveal(options, workspace.config, workspace.edition, out, workspace.disk)
    prepared = prepare(workspace, publishing=True, planned=planned)
    raise_faults(workspace.faults)
    files = prepared.files
    if options.out is None and out.name != SITE:
        files[".gitignore"] = SiteFile("ignore everything", lambda: b"*\n")
    real_data = [n for n, sha256 in prepared.about.data if sha256 and n in workspace.config.data]
    changed = publish_course(prepared.course, prepared.articles, files, real_data, workspace)
    notes = [*prepared.notes, *map(str, prepared.typed)]
    home = short_path(out / "index.html")
    # With no connection, the next build must try the download again.
    if not (workspace.data_sets.unreachable or prepared.results.provisional):
        replay.remember(options, workspace.disk, [*notes, f"Nothing changed: {home} is current."])
    notes += [f"Built {_tally(prepared)}.", f"Changed {_count(changed, 'file')}. Open {home}"]
    return prepared, notes


def _notes(workspace: Workspace, plans: list[LessonPlan], practice: list[str]) -> list[str]:
    notes = [
        f"{override} reached: "
        + (
            ", ".join(p.lesson.slug or "home" for p in plans if str(override) in p.overrides)
            or "none"
        )
        for override in workspace.overrides
    ]
    notes += [
        f"The url of {name} may hold a secret, so notebooks tell students to ask for the file."
        for name, path in workspace.data_sets.found.items()
        if path
        and workspace.config.notebooks
        and not is_open_address(workspace.config.data[name].url)
    ]
    if practice:
        notes.append(
            f"Using practice data for {', '.join(practice)}: those pages say so, and their "
            "expected values are not checked. Run `fetch` when online to get the real data."
        )
    return notes


def _tally(prepared: Prepared) -> str:
    verdicts = Counter(v.status for article in prepared.articles for v in article.verdicts)
    verdicts.update(status for article in prepared.articles for status in article.unlisted)
    if unseen := sum(pin.result in p.withheld for p in prepared.plans for pin in p.lesson.pins):
        verdicts["left for --edition instructor to check"] = unseen
    lessons = sum(lesson.numbered for lesson in prepared.course.lessons)
    parts = [f"{prepared.results.ran} computed, {prepared.results.cached} cached"]
    if verdicts:
        counts = ", ".join(f"{count} {status}" for status, count in verdicts.items())
        parts.append(f"expected values: {counts}")
    return f"{_count(lessons, 'lesson')} ({'; '.join(parts)})"


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
