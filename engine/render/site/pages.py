"""Every file of the site, each with a recipe that tells whether it must be made again."""

import functools
import posixpath
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from engine.course.reader import Course
from engine.course.structure import lesson_slug
from engine.render.model import ASSETS, About, Article, Heading, SiteFile, Workbench
from engine.render.site.assets import asset_files, own_sheets
from engine.render.templates import Templates
from engine.store.records import digest

CHECKS = "checks/index.html"
GLOSSARY = "glossary.html"
WHOLE_COURSE = "print.html"
_IN_SIDEBAR = 21


class Stop(NamedTuple):
    """A lesson, as navigation shows it."""

    number: int
    title: str
    page: str
    url: str
    """The page, quoted once for the many sidebars that link to it."""
    part: str


def site_files(
    course: Course,
    articles: list[Article],
    about: About,
    templates: Templates,
    notebooks: dict[str, tuple[str, SiteFile]],
    workbench: Workbench,
) -> dict[str, SiteFile]:
    site = _Site(course, articles, templates, workbench.version)
    files = site.files
    files |= asset_files(course, templates, workbench.disk)
    for article in articles:
        for path, content in article.files.items():
            files[path] = SiteFile(digest(article.key, path), functools.partial(bytes, content))
    files |= dict(notebooks.values())
    site.add_lessons({slug: path for slug, (path, _) in notebooks.items()})
    site.add_checks(about)
    if course.config.kind == "course":
        site.add_home()
        site.add_glossary()
        site.add_whole_course()
        site.add_search_index()
        site.add_signposts()
    else:
        del files[f"{ASSETS}/search.js"]
    return files


class _Site:
    def __init__(
        self, course: Course, articles: list[Article], templates: Templates, version: str
    ) -> None:
        config = course.config
        self.files: dict[str, SiteFile] = {}
        self._articles = articles
        self._lessons = [article for article in articles if article.slug]
        self._templates = templates
        self._config = config
        part_of = {lesson_slug(name): part.title for part in config.parts for name in part.lessons}
        self._stops = [
            Stop(
                number,
                article.title,
                article.page,
                quote(article.page),
                part_of.get(article.slug, ""),
            )
            for number, article in enumerate(self._lessons, 1)
        ]
        self._context = {
            "course": config._replace(path=Path()),
            "edition": course.edition,
            "sheets": own_sheets(course),
            "has_glossary": any(article.terms for article in articles),
        }
        self._shared = digest(version, templates.digest, self._context)

    def add_lessons(self, notebooks: dict[str, str]) -> None:
        stops = self._stops
        for position, article in enumerate(self._lessons):
            first = max(0, min(position - _IN_SIDEBAR // 2, len(stops) - _IN_SIDEBAR))
            nearby = stops[first : first + _IN_SIDEBAR]
            notebook = posixpath.basename(notebooks.get(article.slug, ""))
            self._add(
                article.page,
                "lesson.html",
                (article.key, notebook),
                nearby,
                article=article,
                stop=stops[position],
                previous=stops[position - 1] if position else None,
                next=stops[position + 1] if position + 1 < len(stops) else None,
                notebook=notebook,
            )

    def add_home(self) -> None:
        home = next((article for article in self._articles if not article.slug), None)
        summaries = [article.summary for article in self._lessons]
        inputs = (home and home.key, self._stops, summaries)
        self._add(
            "index.html",
            "home.html",
            inputs,
            article=home,
            lessons=self._stops,
            summaries=summaries,
        )

    def add_checks(self, about: About) -> None:
        checked = [article for article in self._articles if article.verdicts or article.claims]
        # A claim's line moves with every edit above it, and the page does not show it.
        inputs = [
            (a.title, a.page, a.verdicts, [claim._replace(line=0) for claim in a.claims])
            for a in checked
        ]
        headings = [Heading(2, f"lesson-{article.slug}", article.title) for article in checked]
        self._add(
            CHECKS, "checks.html", (inputs, about), articles=checked, about=about, headings=headings
        )

    def add_glossary(self) -> None:
        terms = [(term, article) for article in self._articles for term in article.terms]
        terms.sort(key=lambda pair: pair[0].name.casefold())
        inputs = [(term, article.title, article.page, article.practice) for term, article in terms]
        if terms:
            self._add(GLOSSARY, "glossary.html", inputs, terms=terms)

    def add_whole_course(self) -> None:
        keys = [article.key for article in self._articles]
        self._add(WHOLE_COURSE, "print.html", keys, articles=self._articles, lessons=self._stops)

    def add_search_index(self) -> None:
        def make() -> bytes:
            entries = ",\n".join(article.search for article in self._articles)
            # A script, because a page opened from disk may fetch nothing else.
            return f"window.lessonproofIndex = [\n{entries}\n];\n".encode("utf-8", "replace")

        keys = [article.key for article in self._articles]
        self.files[f"{ASSETS}/search-index.js"] = SiteFile(digest(keys), make)

    def add_signposts(self) -> None:
        if self._config.base_url:  # A sitemap holds whole addresses.
            pages = ["index.html", *(stop.page for stop in self._stops), GLOSSARY, CHECKS]
            pages = [page for page in pages if page in self.files]
            self._add("sitemap.xml", "sitemap.xml", pages, [], pages=pages)
        self._add("404.html", "404.html", (), [])

    def _add(
        self,
        path: str,
        template: str,
        inputs: object,
        stops: list[Stop] | None = None,
        **context: object,
    ) -> None:
        """`inputs` stands for all of `context` in the recipe."""
        shown = self._stops[:_IN_SIDEBAR] if stops is None else stops

        def make() -> bytes:
            root = "../" * path.count("/")
            return self._templates.render(
                template, root=root, page=path, stops=shown, **self._context, **context
            ).encode("utf-8", "replace")

        self.files[path] = SiteFile(digest(self._shared, path, inputs, [*map(tuple, shown)]), make)
