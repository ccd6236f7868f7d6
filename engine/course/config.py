"""`course.toml`."""

import re
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from engine.course.addresses import is_open_address, is_plain
from engine.course.files import Toml, read_toml
from engine.faults import Fault, raise_faults, suggest
from engine.options import EDITIONS
from engine.store.disk import Disk


class Part(NamedTuple):
    title: str
    lessons: tuple[str, ...]
    line: int


class DataSet(NamedTuple):
    name: str
    url: str
    sha256: str
    file: str
    practice: str
    credit: str
    line: int


class Variant(NamedTuple):
    edition: str | None
    settings: tuple[tuple[str, object], ...]
    line: int


class Config(NamedTuple):
    path: Path
    id: str
    title: str
    description: str
    language: str
    base_url: str
    edition: str
    kind: str
    css: tuple[str, ...]
    public: tuple[str, ...]
    private: tuple[str, ...]
    """Files that stay out of downloads and links, unless they are public too."""
    private_line: int
    pages: tuple[str, ...]
    pages_line: int
    notebooks: bool
    bibliography: str
    bibliography_line: int
    macros: dict[str, str]
    """LaTeX for every formula of the course, by the command's name."""
    macro_lines: dict[str, int]
    timeout: float
    cache_limit_mb: float
    parts: tuple[Part, ...]
    data: dict[str, DataSet]
    variants: dict[str, Variant]


_TEXT = "text in quotes"
_NUMBER = "a positive number"
_TEXTS = 'a list of text, as in ["a", "b"]'
_FLAG = "true or false"
_TABLE = "a table"
_TABLES = "a list of tables, each under [[parts]]"
_SHAPES: dict[str, Callable[[Any], bool]] = {
    _TEXT: lambda value: isinstance(value, str),
    _NUMBER: lambda value: type(value) in (int, Decimal) and float(value) > 0,
    _TEXTS: lambda value: isinstance(value, list) and all(isinstance(v, str) for v in value),
    _FLAG: lambda value: isinstance(value, bool),
    _TABLE: lambda value: isinstance(value, dict),
    _TABLES: lambda value: isinstance(value, list) and all(isinstance(v, dict) for v in value),
}
Schema = dict[str, str | tuple[str, ...]]
_COURSE: Schema = {
    **dict.fromkeys(("title", "description", "language", "base_url", "bibliography"), _TEXT),
    "id": _TEXT,
    "math": _TABLE,
    "edition": EDITIONS,
    "kind": ("course", "report"),
    "css": _TEXTS,
    "public": _TEXTS,
    "private": _TEXTS,
    "pages": _TEXTS,
    "notebooks": _FLAG,
    "timeout": _NUMBER,
    "cache_limit_mb": _NUMBER,
    "parts": _TABLES,
    "data": _TABLE,
    "variants": _TABLE,
}
_MATH: Schema = {"macros": _TABLE}
_PART: Schema = {"title": _TEXT, "lessons": _TEXTS}
_DATA_SET: Schema = dict.fromkeys(("url", "sha256", "file", "practice", "credit"), _TEXT)
_VARIANT: Schema = {"edition": EDITIONS, "settings": _TABLE}


def read_config(disk: Disk, root: Path) -> Config:
    path = root / "course.toml"
    toml = read_toml(disk, path) if disk.exists(path) else Toml(path, {}, {})
    table = toml.table
    raise_faults(_shape_faults(toml, (), table, _COURSE) or _section_faults(toml))
    base_url = table.get("base_url", "")
    macros = table.get("math", {}).get("macros", {})
    return Config(
        path=path,
        id=table.get("id", ""),
        title=table.get("title", "Course"),
        description=table.get("description", ""),
        language=table.get("language", "en"),
        base_url=base_url and base_url.rstrip("/") + "/",
        edition=table.get("edition", "student"),
        kind=table.get("kind", "course"),
        css=tuple(table.get("css", ())),
        public=tuple(table.get("public", ())),
        private=tuple(table.get("private", ())),
        private_line=toml.line("private"),
        pages=tuple(table.get("pages", ())),
        pages_line=toml.line("pages"),
        notebooks=table.get("notebooks", True),
        bibliography=table.get("bibliography", ""),
        bibliography_line=toml.line("bibliography"),
        macros=macros,
        macro_lines={name: toml.line("math", "macros", name) for name in macros},
        timeout=float(table.get("timeout", 1800)),
        cache_limit_mb=float(table.get("cache_limit_mb", 4000)),
        parts=tuple(
            Part(part["title"], tuple(part["lessons"]), toml.line("parts"))
            for part in table.get("parts", [])
        ),
        data={name: _data_set(toml, name, data) for name, data in table.get("data", {}).items()},
        variants={
            name: Variant(
                variant.get("edition"),
                _settings(variant.get("settings", {})),
                toml.line("variants", name),
            )
            for name, variant in table.get("variants", {}).items()
        },
    )


