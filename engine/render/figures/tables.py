"""Arrange a result as rows and columns of formatted cells."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from engine.faults import suggest
from engine.render.values import formats, paths
from engine.render.values.traced import SHOWN, Record, Rows, Shown, show, traced

MOST_CELLS = 100_000


class Column(NamedTuple):
    label: str
    numeric: bool


class Table(NamedTuple):
    columns: list[Column]
    rows: list[list[list[Shown]]]
    """A cell holds one value, or the items of a list."""


def arrange(data: Any, columns: Any, styles: Any) -> Table:
    """Raises ValueError with the next step."""
    rows = _records(data)
    fields = list(dict.fromkeys(key for row in rows for key in row))
    if columns is None:
        nested = {key for row in rows for key, (cell, _) in row.items() if _is_nested(cell)}
        columns = [field for field in fields if field not in nested]
    if isinstance(columns, str) or not isinstance(columns, Mapping | Sequence):
        raise ValueError('columns is a list of fields, or {"field": "Heading"}. Write it so.')
    labels = columns if isinstance(columns, Mapping) else {key: _label(key) for key in columns}
    if len(rows) * len(labels) > MOST_CELLS:
        raise ValueError(f"this table has over {MOST_CELLS:,} cells. Show a part, as in rows[:50].")
    for key in [*labels, *(styles if isinstance(styles, Mapping) else ())]:
        if rows and key not in fields and str(key).partition(".")[0] not in fields:
            raise ValueError(f'the table has no column "{key}". {suggest(key, fields, "It has")}')
    cells = [[_cell(row, key) for key in labels] for row in rows]
    numeric = [
        all(_is_number(row[n][0]) or row[n][0] is None for row in cells) for n in range(len(labels))
    ]
    column_styles = [_style(styles, key) for key in labels]
    whole_too = isinstance(styles, Mapping)
    return Table(
        [Column(*column) for column in zip(map(str, labels.values()), numeric, strict=True)],
        [
            [
                _shown(*cell, style, whole_too)
                for cell, style in zip(row, column_styles, strict=True)
            ]
            for row in cells
        ],
    )


def _records(data: Any) -> list[dict[Any, tuple[Any, str]]]:
    """Each row's cells with their paths, which None and booleans can't carry themselves."""

    def cells(row: Any) -> dict[Any, tuple[Any, str]]:
        if isinstance(row, Shown) or not isinstance(row, Mapping | Rows | list | tuple):
            return {"value": (row, "")}
        items = row.items() if isinstance(row, Mapping) else enumerate(row)
        return {key: (cell, _path(row, key)) for key, cell in items}

    if isinstance(data, Mapping):
        values = list(data.values())
        if values and all(isinstance(value, Rows | list) for value in values):
            if len({len(value) for value in values}) > 1:
                raise ValueError("this table's columns differ in length. Make them equally long.")
            return [
                {key: (column[n], _path(column, n)) for key, column in data.items()}
                for n in range(len(values[0]))
            ]
        if values and all(isinstance(value, Mapping) for value in values):
            return [{"name": (key, "")} | cells(value) for key, value in data.items()]
        return [
            {
                "name": (_label(key) if isinstance(key, str) else key, ""),
                "value": (value, _path(data, key)),
            }
            for key, value in data.items()
            if not _is_nested(value)
        ]
    if isinstance(data, str | Shown) or not hasattr(data, "__iter__"):
        raise ValueError(
            "table takes a list of records, a DataFrame or a dict. Name one, unquoted."
        )
    return [cells(row) for row in data]


def _path(container: Any, key: Any) -> str:
    return paths.join(container.path, key) if isinstance(container, Record | Rows) else ""


def _cell(row: dict[Any, tuple[Any, str]], key: Any) -> tuple[Any, str]:
    if key in row or not isinstance(key, str):
        return row.get(key, (None, ""))
    first, *steps = key.split(".")
    value, path = row.get(first, (None, ""))
    for step in steps:
        if value is not None:
            try:
                plain, path = paths.step(getattr(value, "plain", value), path, step)
            except paths.NoSuchField as error:
                raise ValueError(str(error)) from None
            value = traced(plain, path)
    return value, path


def _style(styles: Any, key: Any) -> tuple[str, int | None] | None:
    text = styles.get(key) if isinstance(styles, Mapping) else styles
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\w+)\s*(?:\(\s*(-?\d{1,2})?\s*\))?\s*", str(text))
    if not found or found[1] not in formats.FILTERS:
        advice = suggest(str(text).partition("(")[0], formats.FILTERS)
        raise ValueError(f'"{text}" is no format, as "number(2)" is. {advice}')
    return found[1], None if found[2] is None else int(found[2])


def _shown(
    value: Any, path: str, style: tuple[str, int | None] | None, whole_too: bool
) -> list[Shown]:
    if isinstance(value, Shown):
        return [value]
    if isinstance(value, str) and SHOWN.fullmatch(value):
        return [Shown(*SHOWN.findall(value)[0])]
    if isinstance(value, Rows | list | tuple):
        return [shown for item in value for shown in _shown(item, path, style, whole_too)]
    if isinstance(value, Mapping):
        raise ValueError(f'{path} is a record. Pick a column from it, as "field.inner".')
    if not isinstance(value, str | int | float | None):
        raise ValueError(
            getattr(value, "problem", f"{path or 'a cell'} is no value. Name a result.")
        )
    if style and (whole_too or isinstance(value, float)):
        return [show(value, *style, path=path)]
    return [show(value, path=path)]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Shown) and not isinstance(value, bool)


def _is_nested(value: Any) -> bool:
    if isinstance(value, Rows | list):
        return len(value) > 12 or any(isinstance(item, Mapping | Rows | list) for item in value)
    return isinstance(value, Mapping)


def _label(key: Any) -> str:
    """A field's name reads as words. Any other heading is data, and stays as it is."""
    is_field = isinstance(key, str) and key.isidentifier() and key.islower()
    return key.replace("_", " ") if is_field else str(key)
