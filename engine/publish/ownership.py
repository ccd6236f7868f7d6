"""Keep one course, or a part of it, from replacing the pages of another.

A site holds no path and no history, so that equal courses give equal bytes. It is taken for a
course's own if that course's cache says so, or else if the two are alike.
"""

import contextlib
import json
from collections.abc import Iterable
from pathlib import Path

from engine.course.reader import Course
from engine.faults import CourseError, Fault
from engine.options import CACHE_FOLDER
from engine.publish.manifest import Manifest
from engine.render.model import Article
from engine.render.site.pages import CHECKS, SEARCH_INDEX
from engine.store import records


def refuse_to_cut_down(out: Path, site: Manifest, course: Course) -> None:
    """For a build with --only."""
    built = {lesson.page for lesson in course.lessons}
    if lost := sorted(_pages(site) - built):
        problem = (
            f"--only would remove the other pages of this site, such as {lost[0]}. Drop --only, "
            "or drop --out, or add --replace to `build`."
        )
        raise CourseError(Fault(out, 0, problem))


def refuse_other_course(out: Path, site: Manifest, course: Course, articles: list[Article]) -> None:
    if _noted(course).get(str(out)) == _note(site, course) or _alike(out, site, course, articles):
        return
    title = f' ("{site.title}")' if site.title else ""
    problem = (
        f"this folder holds the site of another course{title}, whose pages would be lost. Name "
        "another folder with --out, or add --replace to `build`."
    )
    raise CourseError(Fault(out, 0, problem))


def note_as_own(out: Path, site: Manifest, course: Course) -> None:
    noted, note = _noted(course), _note(site, course)
    if noted.get(str(out)) != note:
        with contextlib.suppress(OSError):  # The site is published, and is like its course.
            records.save(_notes_file(course), noted | {str(out): note})


def _notes_file(course: Course) -> Path:
    return course.root / CACHE_FOLDER / "sites"


def _noted(course: Course) -> dict[str, str]:
    return records.load(_notes_file(course)) or {}


def _note(site: Manifest, course: Course) -> str:
    """With the course's place, because a second course may begin as a copy, cache and all."""
    return records.digest(str(course.root), site.course_id, site.title, sorted(_pages(site)))


def _alike(out: Path, site: Manifest, course: Course, articles: list[Article]) -> bool:
    """Any one of the title, the lessons' names and the wording may have changed."""
    config, pages = course.config, _pages(site)
    if site.course_id and config.id and site.course_id != config.id:
        return False
    same_title = site.title == config.title
    kept = pages & {f"{slug}/index.html" for slug in course.slugs}
    same_lessons = 2 * len(kept) > len(pages) or not pages
    if same_lessons and (same_title or site.title is None):
        return True
    same_id = bool(config.id) and site.course_id == config.id
    if not (same_id or same_lessons or same_title or site.title is None):
        return False
    old = _phrases(_search_entries(out))
    new = _phrases(json.loads(article.search) for article in articles)
    return 2 * len(old & new) > min(len(old), len(new))


def _pages(site: Manifest) -> set[str]:
    return {name for name in site.files if name.endswith("/index.html") and name != CHECKS}


SearchEntry = tuple[str, str, list[tuple[str, str, str]]]
"""A page, its title, and each section's anchor, heading and text."""


def _search_entries(out: Path) -> list[SearchEntry]:
    try:
        script = (out / SEARCH_INDEX).read_bytes()
        return list(json.loads(script.partition(b"=")[2].rstrip().removesuffix(b";")))
    except (OSError, ValueError):
        return []


def _phrases(entries: Iterable[SearchEntry]) -> set[tuple[str, ...]]:
    """Each run of three words, which unrelated texts seldom share."""
    texts = (section[-1].split() for _, _, sections in entries for section in sections)
    return {tuple(words[n : n + 3]) for words in texts for n in range(len(words))}