def _section_faults(toml: Toml) -> list[Fault]:
    math = toml.table.get("math", {})
    faults = _shape_faults(toml, ("math",), math, _MATH) or _macro_faults(toml, math)
    for part in toml.table.get("parts", []):
        faults += _shape_faults(toml, ("parts",), part, _PART, required=("title", "lessons"))
    for name, data in toml.table.get("data", {}).items():
        faults += _shape_faults(
            toml, ("data", name), data, _DATA_SET, required=("url", "sha256")
        ) or _data_set_faults(toml, name, data)
    for name, variant in toml.table.get("variants", {}).items():
        faults += _shape_faults(toml, ("variants", name), variant, _VARIANT)
        if not re.fullmatch(r"[\w-]+", name):
            message = "a variant's name becomes a folder's. Use letters, digits, - and _."
            faults.append(toml.fault(("variants", name), message))
    if not re.fullmatch(r"|https?://[^\s\[\]]+", toml.table.get("base_url", "")):
        message = 'base_url is not a web address. Write it as "https://example.org/course/".'
        faults.append(toml.fault(("base_url",), message))
    return faults


def _shape_faults(
    toml: Toml, key: tuple[str, ...], table: object, schema: Schema, required: tuple[str, ...] = ()
) -> list[Fault]:
    section = ".".join(key)
    if not isinstance(table, dict):
        return [toml.fault(key, f"{section} must be a table. Start it with a line [{section}].")]
    faults = []
    for name, value in table.items():
        shape = schema.get(name)
        if shape is None:
            message = f'unknown key "{name}". {suggest(name, schema, "The keys here are")}'
            if schema is _VARIANT:
                message += f" For a setting, write settings = {{ {name} = … }}."
        elif isinstance(shape, tuple) and value not in shape:
            message = f'{name} cannot be "{value}". {suggest(value, shape)}'
        elif isinstance(shape, str) and not _SHAPES[shape](value):
            message = f"{name} has the wrong type. Write {shape}."
        else:
            continue
        faults.append(toml.fault((*key, name), message))
    missing = [name for name in required if name not in table]
    return faults + [toml.fault(key, f"{section} has no {name}. Add it.") for name in missing]


def _macro_faults(toml: Toml, math: dict[str, Any]) -> list[Fault]:
    advice = r"Write its LaTeX in single quotes, as in R = '\mathbb{R}'."
    faults = []
    for name, latex in math.get("macros", {}).items():
        if not isinstance(latex, str):
            problem = "is not text"
        elif set(latex) & set("\b\f"):  # "\beta" is a backspace and "eta" to TOML.
            problem = "lost a backslash to its double quotes"
        else:
            continue
        faults.append(toml.fault(("math", "macros", name), f"the macro {name} {problem}. {advice}"))
    return faults


def _data_set_faults(toml: Toml, name: str, data: dict[str, str]) -> list[Fault]:
    rules = {
        "url": (r"https?://[^\s\[\]]+", "an http or https address"),
        "sha256": (r"[0-9a-fA-F]{64}", "the file's SHA-256, in 64 hexadecimal digits"),
        "file": (r"(?!\.\.?$)[^/\\:]+", "a file name with no folder"),
        "practice": (r"[\w.]+:\w+", '"module:function"'),
    }
    faults = [
        toml.fault(("data", name, key), f"{key} is not valid. Write {shape}.")
        for key, (pattern, shape) in rules.items()
        if key in data and not re.fullmatch(pattern, data[key])
    ]
    if not name.isidentifier():
        message = f'"{name}" cannot name a parameter. Use letters, digits and underscores.'
        faults.append(toml.fault(("data", name), message))
    return faults


def _data_set(toml: Toml, name: str, data: dict[str, str]) -> DataSet:
    from_url = re.split(r"[/\\:]", unquote(urlsplit(data["url"]).path))[-1].strip(".")
    if not (is_plain(from_url) or is_open_address(data["url"])):  # The name may be the token.
        from_url = name + "".join(filter(is_plain, Path(from_url).suffixes[-2:]))
    return DataSet(
        name=name,
        url=data["url"],
        sha256=data["sha256"].lower(),
        file=data.get("file") or from_url or name,
        practice=data.get("practice", ""),
        credit=data.get("credit", ""),
        line=toml.line("data", name),
    )


def _settings(table: dict[str, Any], prefix: str = "") -> tuple[tuple[str, object], ...]:
    """`metrics.seed = 1` means the same with and without quotes."""
    settings: list[tuple[str, object]] = []
    for name, value in table.items():
        if isinstance(value, dict) and not prefix:
            settings += _settings(value, f"{name}.")
        else:
            settings.append((prefix + name, _with_floats(value)))
    return tuple(settings)


def _with_floats(value: object) -> object:
    if isinstance(value, list):
        return [_with_floats(item) for item in value]
    if isinstance(value, dict):
        return {key: _with_floats(item) for key, item in value.items()}
    return float(value) if isinstance(value, Decimal) else value
