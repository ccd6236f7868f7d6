"""Walk into a plain result, the same way for a page and for `expected.toml`."""

from collections.abc import Iterable, Iterator
from typing import Any

from engine.faults import suggest
from engine.run.plain import Frame, Unquotable


class NoSuchField(LookupError):
    """Its text names the path and gives the next step."""


def join(path: str, key: object) -> str:
    if not isinstance(key, str):
        return f"{path}[{key}]"
    return f"{path}.{key}" if key.isidentifier() else f'{path}["{key}"]'


def step(value: Any, path: str, key: Any) -> tuple[Any, str]:
    """The field, item, column or labelled row that `key` names, and its path."""
    if isinstance(value, Unquotable):
        raise NoSuchField(value.reason)
    if isinstance(value, Frame):
        if key in value.columns and not isinstance(key, int):
            cells = [row[key] for row in value.rows]
            labelled = value.labelled and key != value.columns[0]
            return dict(zip(_labels(value), cells, strict=True)) if labelled else cells, join(
                path, key
            )
        if key == "iloc":
            return value.rows, path
        if value.labelled and (key == "loc" or (isinstance(key, str) and key in _labels(value))):
            by_label = dict(zip(_labels(value), value.rows, strict=True))
            return by_label if key == "loc" else by_label[key], join(path, key)
        if isinstance(key, str) and not key.isdigit():
            advice = suggest(key, value.columns, "Its columns are")
            raise NoSuchField(f'{path} has no column "{key}". {advice}')
        value = value.rows
    if isinstance(value, dict):
        if key not in value:
            # A dotted TOML key spells a number as text, and a page may do the reverse.
            key = next((known for known in value if str(known) == str(key)), key)
        if key in value:
            return value[key], join(path, key)
        raise NoSuchField(f'{path} has no field "{key}". {suggest(key, value, "It has")}')
    if isinstance(value, list):
        position = int(key) if isinstance(key, str) and key.isdecimal() else key
        if isinstance(position, int) and -len(value) <= position < len(value):
            return value[position], join(path, position % len(value))
        raise NoSuchField(
            f"{path} is a list of {len(value)} items and has no {key!r}. "
            f"Pick an item by its position, from {path}[0]."
        )
    raise NoSuchField(f'{path} is a single value and has no field "{key}". Drop that part.')


def value_at(plain: Any, steps: Iterable[Any]) -> Any:
    """The part of a plain result that these keys lead to, or None."""
    try:
        for key in steps:
            plain, _ = step(plain, "", key)
    except NoSuchField:
        return None
    return plain


def numbers(value: Any, path: str, longest_list: int) -> Iterator[tuple[str, float]]:
    """Every number in a result with its path, but for those in longer lists."""
    if isinstance(value, Frame):
        value = value.rows
    if type(value) is int or isinstance(value, float):
        yield path, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from numbers(item, join(path, key), longest_list)
    elif isinstance(value, list) and len(value) <= longest_list:
        for position, item in enumerate(value):
            yield from numbers(item, join(path, position), longest_list)


def _labels(frame: Frame) -> list[Any]:
    return [row[frame.columns[0]] for row in frame.rows]
