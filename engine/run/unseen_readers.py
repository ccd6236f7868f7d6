"""What a node may have read through native code that no hook watches."""

import os
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from engine.course.folder_contents import PICTURES, folder_contents
from engine.run.cache import Read
from engine.run.inputs import NEVER, RELATED, Inputs
from engine.run.keys import is_hidden
from engine.run.node import Node, with_ancestors
from engine.run.worker.job import Seen
from engine.run.worker.watch.surroundings import CONNECTION
from engine.store.looks import CLOCK_TICK_NS
from engine.store.records import file_signature

_WATCHED = {
    *("duckdb", "pillow", "polars", "polars-runtime-32", "polars-runtime-64"),
    *("polars-runtime-compat", "pyarrow", "scipy", "xgboost", "xgboost-cpu"),
}
_OPEN_NO_DATA = {
    *("bottleneck", "brotli", "cffi", "chardet", "charset-normalizer", "clevercsv", "contourpy"),
    *("debugpy", "fonttools", "greenlet", "kiwisolver", "llvmlite", "lz4", "markupsafe"),
    *("matplotlib", "msgpack", "numba", "numexpr", "numpy", "orjson", "pandas", "psutil"),
    *("pydantic-core", "pyyaml", "pyzmq", "regex", "rpds-py", "scikit-learn", "shap"),
    *("sqlalchemy", "statsmodels", "tomli", "tornado", "wcwidth", "wrapt", "zstandard"),
}
"""Their native code only computes, or is handed files that Python has opened."""
_CLIENTS = (
    *("adbc-driver", "connectorx", "curl-cffi", "cx-oracle", "mariadb", "mysqlclient"),
    *("oracledb", "psycopg", "pycurl", "pymssql", "pyodbc"),
)
_TABLES = (
    *(".csv", ".tsv", ".json", ".parquet", ".feather", ".arrow", ".orc", ".xlsx"),
    *(".db", ".duckdb", ".sqlite", ".h5", ".hdf5", ".nc"),
)


def unseen_reader(modules: Iterable[str], inputs: Inputs) -> str:
    """One of the libraries behind these modules that may open files unseen, if any may."""
    libraries, memo = inputs.libraries, inputs.memo
    for module in sorted(filter(libraries.holds, modules)):
        for library in libraries.providers(module, memo) or [module]:
            is_known = library in _WATCHED or library in _OPEN_NO_DATA
            if not is_known and libraries.may_be_native(library, memo):
                return library
    return ""


def unseen_connection(modules: Iterable[str], inputs: Inputs) -> str:
    """Of a database's native client, which makes its own sockets."""
    used = (each for module in modules for each in inputs.libraries.providers(module, inputs.memo))
    return CONNECTION if any(library.startswith(_CLIENTS) for library in used) else ""


def cautious_reads(
    node: Node, reader: str, seen: Seen, strings: Collection[str], inputs: Inputs, started: int
) -> list[Read]:
    """All data near the node, and whatever its code names or puts together as a path."""
    written = {each.path for each in seen.writes}
    for each in with_ancestors([node]):  # A path may be handed on, or be a setting.
        given = [str(value) for value in each.overrides.values() if isinstance(value, str | Path)]
        typed = inputs.keys.used(each.code, each.function).strings if each.code else ()
        strings = {*strings, *given, *typed}
    looks = {*_typed(node, strings, inputs), *_spelled(node, seen, inputs)}
    here = node.file.parent
    paths = {look: os.path.normpath(here / look[1]) for look in sorted(looks)}
    paths = {look: path for look, path in paths.items() if path not in written}
    reads = [Read(*look, inputs.look(node, *look)) for look in [*paths, ("nearby data", reader)]]
    # Nothing tells whether it read such a file before or after the change.
    for path in {*paths.values(), *inputs.nearby_data(node)} - written:
        if os.path.isfile(path) and started - CLOCK_TICK_NS < _changed(path) <= time.time_ns():
            return [*reads, Read(NEVER, f"{os.path.basename(path)} changed as it last ran", "")]
    return reads


def _changed(path: str) -> int:
    _, modified, changed, _ = file_signature(path) or (0, 0, 0, 0)
    return modified if sys.platform == "win32" else changed


def _typed(node: Node, strings: Collection[str], inputs: Inputs) -> Iterator[tuple[str, str]]:
    assert node.code
    here, root = node.file.parent, node.code.search[-1].folder
    covered = {folder for files in node.code.search for folder in files.subfolders}
    for typed in (text for text in strings if len(text) < 300 and text.isprintable()):
        typed = os.path.dirname(typed.partition("*")[0]) if "*" in typed else typed
        name = os.path.expanduser(typed)
        path = os.path.normpath(os.path.join(here, name))
        if os.path.isdir(path):
            is_far = os.path.isabs(name) and len(Path(path).parts) < 4
            yield from () if is_far else _under(node, name, inputs)
        elif typed.lower().endswith((*PICTURES, *_TABLES)):
            yield "file", name
        elif os.path.dirname(path) in covered:
            continue
        elif os.path.isfile(path) and not typed.endswith((".md", ".py", ".log")):
            yield "file" if Path(path).is_relative_to(root) else RELATED, name
        elif os.path.dirname(name) and os.path.isdir(os.path.dirname(path)):
            # As in f"../data/year-{year}.nc".
            is_far = len(Path(path).parts) < 5
            yield from () if is_far else _under(node, os.path.dirname(name), inputs)


def _spelled(node: Node, seen: Seen, inputs: Inputs) -> Iterator[tuple[str, str]]:
    own, others = (
        {os.path.normpath(node.file.parent / path) for path in seen.names[kind] if "\0" not in path}
        for kind in ("spelled", "spelled by a library")
    )
    scratch = tuple(each.path + os.sep for each in seen.writes)
    for path in own | others:
        is_code = path.endswith((".py", ".md")) or path.startswith(inputs.libraries.folders)
        if is_code or is_hidden(path, node.file.parent) or path.startswith(scratch):
            continue
        if os.path.isfile(path):
            yield RELATED, path
        elif path in own and os.path.isdir(path) and len(Path(path).parts) > 2:
            yield from _under(node, path, inputs)


def _under(node: Node, name: str, inputs: Inputs) -> Iterator[tuple[str, str]]:
    assert node.code
    folder = Path(os.path.normpath(node.file.parent / name))
    is_covered = any(str(folder) in files.subfolders for files in node.code.search)
    if not (is_covered or node.file.is_relative_to(folder) or folder == Path.home()):
        files = folder_contents(inputs.disk, folder)
        inner = (os.path.relpath(each, folder) for each in files.subfolders)
        yield from (("names", os.path.normpath(os.path.join(name, each))) for each in inner)
        yield from ((RELATED, os.path.join(name, *each.split("/"))) for each in files.data)
