"""Find a course's lessons on the disk, and the pages that `course.toml` lists."""

import os
import posixpath
from pathlib import Path, PureWindowsPath

from engine.course.config import Config
from engine.course.folder_contents import Entries
from engine.course.letter_case import Spelling
from engine.course.structure import NUMBERED, SITE_PAGES, Place, Structure, chapters_of, path_slug
from engine.faults import CourseError, Fault, suggest
from engine.options import CACHE_FOLDER
from engine.store.disk import Disk

MOST_LESSONS = 20_000
MOST_LEVELS = 3
RESERVED = ("checks", "lp-assets", "sitemap.xml", *SITE_PAGES)
RESERVED_IN_CHAPTER = ("lp-files", "index.html")


def discover(
    disk: Disk, root: Path, config: Config, faults: list[Fault]
) -> tuple[Structure, dict[str, Entries]]:
    """Also what each folder holds that was looked at, by its path from the course folder."""
    around = course_around(root)
    if around != root and (around / "course.toml").is_file():
        message = f"this is only a part of the course in {around}. Build that, with --only."
        raise CourseError(Fault(root, 0, message))
    listings = {"": disk.entries(root)}
    lessons = _lessons_in(disk, root, "", listings)
    if not lessons:
        message = (
            "no lesson here. A lesson is a folder with a lesson.md: name the folder that holds "
            "them with --course, or start one with `lessonproof new DIR`."
        )
        raise CourseError(Fault(root, 0, message))
    if len(lessons) > MOST_LESSONS:
        raise CourseError(Fault(root, 0, f"over {MOST_LESSONS:,} lessons. Split the course."))
    places = _without_clashes(root, lessons + _pages(disk, config, lessons, faults), faults)
    if config.kind == "report" and len(places) > 1:
        faults.append(Fault(config.path, 1, "a report has one lesson. Remove the rest, or `kind`."))
    folders = {
        posixpath.join(above, name)
        for above, entries in listings.items()
        for name, is_folder in entries
        if is_folder
    }
    return Structure(places, folders - {place.folder for place in places}), listings


def course_around(folder: Path) -> Path:
    """The course that a lesson's or a chapter's folder is in. For any other folder, itself."""
    chain = [folder]
    while not (chain[-1] / "course.toml").is_file():
        is_lesson = (chain[-1] / "lesson.md").is_file()
        if not (is_lesson or NUMBERED.match(chain[-1].name)) or chain[-1] == chain[-1].parent:
            break
        chain.append(chain[-1].parent)
    # A course's own folder may have a number too, as in `2027-statistics`.
    signs = (
        "course.toml",
        CACHE_FOLDER,
        "index.md",
        "fixtures.py",
        "*/lesson.md",
        "[0-9]*/[0-9]*/lesson.md",
    )
    found = (above for sign in signs for above in reversed(chain) if any(above.glob(sign)))
    return next((above for above in found if not (above / "lesson.md").is_file()), folder)


def _lessons_in(disk: Disk, root: Path, chapter: str, listings: dict[str, Entries]) -> list[Place]:
    """In order, each chapter before its sections. Adds to `listings`."""
    places = []
    for name in sorted([name for name, is_folder in listings[chapter] if is_folder], key=_order):
        folder = posixpath.join(chapter, name)
        path = os.path.join(root, folder)
        numbered = NUMBERED.match(name)
        # Only numbered folders nest, so that `old/` and `solutions/` are never published.
        if chapter and (not numbered or _leads_back(root, folder)):
            continue
        inside = listings[folder] = disk.entries(path)
        file = f"{folder}/lesson.md" if _holds_lesson(path, [name for name, _ in inside]) else ""
        if file and folder.count("/") >= MOST_LEVELS:
            message = (
                f"lessons nest at most {MOST_LEVELS} folders deep. Move this one up, or take the "
                "number off its folder's name to leave it out."
            )
            raise CourseError(Fault(root / file, 1, message))
        nests = numbered and ("course.toml", False) not in inside  # or it is another course
        sections = _lessons_in(disk, root, folder, listings) if nests else []
        if file or sections:
            places += [Place(path_slug(folder), folder, file), *sections]
    return places


