"""Read a course folder."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from engine.course.config import Config
from engine.course.files import read_text
from engine.course.folder_contents import FolderContents, folder_contents
from engine.course.front_matter import FrontMatter, split_front_matter
from engine.course.pins import Pin, read_pins
from engine.course.text import LessonText, parse_text
from engine.faults import CourseError, Fault, short_path, suggest
from engine.options import Options
from engine.store.disk import Disk

MOST_LESSONS = 20_000
NUMBERED = re.compile(r"(\d{1,9}(?:\.\d{1,9})*)[-_. ]+(?=[^-_. ])")
RESERVED = ("checks", "lp-assets")


class Lesson(NamedTuple):
    slug: str
    """Its name in commands and addresses. The home page's is empty."""
    page: str
    """Its place in the site, such as `pipelines/index.html`."""
    file: Path
    front_matter: FrontMatter
    text: LessonText
    pins: tuple[Pin, ...]
    files: FolderContents | None
    """What its own folder holds. The home page has none."""

    @property
    def folder(self) -> Path:
        return self.file.parent

    @property
    def pins_file(self) -> Path:
        return self.file.with_name("expected.toml")


class Course(NamedTuple):
    root: Path
    config: Config
    edition: str
    lessons: tuple[Lesson, ...]
    """Those to build, in order, after the home page if `index.md` gives one."""
    slugs: tuple[str, ...]
    """Of every lesson, built or not."""
    shared: FolderContents


def lesson_slug(folder_name: str) -> str:
    name = unicodedata.normalize("NFC", folder_name)
    if numbered := NUMBERED.match(name):
        name = name[numbered.end() :]
    return re.sub(r"""[\s"#%&'*:<>?\\|]+""", "-", name).strip("-.") or "lesson"


def read_course(
    disk: Disk, config: Config, edition: str, options: Options, faults: list[Fault]
) -> Course:
    """A lesson that can't be read adds to `faults`, so that the others still get checked."""
    root = options.course
    folders = _lesson_folders(disk, root)
    slugs = _slugs(root, folders, config, faults)
    if not options.only:
        faults += _part_faults(config, slugs)
    chosen = {lesson_slug(Path(name).name) for name in options.only}
    for name in sorted(chosen - slugs.keys()):
        message = f'--only names no lesson "{name}". {suggest(name, slugs, "The lessons are")}'
        faults.append(Fault(root, 0, message))
    files = {slug: root / folder / "lesson.md" for slug, folder in slugs.items()}
    if chosen:
        files = {slug: file for slug, file in files.items() if slug in chosen}
    elif config.kind == "course" and disk.exists(root / "index.md"):
        files = {"": root / "index.md"} | files
    lessons = []
    for slug, file in files.items():
        page = f"{slug}/index.html" if slug and config.kind == "course" else "index.html"
        try:
            front_matter, text = split_front_matter(read_text(disk, file), file)
            if front_matter.draft and not options.drafts:
                if slug in chosen:
                    message = "this lesson is a draft. Preview it with `serve`, or drop `draft`."
                    faults.append(Fault(file, 1, message))
                continue
            pins_file = file.with_name("expected.toml")
            pins = read_pins(disk, pins_file, faults) if disk.exists(pins_file) else ()
            own_files = folder_contents(disk, file.parent) if slug else None
            parsed = parse_text(text, file, edition)
            lessons.append(Lesson(slug, page, file, front_matter, parsed, pins, own_files))
        except CourseError as error:
            faults += error.faults
    shared = folder_contents(disk, root, skipped={*folders, "templates"})
    return Course(root, config, edition, tuple(lessons), tuple(slugs), shared)


def passed_over(disk: Disk, course: Course) -> list[str]:
    """A note for each numbered folder that looks like a lesson, and is none."""
    return [
        f"{short_path(Path(folder))} is not built: a lesson is a folder with a lesson.md, directly "
        "in the course folder."
        for folder in course.shared.subfolders[1:]
        if NUMBERED.match(Path(folder).name)
        and any(name in ("lesson.md", "experiments.py") for name, _ in disk.entries(folder))
    ]


def _lesson_folders(disk: Disk, root: Path) -> list[str]:
    folders = []
    for name, is_folder in disk.entries(root):
        names = [entry for entry, _ in disk.entries(root / name)] if is_folder else []
        if "lesson.md" in names:
            folders.append(name)
        for entry in names:
            wanted = entry.lower().removesuffix(".txt")
            if wanted in ("lesson.md", "expected.toml") and wanted not in names:
                message = f"this file would be passed over. Rename it to {wanted}."
                raise CourseError(Fault(root / name / entry, 1, message))
    if not folders:
        message = (
            "no lesson here. A lesson is a folder with a lesson.md: name the folder that holds "
            "them with --course, or start one with `lessonproof new DIR`."
        )
        raise CourseError(Fault(root, 0, message))
    if len(folders) > MOST_LESSONS:
        raise CourseError(Fault(root, 0, f"over {MOST_LESSONS:,} lessons. Split the course."))
    return sorted(folders, key=_order)


def _order(folder: str) -> tuple[bool, list[int], str]:
    numbered = NUMBERED.match(folder)
    return not numbered, [int(n) for n in numbered[1].split(".")] if numbered else [], folder


def _slugs(root: Path, folders: list[str], config: Config, faults: list[Fault]) -> dict[str, str]:
    slugs: dict[str, str] = {}
    # Windows and macOS would put `Trees` and `trees` in one folder.
    taken = dict.fromkeys(RESERVED, "the site's own pages")
    for folder in folders:
        slug = lesson_slug(folder)
        if slug.casefold() in taken:
            message = f'the name "{slug}" is taken by {taken[slug.casefold()]}. Rename the folder.'
            faults.append(Fault(root / folder / "lesson.md", 1, message))
        else:
            taken[slug.casefold()] = slugs[slug] = folder
    if config.kind == "report" and len(slugs) > 1:
        faults.append(Fault(config.path, 1, "a report has one lesson. Remove the rest, or `kind`."))
    return slugs


def _part_faults(config: Config, slugs: dict[str, str]) -> list[Fault]:
    return [
        Fault(config.path, part.line, f'there is no lesson "{name}". {suggest(name, slugs)}')
        for part in config.parts
        for name in part.lessons
        if lesson_slug(name) not in slugs
    ]
