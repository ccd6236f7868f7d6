"""Check every link, and find the course files that the pages need beside them."""

from collections.abc import Collection

from engine.course.folder_contents import MEDIA
from engine.course.letter_case import Spelling, folded, with_folders
from engine.course.public import is_public
from engine.course.reader import Course
from engine.faults import Fault, suggest
from engine.render.model import Article, Link, SiteFile
from engine.store.disk import ABSENT, Disk

_MOST_FAULTS = 200


def check_links(
    course: Course,
    articles: list[Article],
    site: Collection[str],
    disk: Disk,
    faults: list[Fault],
    *,
    whole_course: bool,
) -> dict[str, SiteFile]:
    anchors = {article.page: {*article.anchors, "", "top"} for article in articles}
    texts = {lesson.page: lesson.text for lesson in course.lessons}
    # One that could not be read or rendered has faults of its own.
    unchecked = {f"{slug}/index.html" for slug in course.slugs if slug not in course.drafts}
    copies: dict[str, SiteFile] = {}
    spelling = Spelling(disk, course.root)
    for article in articles:
        for link in article.links:
            if len(faults) > _MOST_FAULTS:
                return copies
            if link.site_path in anchors:
                problem = _anchor_problem(link, anchors[link.site_path])
            elif link.site_path in site or link.site_path in texts or link.site_path in unchecked:
                continue
            elif not whole_course and link.site_path.endswith("/index.html"):
                continue  # Pages that --only leaves out are for a full build to check.
            elif misspelt := spelling.problem(link.source):
                problem = f"broken link {link.typed}: {misspelt}."
            else:
                problem = _copy(course, link, disk, copies)
            if problem:
                faults.append(Fault(*texts[article.page].place(link.line), problem))
    faults += _case_clashes(course, articles, [*site, *copies])
    return copies


def _case_clashes(course: Course, articles: list[Article], site: list[str]) -> list[Fault]:
    """Files or folders of the site that would be one on Windows and macOS."""
    first: dict[str, str] = {}
    for name in sorted(with_folders(site)):
        if (other := first.setdefault(folded(name), name)) != name:
            texts = {lesson.page: lesson.text for lesson in course.lessons}
            places = (
                texts[article.page].place(link.line)
                for article in articles
                for link in article.links
                if with_folders([link.site_path]) & {name, other}
            )
            message = (
                f"the site would hold both {other} and {name}, which are one name on Windows and "
                "macOS. Rename one."
            )
            return [Fault(*next(places, (course.root, 0)), message)]
    return []


def _anchor_problem(link: Link, anchors: set[str]) -> str:
    if link.anchor in anchors:
        return ""
    known = [anchor for anchor in anchors if anchor and not anchor.startswith("lp-")]
    advice = suggest(link.anchor, known, "Its anchors are")
    return f'broken link {link.typed}: that page has no anchor "{link.anchor}". {advice}'


def _copy(course: Course, link: Link, disk: Disk, copies: dict[str, SiteFile]) -> str:
    source = link.source
    digest = disk.digest(source)
    slug = link.site_path.removesuffix("/index.html")
    if slug in course.slugs:
        return f"the link {link.typed} leads to a draft. Publish that lesson, or drop the link."
    if slug in course.structure.places:
        return f"broken link {link.typed}: no such page. {course.structure.advice(slug)}"
    if digest == ABSENT:
        if source.suffix.lower() in ("", ".html", ".md"):
            advice = suggest(slug.removesuffix("/lesson.md"), course.slugs, "The lessons are")
            return f"broken link {link.typed}: no such page. {advice}"
        near = [name for name, _ in disk.entries(source.parent)]
        advice = suggest(source.name, near, "Its folder holds")
        return f"broken link {link.typed}: no such file. {advice}"
    real = disk.target(source)
    if not real.is_relative_to(course.root):
        return f"{link.typed} is a symbolic link that leaves the course. Copy the file in."
    for path in (source, real):
        relative = path.relative_to(course.root).as_posix()
        if path.name == "lesson.md" or "/." in f"/{relative}":
            return f"{link.typed} is hidden or a lesson's source, so never published. Copy it."
        if path.suffix == ".md" and not is_public(course, path):
            return (
                f"{link.typed} is not a page, so it won't be published. If students may read it, "
                f'add pages = ["{relative}"] to course.toml.'
            )
        if path.suffix.lower() not in MEDIA and not is_public(course, path):
            return (
                f"{link.typed} is not public, so it won't be published. If students may have it, "
                f'add public = ["{relative}"] to course.toml.'
            )
    if copies.setdefault(link.site_path, SiteFile(digest, real.read_bytes)).recipe != digest:
        return f"{link.typed} and another file would both be {link.site_path}. Rename one."
    return ""
