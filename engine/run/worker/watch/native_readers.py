"""Watch the entry points of the libraries that open files from native code, unseen by Python."""

import fnmatch
import functools
import os
import re
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

from engine.run.worker.after_import import when_each_imported
from engine.run.worker.watch.files import note_files, note_path
from engine.run.worker.watch.notes import (
    Notes,
    active,
    before_each_call,
    caller,
    on_events,
    replace,
)
from engine.run.worker.watch.queries import named_files
from engine.run.worker.watch.surroundings import CONNECTION

_DUCKDB = {
    "read": "read_csv from_csv_auto read_json read_parquet from_parquet",
    "sql": "execute executemany sql query from_query table table_function",
}
_ENTRY_POINTS: dict[str, dict[str, dict[str, str]]] = {
    # By module, then class (or ""), then what they do. Names may hold a star.
    "pyarrow": {"": {"read": "input_stream", "write": "output_stream create_memory_map"}},
    "pyarrow.csv": {"": {"read": "read_* open_*", "write": "write_*"}},
    "pyarrow.dataset": {"": {"read": "dataset parquet_dataset", "write": "write_*"}},
    "pyarrow.feather": {"": {"read": "read_*", "write": "write_*"}},
    "pyarrow.ipc": {
        "": {"read": "open_*", "write": "new_*"},
        **{f"RecordBatch{form}Reader": {"read": "__init__"} for form in ("File", "Stream")},
        **{f"RecordBatch{form}Writer": {"write": "__init__"} for form in ("File", "Stream")},
    },
    "pyarrow.json": {"": {"read": "read_* open_*"}},
    "pyarrow.orc": {"ORCFile": {"read": "__init__"}, "ORCWriter": {"write": "__init__"}}
    | {"": {"read": "read_*"}},
    "pyarrow.parquet": {
        "": {"read": "read_*", "write": "write_*"},
        "ParquetDataset": {"read": "__init__"},
        "ParquetFile": {"read": "__init__"},
        "ParquetWriter": {"write": "__init__"},
    },
    "polars": {
        "": {"read": "read_* scan_*"},
        "DataFrame": {"write": "write_*"},
        "LazyFrame": {"write": "sink_*"},
        "SQLContext": {"sql": "execute"},
    },
    "duckdb": {
        "": _DUCKDB | {"database": "connect"},
        "DuckDBPyConnection": _DUCKDB,
        "DuckDBPyRelation": {"sql": "query", "write": "to_csv to_parquet write_csv write_parquet"},
    },
    "h5py": {"File": {"open": "__init__"}},
    "xgboost": {
        "Booster": {"read": "load_model", "write": "save_model"},
        "DMatrix": {"read": "__init__", "write": "save_binary"},
    },
    "scipy.io": {"": {"read": "mmread mminfo", "write": "mmwrite"}},
    "PIL.ImageFont": {"FreeTypeFont": {"read": "__init__"}},
}
_PATH_OPTIONS = {
    *("base_dir", "data", "database", "dest", "file", "file_glob", "file_globs", "file_name"),
    *("fname", "font", "input_file", "name", "output_file", "path", "path_or_buffer"),
    *("path_or_paths", "root_path", "sink", "source", "target", "where"),
}
_QUOTES = re.compile(r"""(['"`])""")
_TAKES_PATHS = re.compile(r"read_|_scan|glob|attach|copy", re.IGNORECASE)


def install() -> None:
    adaptations = {name: functools.partial(_watch_library, name) for name in _ENTRY_POINTS}
    on_events(["sqlite3.connect"], lambda _, __, ___, details: _notice_database(details[0]))
    when_each_imported({**adaptations, "sqlite3.dbapi2": _watch_sqlite})


def _watch_library(name: str, module: Any) -> None:
    for kind, uses in _ENTRY_POINTS[name].items():
        owner = getattr(module, kind, None) if kind else module
        for use, patterns in uses.items():
            for function in (f for p in patterns.split() for f in fnmatch.filter(dir(owner), p)):
                if use == "sql":
                    _watch_queries(owner, function)
                elif owner is not None and callable(getattr(owner, function)):
                    before_each_call(owner, function, functools.partial(_notice_paths, use))
    if name == "polars":  # Its readers can also be imported from where they are defined.
        for inner in [each for its, each in sys.modules.items() if its.startswith("polars.io")]:
            for function in vars(inner).keys() & vars(module).keys():
                if getattr(vars(module)[function], "__wrapped__", 0) is vars(inner)[function]:
                    setattr(inner, function, vars(module)[function])
    if name == "pyarrow":
        before_each_call(module, "memory_map", functools.partial(_notice_paths, "open"))

        class OSFile(module.OSFile):  # type: ignore[misc]
            def __init__(self, *arguments: Any, **options: Any) -> None:
                """Its native base has opened the file, and takes no hook."""

        before_each_call(OSFile, "__init__", functools.partial(_notice_paths, "open"))
        module.OSFile = OSFile


