"""Style sheets and scripts: the templates' own, and those that `course.toml` adds."""

import os
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote

from engine.course.folder_contents import MEDIA
from engine.course.letter_case import Spelling
from engine.course.reader import Course
from engine.faults import CourseError, Fault
from engine.render.model import ASSETS, Article, SiteFile, Workbench
from engine.render.outputs.library_scripts import LIBRARY_SCRIPTS
from engine.render.templates import EXPLORERS, Templates
from engine.store.disk import ABSENT, Disk

_ONLY_WHERE_USED = ("outputs.css", "outputs.js", "tabs.js", "textbook.css", "video.js")
_URL = re.compile(r"""url\(\s*+["']?(?![a-z]+:|//|#)([^"')?#]+)""", re.IGNORECASE)


def own_sheets(course: Course) -> list[str]:
    return [_site_path(name) for name in course.config.css]


def asset_files(
    course: Course, articles: list[Article], templates: Templates, workbench: Workbench
) -> dict[str, SiteFile]:
    disk, used = workbench.disk, {name for article in articles for name in article.assets}
    unused = {f"assets/{name}" for name in _ONLY_WHERE_USED if name not in used}
    files = {
        ASSETS + name.removeprefix("assets"): SiteFile(
            templates.digests[name], Path(path).read_bytes
        )
        for name, path in templates.paths.items()
        if name.startswith("assets/")
        and name not in unused
        and not (name.startswith(EXPLORERS) and name.endswith(".toml"))
    }
    for name in sorted(used & LIBRARY_SCRIPTS.keys()):
        files[f"{ASSETS}/{name}"] = SiteFile(workbench.libraries.digest, LIBRARY_SCRIPTS[name])
    for sheet in course.config.css:
        files[_site_path(sheet)] = _copy(course, disk, sheet, (".css",))
        for address in _URL.findall(disk.read(course.root / sheet).decode("utf-8", "replace")):
            name = posixpath.join(posixpath.dirname(sheet), unquote(address.strip()))
            files[_site_path(name)] = _copy(course, disk, name, (*MEDIA, ".ttf", ".otf", ".css"))
    return files


def _site_path(name: str) -> str:
    return f"{ASSETS}/course/{posixpath.normpath(name)}"


def _copy(course: Course, disk: Disk, name: str, suffixes: tuple[str, ...]) -> SiteFile:
    path = Path(os.path.normpath(course.root / name))
    climbs = posixpath.normpath(name).startswith(("/", "../"))
    if climbs:
        problem = "is outside the course. Copy it in, and give its path from course.toml"
    elif not disk.target(path).is_relative_to(course.root):
        problem = "is a symbolic link that leaves the course. Copy the file in"
    elif spelling := Spelling(disk, course.root).problem(path):
        problem = f"is misspelt: {spelling}"
    elif (digest := disk.digest(path)) == ABSENT:
        problem = "does not exist. Check the name"
    elif disk.target(path).suffix.lower() not in suffixes:
        problem = f"is not a kind of file that it can publish. Use one of: {', '.join(suffixes)}"
    else:
        return SiteFile(digest, path.read_bytes)
    raise CourseError(Fault(course.config.path, 1, f'css needs "{name}", which {problem}.'))