def _leads_back(root: Path, folder: str) -> bool:
    """Whether it is a symbolic link to a folder that holds it."""
    path = root / folder
    return path.is_symlink() and any(
        (root / above).resolve().is_relative_to(os.path.realpath(path))
        for above in Path(folder).parents
    )


def _holds_lesson(folder: str, names: list[str]) -> bool:
    for name in names:
        wanted = name.lower().removesuffix(".txt")
        if wanted in ("lesson.md", "expected.toml") and wanted not in names:
            message = f"this file would be passed over. Rename it to {wanted}."
            raise CourseError(Fault(Path(folder, name), 1, message))
    return "lesson.md" in names


def _order(folder: str) -> tuple[bool, list[int], str]:
    numbered = NUMBERED.match(folder)
    return not numbered, [int(n) for n in numbered[1].split(".")] if numbered else [], folder


def _pages(disk: Disk, config: Config, lessons: list[Place], faults: list[Fault]) -> list[Place]:
    lesson_folders = {place.folder for place in lessons}
    pages: dict[str, Place] = {}
    for typed in config.pages:
        file = posixpath.normpath(typed.replace("\\", "/"))
        if file in pages:
            problem = "is listed twice. Keep one."
        elif file == "index.md":
            problem = "is the home page already. Take it off the list."
        elif file.partition("/")[0] in lesson_folders:
            problem = "is in a lesson's folder. Move it out, or make it a section."
        else:
            problem = _file_problem(disk, config.path.parent, file)
        if problem:
            faults.append(Fault(config.path, config.pages_line, f'the page "{typed}" {problem}'))
        else:
            pages[file] = Place(
                path_slug(file.removesuffix(".md").removesuffix("/index")), "", file
            )
    return [*pages.values()]


def _file_problem(disk: Disk, root: Path, file: str) -> str:
    if file.startswith("../") or PureWindowsPath(file).anchor:
        return "is outside the course. Copy it in, and give its path from the course folder."
    if not file.endswith(".md") or not file.isprintable():
        return 'is not a Markdown file. Name one, as in pages = ["syllabus.md"].'
    if "/." in f"/{file}":
        return "is hidden, so never published. Rename it."
    path = root / file
    if problem := Spelling(disk, root).problem(path):
        return f"is misspelt: {problem}."
    near = [name for name, is_folder in disk.entries(path.parent) if not is_folder]
    if path.name not in near or not disk.exists(path):
        markdown = [name for name in near if name.endswith(".md")]
        return f"does not exist. {suggest(path.name, markdown, 'Its folder holds')}"
    if not disk.target(path).is_relative_to(root):
        return "is a symbolic link that leaves the course. Copy the file in."
    return ""


def _without_clashes(root: Path, places: list[Place], faults: list[Fault]) -> list[Place]:
    # Windows and macOS would put `Trees` and `trees` in one folder.
    taken: dict[str, Place] = {}
    refused: set[str] = set()
    for place in places:
        if posixpath.dirname(place.folder) in refused:
            refused.add(place.folder)
        elif owner := _owner(place, taken):
            kind = "folder" if place.folder else "file"
            message = f'the name "{place.slug}" is taken by {owner}. Rename the {kind}.'
            faults.append(
                Fault(root / (place.file or place.folder), 1 if place.file else 0, message)
            )
            refused |= {place.folder} - {""}
        else:
            taken[place.slug.casefold()] = place
    return [*taken.values()]


def _owner(place: Place, taken: dict[str, Place]) -> str:
    """What else is at this place's address."""
    slug = place.slug.casefold()
    first, *inner = slug.split("/")
    if first in RESERVED or any(name in RESERVED_IN_CHAPTER for name in inner):
        return "the site's own pages"
    # A page under a lesson's address would pass for one of its sections.
    around = [] if place.folder else [taken.get(chapter) for chapter in chapters_of(slug)]
    other = taken.get(slug) or next((found for found in around if found and found.folder), None)
    return other.folder or other.file if other else ""
