"""Keep an edition that shows answers from going where students look."""

from pathlib import Path

from engine.course.config import Config
from engine.course.files import read_toml
from engine.faults import CourseError, Fault, short_path
from engine.options import CACHE_FOLDER, EDITIONS, SITE, Options
from engine.publish.manifest import read_manifest
from engine.store.disk import Disk
from engine.store.records import digest


def refuse_to_reveal(options: Options, config: Config, edition: str, out: Path, disk: Disk) -> None:
    """Unless the command names both the edition and the folder, or this is a preview."""
    if (options.edition and options.out) or out.is_relative_to(options.course / CACHE_FOLDER):
        return
    if edition == "instructor" and options.out and _is_for_students(out, disk):
        raise CourseError(_instructor_by_default(options, config, out, disk))
    manifest = read_manifest(out)
    there = manifest.edition if manifest else ""
    if there in EDITIONS and EDITIONS.index(edition) > EDITIONS.index(there):
        problem = (
            f"this folder holds the {there} edition, and the {edition} edition shows more answers. "
            f"Name another folder with --out, or replace it with --edition {edition} --out "
            f"{short_path(out)}."
        )
        raise CourseError(Fault(out, 0, problem))


def _is_for_students(out: Path, disk: Disk) -> bool:
    """A workflow starts with no site, so no manifest tells what its folder is for."""
    in_workflow = disk.variable("GITHUB_ACTIONS") == digest("true")
    return in_workflow or out.name == SITE or out.is_relative_to(Path(SITE).resolve())


def _instructor_by_default(options: Options, config: Config, out: Path, disk: Disk) -> Fault:
    variant = config.variants.get(options.variant or "")
    key = ("variants", options.variant or "") if variant and variant.edition else ()
    problem = (
        f'edition = "instructor" would publish every answer in {short_path(out)}. Remove it, and '
        "make the answer key with `build --edition instructor`, which has a folder of its own."
    )
    return read_toml(disk, config.path).fault((*key, "edition"), problem)