def _notice_paths(use: str, notes: Notes, frame: FrameType, arguments: Any, options: Any) -> None:
    named = [value for option, value in options.items() if option in _PATH_OPTIONS]
    paths = list(_texts([*arguments, *named]))
    if use == "open":
        mode = str(options.get("mode") or next(iter(paths[1:]), "r"))
        use = "write" if mode[0] in "wx" else "read" if mode in ("r", "rb") else "update"
        paths = paths[:1]
        if paths and use != "read":
            notes.add("lock")
    for path in paths if use == "read" else paths[:1]:
        _note(notes, frame, use, path.partition("?format=")[0])


def _texts(values: Any) -> Iterator[str]:
    for value in values:
        for item in value if isinstance(value, list | tuple) else [value]:
            if not isinstance(item, str | os.PathLike):
                break
            yield os.fsdecode(item)


def _note(notes: Notes, frame: FrameType, use: str, path: str) -> None:
    if path.startswith("file:"):
        path = _from_uri(path)
    elif re.match(r"[a-z][\w+]+://|md:", path):
        notes.add("beyond sight", CONNECTION)
        return
    if not path or path.startswith(":memory:") or "\n" in path:
        return
    path = os.path.expanduser(path)
    if use in ("read", "maybe"):
        note_files(notes, frame, path, "file" if use == "read" else "related")
    elif use == "database":
        notes.add("lock")
        note_path(notes, frame, "update", path)
        note_path(notes, frame, "journal", f"{path}.wal")
        note_path(notes, frame, "journal", f"{path}-wal")
        if os.path.exists(path):  # Its views may read other files.
            notes.add("unseen reader")
    else:
        note_path(notes, frame, use, path)


def _from_uri(uri: str) -> str:
    parts = urlsplit(uri)
    path = "" if "mode=memory" in parts.query else unquote(parts.path)
    return path[1:] if sys.platform == "win32" and re.match(r"/\w:", path) else path


def _watch_queries(owner: Any, function: str) -> None:
    original = getattr(owner, function)

    def watched(*arguments: Any, **options: Any) -> Any:
        frame = caller()
        if notes := active():
            _notice_query(notes, frame, [*arguments, *options.values()])
        # DuckDB finds the DataFrames that a query names among the variables of its caller.
        call = functools.partial(original, *arguments, **options)
        return eval(_CALL, frame.f_globals, {**frame.f_locals, "__query__": call})

    replace(owner, function, watched)


_CALL = compile("__query__()", "<frozen query>", "eval")


def _notice_query(notes: Notes, frame: FrameType, arguments: list[Any]) -> None:
    query = "\n".join(argument for argument in arguments if isinstance(argument, str))
    for use, path in named_files(query) if notes.is_new("query", query) else ():
        if use == "unknown":
            notes.add("unseen reader")
        else:
            _note(notes, frame, use, path)
    if _TAKES_PATHS.search(query):
        given = [[*each.values()] if isinstance(each, dict) else each for each in arguments]
        for parameters in (each for each in given if isinstance(each, list | tuple)):
            for text in _texts(parameters):
                _note(notes, frame, "maybe", text)


def _watch_sqlite(module: Any) -> None:
    connect = module.connect

    def watched(*arguments: Any, **options: Any) -> Any:
        connection = connect(*arguments, **options)
        # Tracing slows every statement, so it is kept for code that may attach another database.
        if (notes := active()) and any(b"attach" in s.lower() for s in notes.job.sources.values()):
            connection.set_trace_callback(_notice_attached)
        else:
            connection.set_authorizer(functools.partial(_authorise, module))
        return connection

    replace(module, "connect", watched)
    sys.modules["sqlite3"].connect = watched  # type: ignore[attr-defined]


def _notice_attached(statement: str) -> None:
    """SQLite has put the parameters' values into it."""
    if statement.lstrip()[:6].lower() == "attach":
        _notice_database(next(iter(_QUOTES.split(statement)[2:]), statement.split()[-3]))


def _authorise(sqlite: Any, action: int, file: str | None, *_: object) -> int:
    if action == sqlite.SQLITE_ATTACH and (notes := active()):
        _notice_database(file)
        if file is None:
            notes.add("beyond sight", "attaches a database that its query does not name")
    return int(sqlite.SQLITE_OK)


def _notice_database(name: object) -> None:
    if (notes := active()) and isinstance(name, str | bytes | os.PathLike):
        path = os.fsdecode(name)
        path = _from_uri(path) if path.startswith("file:") else path
        if path not in ("", ":memory:"):
            note_path(notes, caller(), "update", path)
            note_path(notes, caller(), "journal", f"{path}-wal")
