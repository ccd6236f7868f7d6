"""What a user asks of one build."""

from pathlib import Path
from typing import NamedTuple

EDITIONS = ("student", "self-study", "instructor")
"""Each shows more answers than the one before it."""
SITE = "site"
CACHE_FOLDER = ".lessonproof"
MANIFEST = ".lessonproof-site.json"


class Options(NamedTuple):
    course: Path
    out: Path | None = None
    settings: tuple[tuple[str, object], ...] = ()
    edition: str | None = None
    variant: str | None = None
    only: tuple[str, ...] = ()
    jobs: int | None = None
    fresh: bool = False
    offline: bool = False
    drafts: bool = False
    replace: bool = False


def holds_course(folder: Path) -> bool:
    patterns = ["course.toml", "*/lesson.md"]
    if not (folder / "lessons").is_dir():  # Or its chapters may have no text of their own.
        patterns += ["[0-9]*/" * depth + "lesson.md" for depth in (2, 3)]
    return any(any(folder.glob(pattern)) for pattern in patterns)


def default_course() -> Path:
    here = Path.cwd()
    return here if holds_course(here) else here / "lessons"


def output_folder(options: Options, usual_edition: str) -> Path:
    """A trial or another edition gets a folder of its own, so that it never replaces the site.

    `usual_edition` is the one that course.toml gives the course or the variant.
    """
    if options.out is not None:
        return options.out.resolve()
    edition = options.edition or usual_edition
    for_readers = "student" if usual_edition == "instructor" else usual_edition
    parts = [
        options.variant,
        edition if edition != for_readers else None,
        "trial" if options.settings else None,
        "only" if options.only else None,
    ]
    return Path("-".join([SITE, *filter(None, parts)])).resolve()
