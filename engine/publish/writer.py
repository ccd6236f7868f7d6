"""Stage what changed, record it, rename each file into place, and prune last."""

import contextlib
import os
import shutil
from pathlib import Path

from engine.faults import Fault, raise_faults
from engine.options import MANIFEST
from engine.publish.manifest import Manifest, read_manifest
from engine.render.model import SiteFile
from engine.store.disk import Disk
from engine.store.memo import Memo
from engine.store.records import digest_bytes

_STAGING = ".lessonproof-staging"


def publish(
    out: Path, files: dict[str, SiteFile], manifest: Manifest, disk: Disk, memo: Memo
) -> int:
    """Returns how many files were written or removed."""
    earlier = read_manifest(out)
    owned = set(earlier.files if earlier else ())
    folders = _Folders(out)
    raise_faults(_obstacles(out, files, owned, folders))
    staging = out / _STAGING
    created = not out.exists()
    shutil.rmtree(staging, ignore_errors=True)
    try:
        staging.mkdir(parents=True)
        staged = _stage(out, staging, files, disk, memo)
        dropped = sorted(owned - files.keys())
        changing = [*(target for _, target in staged), *(os.path.join(out, n) for n in dropped)]
        for folder in set(map(os.path.dirname, changing)):
            raise_faults(_unwritable(Path(folder)))
        moves = _with_new_folders(staged)
        # Until the last rename it lists both sites' files, so a killed build orphans none.
        real_data = sorted({*manifest.real_data, *(earlier.real_data if earlier else ())})
        both = manifest._replace(real_data=real_data, files=sorted(owned | files.keys()))
        (staging / "both").write_bytes(both.encode())
        (staging / "final").write_bytes(manifest.encode())
        if both != earlier:
            os.replace(staging / "both", out / MANIFEST)
        for source, target in moves:
            os.replace(source, target)
        removed = [name for name in dropped if _remove(out, name, folders)]
        if manifest != both:
            os.replace(staging / "final", out / MANIFEST)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        if created:
            with contextlib.suppress(OSError):
                out.rmdir()  # Only if nothing came of it.
    disk.wrote(str(out / MANIFEST), digest_bytes(manifest.encode()))
    disk.exists(staging)
    return len(staged) + len(removed)


class _Folders:
    def __init__(self, out: Path) -> None:
        self._out = str(out)
        self._blockers = {"": ""}

    def blocker(self, name: str) -> str:
        """The file or symbolic link that stands where a folder above this name should."""
        folder = name.rpartition("/")[0]
        if folder not in self._blockers:
            path = os.path.join(self._out, folder)
            blocks = os.path.islink(path) or os.path.isfile(path)
            self._blockers[folder] = self.blocker(folder) or (path if blocks else "")
        return self._blockers[folder]


def _obstacles(
    out: Path, files: dict[str, SiteFile], owned: set[str], folders: _Folders
) -> list[Fault]:
    paths = []
    for name in files:
        path = os.path.join(out, name)
        if blocker := folders.blocker(name):
            paths.append(blocker)
        elif os.path.isdir(path) if name in owned else os.path.lexists(path):
            paths.append(path)
    message = "the site needs this place, and no build wrote what is there. Move it, or use --out."
    return [Fault(Path(path), 0, message) for path in paths[:20]]


def _unwritable(folder: Path) -> list[Fault]:
    while not folder.exists():
        folder = folder.parent
    message = "this folder is read-only. Change its permissions, or name another with --out."
    return [] if os.access(folder, os.W_OK) else [Fault(folder, 0, message)]


def _stage(
    out: Path, staging: Path, files: dict[str, SiteFile], disk: Disk, memo: Memo
) -> list[tuple[str, str]]:
    staged: list[tuple[str, str]] = []
    for name, file in files.items():
        target = os.path.join(out, *name.split("/"))
        present = disk.peek(("file", target))
        digest = memo.get(target, file.recipe)
        if digest != present:
            content = file.make()
            digest = digest_bytes(content)
            memo.put(target, file.recipe, digest)
            if digest != present:
                source = os.path.join(staging, str(len(staged)))
                with open(source, "wb") as staged_file:
                    staged_file.write(content)
                staged.append((source, target))
        disk.wrote(target, digest)
    return staged


def _with_new_folders(staged: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Put new folders together in staging, so that publishing needs no further disk space."""
    moves: dict[str, str] = {}
    for source, target in staged:
        outermost = target
        while not os.path.isdir(os.path.dirname(outermost)):
            outermost = os.path.dirname(outermost)
        if outermost == target:
            moves[target] = source
        else:
            place = moves.setdefault(outermost, f"{source}.folder") + target[len(outermost) :]
            os.makedirs(os.path.dirname(place), exist_ok=True)
            os.rename(source, place)
    return [(source, target) for target, source in moves.items()]


def _remove(out: Path, name: str, folders: _Folders) -> bool:
    path = out / name
    if folders.blocker(name) or (path.is_dir() and not path.is_symlink()):
        return False
    path.unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        while (path := path.parent) != out:
            path.rmdir()
    return True
