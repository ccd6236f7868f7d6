"""Stage what changed, record it, and rename each file into place: all of them, or none."""

import contextlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from engine.course.letter_case import folded, with_folders
from engine.faults import Fault, raise_faults
from engine.options import MANIFEST
from engine.publish.manifest import Manifest, short_hash
from engine.publish.transaction import Transaction, fault_if_in_use
from engine.render.model import SiteFile
from engine.store.disk import ABSENT, Disk
from engine.store.memo import Memo
from engine.store.records import digest_bytes

_STAGING = ".lessonproof-staging"
_MOST_FAULTS = 20


def publish(
    out: Path,
    files: dict[str, SiteFile],
    manifest: Manifest,
    earlier: Manifest | None,
    disk: Disk,
    memo: Memo,
    *,
    keep_edits: bool,
) -> int:
    """Returns how many files were written or removed. It fills in the manifest's hashes."""
    site = _Site(out, earlier, files, disk)
    raise_faults(site.obstacles())
    staging = out / _STAGING
    created = not out.exists()
    shutil.rmtree(staging, ignore_errors=True)
    try:
        staging.mkdir(parents=True)
        with fault_if_in_use():
            staged, hashes = site.stage(staging, memo)
            dropped = site.removable()
            changing = [*staged, *dropped]
            if earlier and keep_edits:
                raise_faults(site.edited(changing, earlier))
            for folder in {os.path.dirname(site.path(name)) for name in changing}:
                raise_faults(_unwritable(Path(folder)))
            manifest = manifest._replace(hashes=hashes)
            encoded = manifest.encode()
            if changing or manifest != earlier:
                (staging / "final").write_bytes(encoded)
                (staging / "both").write_bytes(manifest.joined(earlier).encode())
                site.change(staging, staged, dropped)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        if created:
            with contextlib.suppress(OSError):
                out.rmdir()  # Only if nothing came of it.
    disk.wrote(str(out / MANIFEST), digest_bytes(encoded))
    disk.exists(staging)
    return len(changing)


class _Site:
    """The output folder as it is, beside the files that it should hold."""

    def __init__(
        self, out: Path, earlier: Manifest | None, files: dict[str, SiteFile], disk: Disk
    ) -> None:
        self._out, self._files, self._disk = os.path.join(out, ""), files, disk
        self._owned = set(earlier.files if earlier else ())
        self._dropped = sorted(self._owned - files.keys())
        self._dropped_by_folded = {folded(name): name for name in self._dropped}
        self._blockers = {"": ""}

    def path(self, name: str) -> str:
        return self._out + name.replace("/", os.sep)

    def obstacles(self) -> list[Fault]:
        paths = []
        for name in self._files:
            path = self.path(name)
            if blocker := self._blocker(name):
                paths.append(blocker)
            elif name in self._owned or self._is_renamed(name):
                paths += [path] if os.path.isdir(path) else []
            elif os.path.lexists(path):
                paths.append(path)
        message = (
            "the site needs this place, and no build wrote what is there. Move it, or use --out."
        )
        return [Fault(Path(path), 0, message) for path in paths[:_MOST_FAULTS]]

    def stage(self, staging: Path, memo: Memo) -> tuple[dict[str, str], dict[str, str]]:
        """Where each file that differs is waiting, and the hashes of all."""
        staged: dict[str, str] = {}
        hashes = {}
        for name, file in self._files.items():
            target = self.path(name)
            present = ABSENT if self._is_renamed(name) else self._disk.peek(("file", target))
            digest = memo.get(target, file.recipe)
            if digest != present:
                content = file.make()
                digest = digest_bytes(content)
                memo.put(target, file.recipe, digest)
                if digest != present:
                    staged[name] = os.path.join(staging, str(len(staged)))
                    with open(staged[name], "wb") as staged_file:
                        staged_file.write(content)
            self._disk.wrote(target, digest)
            hashes[folded(name)] = short_hash(digest)
        return staged, hashes

    def removable(self) -> list[str]:
        paths = {name: self.path(name) for name in self._dropped if not self._blocker(name)}
        return [
            name for name, path in paths.items() if os.path.isfile(path) or os.path.islink(path)
        ]

    def edited(self, names: Iterable[str], earlier: Manifest) -> list[Fault]:
        """Files whose content no build wrote, and which nothing could bring back."""
        paths = []
        for name in names:
            path, written = self.path(name), earlier.hashes.get(folded(name), "").split()
            found = self._disk.peek(("file", path)) if written else ABSENT
            if found != ABSENT and short_hash(found) not in written and _differs(path, written):
                paths.append(path)
        message = (
            "this file was changed after a build wrote it, and the change would be lost. Make the "
            "change in the course, then delete this file or add --replace to `build`."
        )
        return [Fault(Path(path), 0, message) for path in paths[:_MOST_FAULTS]]

    def change(self, staging: Path, staged: dict[str, str], dropped: list[str]) -> None:
        manifest = self.path(MANIFEST)
        with Transaction(staging) as transaction:
            for name in (MANIFEST, *staged):
                transaction.back_up(self.path(name))
            # Until the last rename it covers both sites' files, so a killed build orphans none.
            transaction.put(str(staging / "both"), manifest)
            # Removals come first: where case is ignored, `Plot.svg` is in the way of `plot.svg`.
            for name in dropped:
                transaction.remove(self.path(name))
            if self._dropped:
                unused = with_folders(self._dropped) - with_folders(self._files)
                for name in sorted(unused, reverse=True):
                    if not self._blocker(f"{name}/"):
                        transaction.remove_if_empty(self.path(name))
            for name, source in staged.items():
                transaction.put(source, self.path(name))
            transaction.put(str(staging / "final"), manifest)

    def _is_renamed(self, name: str) -> bool:
        """Whether the disk takes this name for one that the site no longer has."""
        old = self._dropped and self._dropped_by_folded.get(folded(name))
        try:
            return bool(old and os.path.samefile(self.path(old), self.path(name)))
        except OSError:
            return False

    def _blocker(self, name: str) -> str:
        """The file or symbolic link that stands where a folder above this name should."""
        folder = name.rpartition("/")[0]
        if folder not in self._blockers:
            path = self.path(folder)
            blocks = os.path.islink(path) or os.path.isfile(path)
            self._blockers[folder] = self._blocker(folder) or (path if blocks else "")
        return self._blockers[folder]


def _differs(path: str, written: list[str]) -> bool:
    """Git may change line endings, and a power cut may empty a file. Neither is an edit."""
    content = Path(path).read_bytes().replace(b"\r\n", b"\n")
    forms = (content, content.replace(b"\n", b"\r\n"))
    return bool(content) and all(short_hash(digest_bytes(form)) not in written for form in forms)


def _unwritable(folder: Path) -> list[Fault]:
    while not folder.exists():
        folder = folder.parent
    message = "this folder is read-only. Change its permissions, or name another with --out."
    return [] if os.access(folder, os.W_OK) else [Fault(folder, 0, message)]
