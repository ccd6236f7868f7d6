"""Every file of the site, each with a recipe that tells whether it must be made again."""

import functools
import posixpath
from collections.abc import Sequence
from pathlib import Path

from engine.course.reader import Course
from engine.render.model import ASSETS, About, Article, Heading, SiteFile, Workbench
from engine.render.site.assets import asset_files, own_sheets
from engine.render.site.navigation import Navigation, Stop
from engine.render.templates import Templates
from engine.store.records import digest

CHECKS = "checks/index.html"
GLOSSARY = "glossary.html"
WHOLE_COURSE = "print.html"
SEARCH_INDEX = f"{ASSETS}/search-index.js"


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
    files |= asset_files(course, articles, templates, workbench)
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
        self._templates = templates
        self._config = config
        self._navigation = Navigation(course, articles)
        self._by_page = {article.page: article for article in articles}
        self._drafts = {lesson.page for lesson in course.lessons if lesson.front_matter.draft}
        self._context = {
            "course": config._replace(path=Path()),
            "edition": course.edition,
            "sheets": own_sheets(course),
            "has_glossary": any(article.terms for article in articles),
        }
        self._shared = digest(version, templates.digest, self._context)

    def add_lessons(self, notebooks: dict[str, str]) -> None:
        navigation = self._navigation

        def add(stop: Stop, nearby: list[Stop], previous: Stop | None, after: Stop | None) -> None:
            article = self._by_page[stop.page]
            notebook = posixpath.basename(notebooks.get(article.slug, ""))
            self._add(
                article.page,
                "lesson.html",
                (article.key, notebook),
                nearby,
                [article],
                article=article,
                stop=stop,
                chapter=navigation.chapter(stop),
                previous=previous,
                next=after,
                notebook=notebook,
            )

        for position, stop in enumerate(navigation.pages):
            add(stop, navigation.sidebar(page=position), None, None)
        padded = [None, *navigation.lessons, None]
        for position, stop in enumerate(navigation.lessons):
            add(stop, navigation.sidebar(lesson=position), padded[position], padded[position + 2])

    def add_home(self) -> None:
        home = self._by_page.get("index.html")
        lessons, contents = self._navigation.lessons, [*self._navigation.stops.values()]
        summary_of = {page: article.summary for page, article in self._by_page.items()}
        self._add(
            "index.html",
            "home.html",
            (home and home.key, contents, summary_of),
            texts=[home],
            article=home,
            lessons=lessons,
            summaries=[summary_of[stop.page] for stop in lessons],
            contents=contents,
            summary_of=summary_of,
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
            self._add(GLOSSARY, "glossary.html", inputs, texts=[a for _, a in terms], terms=terms)

    def add_whole_course(self) -> None:
        keys = [article.key for article in self._articles]
        self._add(
            WHOLE_COURSE,
            "print.html",
            keys,
            texts=self._articles,
            articles=self._articles,
            lessons=self._navigation.lessons,
            stop_of=self._navigation.stops,
            drafts=self._drafts,
        )

    def add_search_index(self) -> None:
        def make() -> bytes:
            entries = ",\n".join(article.search for article in self._articles)
            # A script, because a page opened from disk may fetch nothing else.
            return f"window.lessonproofIndex = [\n{entries}\n];\n".encode("utf-8", "replace")

        keys = [article.key for article in self._articles]
        self.files[SEARCH_INDEX] = SiteFile(digest(keys), make)

    def add_signposts(self) -> None:
        if self._config.base_url:  # A sitemap holds whole addresses.
            stops = self._navigation.stops.values()
            pages = ["index.html", *(stop.page for stop in stops), GLOSSARY, CHECKS]
            pages = [page for page in pages if page in self.files]
            self._add("sitemap.xml", "sitemap.xml", pages, [], pages=pages)
        self._add("404.html", "404.html", (), [])

    def _add(
        self,
        path: str,
        template: str,
        inputs: object,
        stops: list[Stop] | None = None,
        texts: Sequence[Article | None] = (),
        **context: object,
    ) -> None:
        """`inputs` stands for all of `context` in the recipe. `texts` are what the page holds."""
        assets = sorted({name for article in texts if article for name in article.assets})
        shown = self._navigation.sidebar() if stops is None else stops
        rows = self._navigation.with_chapters(shown)
        draft = path in self._drafts

        def make() -> bytes:
            root = "../" * path.count("/")
            shared = {"root": root, "page": path, "draft": draft, "assets": assets, **self._context}
            text = self._templates.render(template, stops=shown, rows=rows, **shared, **context)
            if path.endswith(".html") and (draft or shared["edition"] == "instructor"):
                from engine.render.site.banner import with_banner

                text = with_banner(text, self._templates.render("banner.html", **shared))
            return text.encode("utf-8", "replace")

        self.files[path] = SiteFile(
            digest(self._shared, path, inputs, assets, [*map(tuple, rows)]), make
        )
