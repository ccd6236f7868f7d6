"""Pack a lesson's notebook with the code and the public data that it needs."""

import io
import json
import re
import sys
import zipfile
from typing import Any

from engine.course.addresses import is_open_address
from engine.course.pins import path_steps
from engine.course.public import is_withheld
from engine.course.scan import Import
from engine.exchange.notebook.cells import notebook, set_up
from engine.exchange.notebook.contents import Takeaway, lesson_folder, stem
from engine.faults import CourseError, Fault
from engine.render.allow_list import imports_of, needed_by
from engine.render.model import Workbench
from engine.render.values.paths import value_at
from engine.resources import PACKAGE
from engine.run.keys import CHART_STYLE, relative_path
from engine.run.published_files import reached_code
from engine.run.worker.number_types import Exact, Real

MOST_DATA_MB = 500
_FIXED_TIME = (1980, 1, 1, 0, 0, 0)
_COMPANION = Import("engine.companion", 0, (), eager=True)
_READERS = {".parquet": "pyarrow", ".feather": "pyarrow", ".xlsx": "openpyxl"}
"""Libraries that pandas loads by itself."""


def archive(takeaway: Takeaway, workbench: Workbench) -> bytes:
    course, article = takeaway.course, takeaway.allowed.article
    modules = takeaway.allowed.modules
    sources = _sources(takeaway)
    paths = {name: modules[name].path for name in sources if name != "__main__"}
    withheld = [name for name, path in paths.items() if is_withheld(course, path)]
    files = {
        f"course/{relative_path(str(modules[name].path), course.root)}": source
        for name, source in sources.items()
        if name != "__main__" and name not in withheld
    }
    data = _data_files(takeaway, b"\n".join(sources.values()))
    files |= {f"course/{name}": (course.root / name).read_bytes() for name in data}
    needs = needed_by((*imports_of(sources), _COMPANION), workbench.modules)
    for module in needs.modules:
        if module.in_engine:
            files[module.path.relative_to(PACKAGE.parent).as_posix()] = module.source
    files[CHART_STYLE.relative_to(PACKAGE.parent).as_posix()] = CHART_STYLE.read_bytes()
    libraries = set(needs.libraries)
    if not any(node.kind == "data" for node in takeaway.allowed.nodes):
        libraries.discard("pooch")
    named = [*data, *(node.data_file.name for node in takeaway.allowed.nodes if node.data_file)]
    libraries |= {_READERS[end] for end in _READERS if any(name.endswith(end) for name in named)}
    versions = workbench.libraries.versions_of(libraries, workbench.memo)
    missing = [name for name in takeaway.opened if name not in data]
    missing += [relative_path(str(paths[name]), course.root) for name in withheld]
    values = _values(takeaway)
    texts = {
        f"{stem(article)}.ipynb": notebook(takeaway, values.keys(), missing),
        "README.md": f"Open `{stem(article)}.ipynb` in Jupyter.\n\n{set_up(takeaway, missing)}\n",
        "requirements.txt": f"# As the page was built, on Python {sys.version.split()[0]}.\n"
        + "".join(f"{name}=={version}\n" for name, version in versions.items()),
        "page.json": json.dumps(
            {
                "folder": lesson_folder(course, takeaway.allowed.plan),
                "data_sets": _data_sets(takeaway),
                "values": values,
            }
        ),
    }
    return _zipped({name: text.encode("utf-8", "replace") for name, text in texts.items()} | files)


def _sources(takeaway: Takeaway) -> dict[str, bytes]:
    """By module name. The page's running fences are `__main__`."""
    allowed = takeaway.allowed
    if takeaway.course.edition != "student":
        return {name: module.source for name, module in allowed.modules.items()}
    return reached_code(allowed.plan, allowed.nodes, allowed.modules, allowed.listings).sources()


def _data_files(takeaway: Takeaway, code: bytes) -> list[str]:
    """Those that were opened, or that the code names: nothing sees what native readers open."""
    own = lesson_folder(takeaway.course, takeaway.allowed.plan).split("/")

    def is_named(name: str) -> bool:
        for folder in own:  # A chapter's code names its files from the chapter's folder.
            name = name.removeprefix(f"{folder}/")
        parts = map(re.escape, name.encode().split(b"/"))
        return all(re.search(rb"""["'/]%b["'/]""" % part, code) for part in parts)

    reached = takeaway.allowed.files
    if reached is None:
        reached = frozenset([*takeaway.opened, *filter(is_named, takeaway.public)])
    names = [name for name in takeaway.public if name in reached]
    if sum((takeaway.course.root / name).stat().st_size for name in names) > MOST_DATA_MB << 20:
        message = (
            f"this lesson's download would hold over {MOST_DATA_MB} MB of public files. Declare "
            "them as data sets in course.toml, which the notebook fetches by address."
        )
        raise CourseError(Fault(takeaway.allowed.plan.lesson.file, 1, message))
    return names


def _data_sets(takeaway: Takeaway) -> dict[str, tuple[str, str, str]]:
    found = {}
    for node in takeaway.allowed.nodes:
        if node.data_file:
            data_set = takeaway.course.config.data[node.name]
            url = data_set.url if is_open_address(data_set.url) else ""
            origin = url if node.kind == "data" else data_set.practice.replace(":", ".")
            found[node.name] = (origin, data_set.sha256, data_set.file)
    return found


def _values(takeaway: Takeaway) -> dict[str, list[tuple[str, list[Any], Any]]]:
    """By result, each value that the page shows, with the keys that lead to it."""
    results, fences = takeaway.results, takeaway.allowed.plan.fences
    plain = {n.name: results.plain(n) for n in takeaway.allowed.nodes if n.kind == "experiment"}
    for cell in results.plain(fences) if fences else ():
        plain |= cell.variables
    values: dict[str, list[tuple[str, list[Any], Any]]] = {}
    for path, shown in takeaway.allowed.article.values:
        name, *steps = path_steps(path) or ("",)
        value = value_at(plain.get(str(name)), steps)
        # A fence's variable may have changed since the page quoted it.
        if isinstance(value, Real) and shown == repr(value):
            value = shown if isinstance(value, Exact) else float(shown)
        if value is not None and shown in (value, json.dumps(value, default=str)):
            values.setdefault(str(name), []).append((path, steps, value))
    return values


def _zipped(files: dict[str, bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as packed:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name, _FIXED_TIME)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            packed.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return out.getvalue()
