"""Start a course, or a lesson, from the files that come with the package."""

import os
import secrets
import sys
from pathlib import Path

from engine.course.lesson_folder import next_folder, own_name, title_line, write_files, write_lesson
from engine.faults import CourseError, Fault
from engine.options import MANIFEST, holds_course
from engine.resources import bundled
from engine.workflow.requirements import requirements

_STARTER = bundled("templates") / "starter"
EXAMPLES = {"starter": _STARTER / "course", "ml": bundled("lessons")}


def new_course(folder: Path, example: str) -> list[str]:
    """Returns what is left for the author to do."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(Fault(folder, 0, "this is a file. Name a new or empty folder."))
    if holds_course(folder):
        message = (
            "there is a course here already. Add to it with `new-lesson`, or name a new folder."
        )
        raise CourseError(Fault(folder, 0, message))
    course: dict[str, bytes | Path] = {**_files_of(EXAMPLES[example])}
    course["course.toml"] = _with_id(EXAMPLES[example] / "course.toml")
    if taken := [name for name in course if os.path.lexists(folder / name)]:
        message = (
            "the course needs this name, and nothing is overwritten. Move it, or name a new folder."
        )
        raise CourseError(*(Fault(folder / name, 0, message) for name in taken))
    needs = requirements(extra="ml" if example == "ml" else "")
    workflow = (_STARTER / "pages.yml").read_text("utf-8")
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    project: dict[str, bytes | Path] = {
        ".gitignore": _STARTER / "gitignore",
        ".github/workflows/pages.yml": workflow.replace("PYTHON_VERSION", python).encode(),
        "requirements.txt": needs.text.encode(),
        **needs.files,
    }
    kept = [name for name in project if os.path.lexists(folder / name)]
    write_files(folder, {name: new for name, new in (course | project).items() if name not in kept})
    notes = [f"Kept your {name} as it is." for name in kept]
    if ".gitignore" in kept:
        notes.append("Add /site/ to .gitignore, so that the built site stays out of git.")
    return notes + ([needs.advice] if needs.advice and "requirements.txt" not in kept else [])


def new_lesson(course: Path, name: str) -> Path:
    folder = next_folder(course, name)
    files = {file: path.read_text("utf-8") for file, path in _files_of(_STARTER / "lesson").items()}
    title = title_line(own_name(course, name))
    files["lesson.md"] = files["lesson.md"].replace("title: TITLE", title)
    write_lesson(folder, {file: text.encode() for file, text in files.items()})
    return folder


def _with_id(settings: Path) -> bytes:
    """Two new courses are alike in all else, and neither may replace the other's site."""
    line = f'id = "{secrets.token_hex(4)}"  # Tells this course from others. Leave it as it is.\n'
    return (line + settings.read_text("utf-8")).encode()


def _files_of(folder: Path) -> dict[str, Path]:
    files = {}
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if name[0] != "." and name != "__pycache__"]
        if MANIFEST in names:  # A site that was built in there.
            subfolders.clear()
            continue
        for path in (Path(parent, name) for name in names if name[0] != "."):
            files[path.relative_to(folder).as_posix()] = path
    return files
