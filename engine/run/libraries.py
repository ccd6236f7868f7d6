"""The installed libraries, known from their folders so that none has to be imported."""

import os
import re
import sys
from collections.abc import Iterable
from typing import NamedTuple

from engine.resources import PACKAGE
from engine.store.disk import ABSENT, Disk
from engine.store.memo import Memo
from engine.store.records import digest

_NATIVE = (".so", ".pyd", ".dll", ".dylib")


class _Contents(NamedTuple):
    providers: dict[str, list[str]]
    """For each name in a folder of libraries, those that put something there."""
    pure: set[str]
    """The libraries that are known to hold no native code."""


class Libraries:
    def __init__(self, disk: Disk) -> None:
        sites = [p for p in sys.path if os.path.basename(p) in ("site-packages", "dist-packages")]
        standard = os.path.dirname(os.__file__)
        self.folders = tuple(folder + os.sep for folder in (*sites, standard, str(PACKAGE)))
        """Code under these is covered by a version or by the engine's source."""
        self.versions: dict[str, str] = {}
        self._records: dict[str, str] = {}
        self._installs: dict[str, str] = {}
        self._top_level: set[str] = {*sys.stdlib_module_names, "engine"}
        for site in sites:
            for name, _ in disk.entries(site):
                stem, _, suffix = name.rpartition(".")
                if suffix not in ("dist-info", "egg-info"):
                    self._top_level.add(name.partition(".")[0])
                    continue
                spelling, _, version = stem.partition("-")
                if (library := _canonical(spelling)) not in self.versions:
                    self.versions[library] = version
                    self._records[library] = os.path.join(site, name, "RECORD")
                    # RECORD tells apart two installs of one version, as from a git branch.
                    self._installs[library] = version + disk.digest(self._records[library])
        bare = sorted(self._top_level - sys.stdlib_module_names)
        self.digest = digest(self._installs, bare, sys.version, disk.variable("PYTHONPATH"))

    def holds(self, module: str) -> bool:
        return module.partition(".")[0] in self._top_level

    def versions_of(self, modules: Iterable[str], memo: Memo) -> dict[str, str]:
        """The libraries that provide these modules, by name, with their versions."""
        names: set[str] = set()
        for module in {module.partition(".")[0] for module in modules} - sys.stdlib_module_names:
            own_name = _canonical(module)
            names.update([own_name] if own_name in self.versions else self.providers(module, memo))
        return {name: self.versions[name] for name in sorted(names)}

    def providers(self, module: str, memo: Memo) -> list[str]:
        same_name = [_canonical(module)] if _canonical(module) in self.versions else []
        return self._contents(memo).providers.get(module, same_name)

    def may_be_native(self, library: str, memo: Memo) -> bool:
        return library not in self._contents(memo).pure

    def fingerprints(self, modules: Iterable[str], memo: Memo) -> list[str]:
        """For each top-level name, what changes when importing it would give other code."""
        known: dict[str, str] = memo.get("fingerprints", self.digest) or {}
        if new := [module for module in modules if module not in known]:
            known |= {module: digest(self._origin(module, memo))[:12] for module in new}
            memo.put("fingerprints", self.digest, known)
        return [known[module] for module in modules]

    def _origin(self, module: str, memo: Memo) -> object:
        from importlib.util import find_spec

        spec = find_spec(module) if module.isidentifier() and module not in sys.modules else None
        file = spec.origin if spec else getattr(sys.modules.get(module), "__file__", None)
        if file and not file.startswith(self.folders):
            return file  # Its files are watched like data.
        if providers := self.providers(module, memo):
            return [self._installs[library] for library in providers]
        # With no record of who installed it, any install may have changed it.
        return self.digest if self.holds(module) else ABSENT

    def _contents(self, memo: Memo) -> _Contents:
        contents: _Contents | None = memo.get("contents of libraries", self.digest)
        if contents is None:
            import csv

            # `packages_distributions` makes an object of every file, which takes a second.
            contents = _Contents({}, set())
            for library, record in self._records.items():
                if not os.path.isfile(record):
                    continue
                with open(record, encoding="utf-8", newline="") as file:
                    paths = [row[0] for row in csv.reader(file) if row]
                for top in {path.partition("/")[0] for path in paths}:
                    name = top if top.endswith("-info") else top.partition(".")[0]
                    contents.providers.setdefault(name, []).append(library)
                if not any(path.endswith(_NATIVE) for path in paths):
                    contents.pure.add(library)
            memo.put("contents of libraries", self.digest, contents)
        return contents


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
