"""What an explorer's script gets of a result: checked, and no more than it declares."""

import bisect
import json
import math
from collections.abc import Mapping
from typing import Any

from jinja2 import Undefined

from engine.faults import suggest
from engine.render.figures.explorer_declarations import (
    NUMBER_LISTS,
    OWN_OPTIONS,
    Declaration,
    Field,
    Reduction,
    declaration_of,
)
from engine.render.templates import EXPLORERS, Templates
from engine.render.values.traced import Rows, Shown, untraced

LARGEST_INPUT = 500_000
"""Bytes of JSON."""

Data = dict[str, Any]


def explorer_input(templates: Templates, kind: str, result: Any, options: Mapping[str, Any]) -> str:
    """JSON for the explorer's script.

    Raises ValueError with the next step, and CourseError for a declaration that is wrong.
    """
    declared = _declaration(templates, kind)
    if declared.fields is None:
        data = _plain("its result", result if isinstance(result, Mapping) else {"result": result})
    elif _has(result, declared.fields):
        data = {name: _plain(name, result[name]) for name in declared.fields if name in result}
    else:
        raise ValueError(
            f"the {kind} explorer needs a result with these: {_required(declared.fields)}."
        )
    for name, value in options.items():
        if declared.options is not None and name not in declared.options:
            advice = suggest(name, (*OWN_OPTIONS, *declared.options), "Its options are")
            raise ValueError(f'the {kind} explorer has no option "{name}". {advice}')
        if name in data:
            raise ValueError(f'"{name}" is both an option and a field of the result. Rename one.')
        data[name] = _plain(name, value)
    data = _checked(data, (declared.fields or {}) | (declared.options or {}), data)
    if declared.thin:
        data = _thinned(data, declared.thin)
    if declared.resample:
        data = _resampled(data, declared.resample)
    text = json.dumps(data, separators=(",", ":"))
    if len(text) > LARGEST_INPUT:
        raise ValueError(
            f"the {kind} explorer would put {len(text) // 1000:,} kB on the page, and the limit "
            f"is {LARGEST_INPUT // 1000} kB. Give it a smaller result, or declare what it needs "
            f"in templates/{EXPLORERS}{kind}.toml."
        )
    return text


def _declaration(templates: Templates, kind: str) -> Declaration:
    files = [name.removeprefix(EXPLORERS) for name in templates.paths if name.startswith(EXPLORERS)]
    kinds = [name.removesuffix(".js") for name in files if name.endswith(".js") and "/" not in name]
    if kind not in kinds:
        raise ValueError(f'no explorer named "{kind}". {suggest(kind, kinds)}')
    if f"{kind}.toml" not in files:
        return Declaration()
    return declaration_of(templates.toml(f"{EXPLORERS}{kind}.toml"))


def _plain(name: str, value: Any) -> Any:
    """As JSON takes it, which has no NaN."""
    if isinstance(value, Undefined):
        raise ValueError(value._undefined_message)
    if isinstance(value, Shown):
        return value.text
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return untraced(value)
    if isinstance(value, Mapping):
        return {_key(key): _plain(name, item) for key, item in value.items()}
    if isinstance(value, Rows) or type(value) in (list, tuple, range):
        return [_plain(name, item) for item in value]
    raise ValueError(f"this explorer can't use {name}. Give numbers, text, lists or records.")


def _key(key: Any) -> Any:
    return untraced(key) if isinstance(key, str | int | float) else str(key)


def _has(record: Any, fields: dict[str, Field]) -> bool:
    needed = (name for name, field in fields.items() if not field.optional)
    return isinstance(record, Mapping) and all(name in record for name in needed)


def _required(fields: dict[str, Field]) -> str:
    return ", ".join(name for name, field in fields.items() if not field.optional)


def _checked(record: Data, fields: dict[str, Field], result: Data) -> Data:
    present = {name: field for name, field in fields.items() if name in record}
    checked = {name: _shaped(name, record[name], field, result) for name, field in present.items()}
    for name, field in present.items():
        other = result[field.length] if field.length else None
        # If the other is no list, its own check says so.
        if isinstance(other, list) and len(record[name]) != len(other) + field.plus:
            advice = (
                f"Make {name} longer by {field.plus}" if field.plus else "Make them equally long"
            )
            problem = "do not fit" if field.plus else "differ in length"
            raise ValueError(f"{field.length} and {name} {problem}. {advice}.")
    return record | checked


def _shaped(name: str, value: Any, field: Field, result: Data) -> Any:
    items = value if isinstance(value, list) else []
    if field.shape == "records":
        if not items or not all(_has(item, field.fields) for item in items):
            raise ValueError(
                f"{name} does not fit. Give a list of records with {_required(field.fields)}."
            )
        records = ({key: item[key] for key in field.fields if key in item} for item in items)
        return [_checked(record, field.fields, result) for record in records]
    if field.shape in ("number", *NUMBER_LISTS):
        numbers = [value] if field.shape == "number" else items
        if not numbers or not all(type(number) in (int, float) for number in numbers):
            raise ValueError(f"this explorer can't use {name}. Give finite numbers, unformatted.")
    if field.shape in ("rising", "shares") and items != sorted(items):
        raise ValueError(f"{name} is not in rising order. Sort it, and its other columns with it.")
    if field.shape == "shares" and (items[0] < 0 or not math.isclose(items[-1], 1)):
        raise ValueError(f"{name} does not run from 0 to 1. Give shares, ending with all rows.")
    if not isinstance(value, {"list": list, "text": str}.get(field.shape, object)):
        wanted = "a list" if field.shape == "list" else "text"
        raise ValueError(f"this explorer can't use {name}. Give {wanted}.")
    return value


def _thinned(data: Data, thin: Reduction) -> Data:
    """Evenly spread rows, each with its exact values. `keep` becomes its row's position."""
    axis = data[thin.along]
    last = len(axis) - 1
    rows = {step * last // thin.steps for step in range(thin.steps + 1)}
    if thin.keep:
        wanted = bisect.bisect_left(axis, data[thin.keep]) if thin.keep in data else last // 2
        row = min(wanted, last)
        rows.add(row)
        data = data | {thin.keep: sorted(rows).index(row)}
    columns = [name for name in (thin.along, *thin.columns) if name in data]
    return data | {name: [data[name][row] for row in sorted(rows)] for name in columns}


def _resampled(data: Data, resample: Reduction) -> Data:
    """Each column at evenly spaced shares, on straight lines from 0 through its points."""
    axis = [0, *data[resample.along]]

    def at_even_shares(column: list[float]) -> list[float]:
        values = []
        for step in range(resample.steps + 1):
            share = step / resample.steps
            after = bisect.bisect_right(axis, share)
            if after == len(axis):
                values.append(float(column[-1]))
            else:
                part = (share - axis[after - 1]) / (axis[after] - axis[after - 1])
                values.append(column[after - 1] + part * (column[after] - column[after - 1]))
        return values

    return {
        name: at_even_shares([0, *value]) if name in resample.columns else value
        for name, value in data.items()
        if name != resample.along
    }
