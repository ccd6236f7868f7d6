"""Find the course and engine modules that a piece of code can import."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from engine.course.folder_contents import FolderContents
from engine.course.scan import Scan, scan_source
from engine.resources import PACKAGE
from engine.store.disk import Disk
from engine.store.memo import Memo
from engine.store.records import digest_bytes

Search = tuple[FolderContents, ...]
"""The folders in which imports are looked for, in order."""


class Module(NamedTuple):
    name: str
    path: Path
    source: bytes
    scan: Scan

    @property
    def in_engine(self) -> bool:
        return self.name.partition(".")[0] == "engine"

    def definition(self, name: str) -> str | None:
        """The source of a top-level function, class or constant."""
        from importlib.util import decode_source

        for defined, first, last in reversed(self.scan.spans):
            if defined == name:
                return "\n".join(decode_source(self.source).split("\n")[first - 1 : last])
        return None


class Closure(NamedTuple):
    modules: tuple[Module, ...]
    libraries: dict[str, bool]
    """Every other module that they import, and whether eagerly."""


class Modules:
    """Reads each file once, so that the bytes hashed are the bytes that run and are listed."""

    def __init__(self, disk: Disk, memo: Memo) -> None:
        self._disk = disk
        self._memo = memo
        self._loaded: dict[tuple[str, Path], Module] = {}
        self._imports: dict[object, tuple[tuple[str, bool], ...]] = {}
        self._engine_paths: dict[str, Path | None] = {}

    def find(self, name: str, search: Search) -> Module | None:
        if name.partition(".")[0] == "engine":
            path = self._engine_path(name)
        else:
            path = next((found.modules[name] for found in search if name in found.modules), None)
        if path is None:
            return None
        if (name, path) not in self._loaded:
            self._loaded[name, path] = self.from_source(name, path, self._disk.read(path))
        return self._loaded[name, path]

    def from_source(self, name: str, path: Path, source: bytes) -> Module:
        key = digest_bytes(source)
        scan = self._memo.get(str(path), key)
        if scan is None:
            scan = scan_source(source)
            self._memo.put(str(path), key, scan)
        return Module(name, path, source, scan)

    def generated(self, path: Path, part: str, key: str, make: Callable[[], bytes]) -> Module:
        """A `__main__` made from a part of another file. With an equal key it is not made again."""
        made = self._memo.get(f"{part} of {path}", key)
        if made is None:
            source = make()
            self._memo.put(f"{part} of {path}", key, made := (source, scan_source(source)))
        return Module("__main__", path, *made)

    def closure(self, start: Module, search: Search) -> Closure:
        found = {start.path: start}
        libraries: dict[str, bool] = {}
        waiting = [start]
        while waiting:
            importer = waiting.pop()
            for name, eager in self._imports_of(importer, search):
                module = self.find(name, search)
                if module is None:
                    libraries[name] = eager or libraries.get(name, False)
                elif module.path not in found:
                    found[module.path] = module
                    waiting.append(module)
        own = {module.name.partition(".")[0] for module in found.values()}
        return Closure(
            tuple(sorted(found.values(), key=lambda module: module.name)),
            {name: eager for name, eager in libraries.items() if name.partition(".")[0] not in own},
        )

    def _imports_of(self, importer: Module, search: Search) -> tuple[tuple[str, bool], ...]:
        folders = [files.folder for files in search if importer.scan.imports_by_name]
        key = importer.path, importer.scan.digest, *folders
        if key not in self._imports:
            self._imports[key] = tuple(dict.fromkeys(_imported_names(importer, search)))
        return self._imports[key]

    def _engine_path(self, name: str) -> Path | None:
        if name not in self._engine_paths:
            base = PACKAGE.joinpath(*name.split(".")[1:])
            paths = (base / "__init__.py", base.with_name(base.name + ".py"))
            self._engine_paths[name] = next((path for path in paths if path.is_file()), None)
        return self._engine_paths[name]


def _imported_names(importer: Module, search: Search) -> Iterator[tuple[str, bool]]:
    yield from _with_parents([importer.name.rpartition(".")[0]], eager=True)
    for statement in importer.scan.imports:
        base = statement.module
        if statement.level:
            depth = statement.level - (importer.path.name == "__init__.py")
            package = importer.name.split(".")[: -depth or None]
            base = ".".join(filter(None, [*package, base]))
        # `from a import b` may name a submodule.
        names = [base, *(f"{base}.{name}" for name in statement.names if name != "*")]
        yield from _with_parents(names, eager=statement.eager)
    if importer.scan.imports_by_name and not importer.in_engine:
        yield from ((name, False) for found in search for name in found.modules)


def _with_parents(names: Iterable[str], *, eager: bool) -> Iterator[tuple[str, bool]]:
    for name in names:
        while name:
            yield name, eager
            name = name.rpartition(".")[0]
