"""The record, inside a site, of the files that builds wrote there."""

import functools
import json
import os
from pathlib import Path
from typing import NamedTuple

from engine.faults import CourseError, Fault
from engine.options import CACHE_FOLDER, MANIFEST, holds_course


class Manifest(NamedTuple):
    kind: str
    real_data: list[str]
    """The data sets whose real files the pages were built from."""
    files: list[str]
    edition: str
    """Empty in a site from before editions were recorded."""
    title: str | None
    """None in a site from before titles were recorded."""
    course_id: str
    hashes: dict[str, str]
    """What builds wrote, by each file's folded name. Spaces divide a killed build's several."""

    def encode(self) -> bytes:
        return json.dumps(self._asdict(), separators=(",\n", ": ")).encode() + b"\n"

    def joined(self, earlier: "Manifest | None") -> "Manifest":
        """True of a folder that holds some files of each site."""
        if earlier is None:
            return self
        hashes: dict[str, str] = {}  # If the earlier site has none, its files may hold anything.
        if earlier.hashes:
            hashes |= self.hashes
            for name, hashed in earlier.hashes.items() - self.hashes.items():
                hashes[name] = f"{hashed} {hashes.get(name, '')}"
        return self._replace(
            real_data=sorted({*self.real_data, *earlier.real_data}),
            files=sorted({*self.files, *earlier.files}),
            hashes=hashes,
        )


def short_hash(digest: str) -> str:
    return digest[:12]


def read_manifest(out: Path) -> Manifest | None:
    path = out / MANIFEST
    if not path.is_file():
        return None
    try:
        return _decode(path.read_bytes())
    except (ValueError, KeyError, TypeError, AttributeError):
        message = (
            "this list of the site's files is damaged. Restore it, or remove the old site's "
            "files and build again, or name another folder with --out."
        )
        raise CourseError(Fault(path, 1, message)) from None


@functools.lru_cache(maxsize=1)  # A build asks several times.
def _decode(content: bytes) -> Manifest:
    saved = json.loads(content)
    # Whatever the file says, nothing outside the site is ever ours to remove.
    files = [name for name in saved["files"] if _stays_inside(name)]
    return Manifest(
        kind=str(saved["kind"]),
        real_data=list(saved["real_data"]),
        files=files,
        edition=str(saved.get("edition", "")),
        title=saved.get("title"),
        course_id=str(saved.get("course_id", "")),
        hashes={name: str(hashed) for name, hashed in saved.get("hashes", {}).items()},
    )


def refuse_unsafe_folder(out: Path, root: Path) -> None:
    inside_course = out.relative_to(root).parts if out.is_relative_to(root) else ()
    if root.is_relative_to(out):
        problem = "the output folder holds the course. Name another with --out."
    elif inside_course and _holds_lessons(root / inside_course[0]):
        problem = "the output folder is in a lesson. Name another with --out."
    elif inside_course[:1] == ("templates",) or inside_course == (CACHE_FOLDER,):
        problem = "the course keeps its own files in this folder. Name another with --out."
    elif out.exists() and not out.is_dir():
        problem = "the output folder is a file. Name a folder with --out."
    else:
        return
    raise CourseError(Fault(out, 0, problem))


def _holds_lessons(folder: Path) -> bool:
    return (folder / "lesson.md").exists() or (folder.name[0].isdigit() and holds_course(folder))


def refuse_to_replace(out: Path, kind: str, practice: list[str]) -> None:
    """The site that is there may be worth more than the one about to be built."""
    manifest = read_manifest(out)
    if manifest and manifest.kind != kind:
        problem = (
            f"this folder holds a {manifest.kind} site, which a {kind} never replaces. "
            "Name another folder with --out."
        )
    elif manifest and (lost := sorted(set(practice) & set(manifest.real_data))):
        problem = (
            f"this site was built from real data ({', '.join(lost)}), and only practice data is at "
            "hand. Run `fetch` to get the real data, or name another folder with --out."
        )
    else:
        return
    raise CourseError(Fault(out, 0, problem))


def _stays_inside(name: str) -> bool:
    parts = name.replace("\\", "/").split("/")
    return not os.path.splitdrive(name)[0] and not {"", ".", "..", ".git"} & set(parts)
