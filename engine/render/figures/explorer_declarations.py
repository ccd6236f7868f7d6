"""`NAME.toml` beside an explorer's script: what the script needs of a result."""

from collections.abc import Collection
from typing import Any, NamedTuple, NoReturn

from engine.course.files import Toml
from engine.faults import CourseError, suggest

MOST_STEPS = 10_000
NUMBER_LISTS = ("numbers", "rising", "shares")
_LISTS = (*NUMBER_LISTS, "list", "records")
_SHAPES = ("any", "text", "number", *_LISTS)
OWN_OPTIONS = ("caption", "chart", "id")
"""Every explorer has these, and its script gets none of them."""

Key = tuple[str, ...]


class Field(NamedTuple):
    shape: str
    optional: bool
    length: str | None
    """The field of the result that this list is as long as…"""
    plus: int
    """…but for this many more."""
    fields: dict[str, "Field"]
    """Of each record."""


class Reduction(NamedTuple):
    along: str
    columns: tuple[str, ...]
    """The fields that are as long as `along`."""
    steps: int
    keep: str | None


class Declaration(NamedTuple):
    """What is None is not declared, and goes to the script as it is."""

    fields: dict[str, Field] | None = None
    options: dict[str, Field] | None = None
    thin: Reduction | None = None
    resample: Reduction | None = None


def declaration_of(toml: Toml) -> Declaration:
    """Raises CourseError."""
    table = _table(toml, (), toml.table, Declaration._fields)
    if not table:
        return Declaration()
    written = _table(toml, ("fields",), table.get("fields", {}))
    lists = [name for name, field in written.items() if _is_required_list(field)]
    fields = _fields(toml, ("fields",), written, lists)
    options = _fields(toml, ("options",), table.get("options", {}), lists)
    for name in options:
        if name in (*fields, *OWN_OPTIONS, "kind", "result"):
            _refuse(toml, ("options", name), f'the name "{name}" is taken. Choose another.')
    if "thin" in table and "resample" in table:
        _refuse(toml, ("resample",), "an explorer can't both thin and resample. Remove one.")
    thin, resample = (
        _reduction(toml, name, fields, options) if name in table else None
        for name in ("thin", "resample")
    )
    return Declaration(fields if "fields" in table else None, options, thin, resample)


def _is_required_list(field: Any) -> bool:
    if isinstance(field, dict):
        return field.get("shape") in _LISTS and not field.get("optional")
    return field in _LISTS


def _fields(toml: Toml, key: Key, table: Any, lists: list[str]) -> dict[str, Field]:
    return {
        name: _field(toml, (*key, name), written, lists)
        for name, written in _table(toml, key, table).items()
    }


def _field(toml: Toml, key: Key, written: Any, lists: list[str]) -> Field:
    written = written if isinstance(written, dict) else {"shape": written}
    shape = _choice(toml, (*key, "shape"), written.get("shape", "any"), _SHAPES)
    known = ["shape", "optional"]
    known += ["length", "plus"] if shape in _LISTS else []
    known += ["fields"] if shape == "records" else []
    _table(toml, key, written, known)
    optional, length = written.get("optional", False), written.get("length")
    if not isinstance(optional, bool):
        _refuse(toml, key, "optional has the wrong type. Write true or false.")
    if shape == "records" and not written.get("fields"):
        _refuse(toml, key, 'records need their fields. Add fields = { name = "any" }.')
    return Field(
        shape,
        optional,
        None if length is None else _choice(toml, (*key, "length"), length, lists),
        _count(toml, (*key, "plus"), written.get("plus", 0), least=0),
        _fields(toml, (*key, "fields"), written.get("fields", {}), lists),
    )


def _reduction(
    toml: Toml, name: str, fields: dict[str, Field], options: dict[str, Field]
) -> Reduction:
    thins = name == "thin"
    known = ("along", "steps", "keep") if thins else ("along", "steps")
    table = _table(toml, (name,), toml.table[name], known)
    shapes = ("rising", "shares") if thins else ("shares",)
    axes = [n for n, field in fields.items() if field.shape in shapes and not field.optional]
    along = _choice(toml, (name, "along"), table.get("along", ""), axes)
    columns = tuple(n for n, field in fields.items() if field.length == along and n != along)
    for column in columns:
        if fields[column].plus or not (thins or fields[column].shape in NUMBER_LISTS):
            advice = f'Make it "numbers", exactly as long as {along}.'
            _refuse(toml, ("fields", column), f"[{name}] can't shorten {column}. {advice}")
    numbers = [n for n, option in options.items() if option.shape == "number"]
    keep = _choice(toml, (name, "keep"), table["keep"], numbers) if "keep" in table else None
    return Reduction(along, columns, _count(toml, (name, "steps"), table.get("steps"), 1), keep)


def _table(toml: Toml, key: Key, table: Any, known: Collection[str] = ()) -> dict[str, Any]:
    if not isinstance(table, dict):
        _refuse(toml, key, f"{key[-1]} must be a table. Start it with a line [{'.'.join(key)}].")
    for name in table:
        if known and name not in known:
            advice = suggest(name, known, "The keys here are")
            _refuse(toml, (*key, name), f'unknown key "{name}". {advice}')
    return table


def _choice(toml: Toml, key: Key, value: Any, choices: Collection[str]) -> str:
    if value not in choices:
        _refuse(toml, key, f'{key[-1]} cannot be "{value}". {suggest(value, choices)}')
    return str(value)


def _count(toml: Toml, key: Key, value: Any, least: int) -> int:
    if type(value) is not int or not least <= value <= MOST_STEPS:
        _refuse(toml, key, f"{key[-1]} needs a whole number. Give {least} to {MOST_STEPS:,}.")
    return value


def _refuse(toml: Toml, key: Key, message: str) -> NoReturn:
    raise CourseError(toml.fault(key, message))
