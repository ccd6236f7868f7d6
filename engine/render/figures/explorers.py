"""What each explorer needs of a result: checked, and no more than it shows."""

import bisect
import json
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from engine.faults import suggest
from engine.render.values.traced import untraced

MOST_THRESHOLDS = 500
SHARES = 200
"""The steps of the campaign's slider, from no rows to all."""

Data = dict[str, Any]


def explorer_input(kind: str, result: Any, options: Mapping[str, Any]) -> str:
    """JSON for the explorer's script. Raises ValueError with the next step."""
    if kind not in _KINDS:
        raise ValueError(f'no explorer named "{kind}". {suggest(kind, _KINDS)}')
    fields, known_options, prepare = _KINDS[kind]
    if not isinstance(result, Mapping) or any(field not in result for field in fields):
        raise ValueError(f"the {kind} explorer needs a result with these: {', '.join(fields)}.")
    data = {field: untraced(result[field]) for field in fields}
    for name, value in options.items():
        if name not in known_options:
            advice = suggest(name, ("caption", "id", *known_options), "Its options are")
            raise ValueError(f'the {kind} explorer has no option "{name}". {advice}')
        data[name] = untraced(value)
        _numbers(name, [data[name]])
    return json.dumps(_finite(prepare(data)), separators=(",", ":"))


def _threshold(data: Data) -> Data:
    columns = ("thresholds", "true_positives", "false_positives")
    _equally_long(data, *columns)
    _numbers("positives and negatives", [data["positives"], data["negatives"]])
    thresholds = _rising(data, "thresholds")
    last = len(thresholds) - 1
    start = bisect.bisect_left(thresholds, data["start"]) if "start" in data else last // 2
    start = min(start, last)
    # Each threshold that is kept keeps its exact counts.
    kept = sorted({start, *(n * last // MOST_THRESHOLDS for n in range(MOST_THRESHOLDS + 1))})
    thinned = {name: [data[name][n] for n in kept] for name in columns}
    return data | thinned | {"start": kept.index(start)}


def _campaign(data: Data) -> Data:
    _equally_long(data, "contacted", "gain")
    _numbers("rows and positives", [data["rows"], data["positives"]])
    contacted, gain = [0, *_rising(data, "contacted")], [0, *data["gain"]]
    if contacted[1] < 0 or not math.isclose(contacted[-1], 1):
        raise ValueError("contacted does not run from 0 to 1. Give shares, ending with all rows.")

    def gain_at(share: float) -> float:
        after = bisect.bisect_right(contacted, share)
        if after == len(contacted):
            return float(gain[-1])
        part = (share - contacted[after - 1]) / (contacted[after] - contacted[after - 1])
        return float(gain[after - 1] + part * (gain[after] - gain[after - 1]))

    del data["contacted"]
    return data | {"gain": [gain_at(step / SHARES) for step in range(SHARES + 1)]}


def _leakage(data: Data) -> Data:
    rows = _records(data, "rows", ("train", "held_out", "inflation"))
    _numbers("a count of rows", [data[n] for n in ("train_rows", "held_out_rows", "all_rows")])
    if not isinstance(data["steps"], list) or len(rows) != len(data["steps"]) + 1:
        raise ValueError("rows does not fit steps. Give one row with no leak, then one a step.")
    return data | {"rows": rows}


def _drift(data: Data) -> Data:
    periods = _records(data, "periods", ("label", "shares", "index"), ("band", "smoothed"))
    for period in periods:
        _equally_long(data | period, "reference", "shares")
    if not isinstance(data["bins"], list) or len(data["bins"]) != len(data["reference"]):
        raise ValueError("bins does not fit reference. Give one label for each share.")
    return data | {"periods": periods}


def _records(
    data: Data, name: str, fields: tuple[str, ...], optional: tuple[str, ...] = ()
) -> list[Data]:
    records = data[name] if isinstance(data[name], list) else []
    if not records or not all(isinstance(r, dict) and r.keys() >= set(fields) for r in records):
        raise ValueError(f"{name} does not fit. Give a list of records with {', '.join(fields)}.")
    return [{key: r[key] for key in (*fields, *optional) if key in r} for r in records]


def _equally_long(data: Data, *names: str) -> None:
    for name in names:
        _numbers(name, data[name])
    if len({len(data[name]) for name in names}) > 1:
        raise ValueError(f"{' and '.join(names)} differ in length. Make them equally long.")


def _numbers(name: str, values: Any) -> None:
    listed = isinstance(values, list) and values
    if not listed or not all(type(n) in (int, float) and math.isfinite(n) for n in values):
        raise ValueError(f"this explorer can't use {name}. Give finite numbers, unformatted.")


def _rising(data: Data, name: str) -> list[float]:
    values: list[float] = data[name]
    if values != sorted(values):
        raise ValueError(f"{name} is not in rising order. Sort it, and its other columns with it.")
    return values


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


class _Kind(NamedTuple):
    fields: tuple[str, ...]
    options: tuple[str, ...]
    prepare: Callable[[Data], Data]


_KINDS = {
    "threshold": _Kind(
        ("thresholds", "true_positives", "false_positives", "positives", "negatives"),
        ("start",),
        _threshold,
    ),
    "campaign": _Kind(("contacted", "gain", "rows", "positives"), ("cost", "value"), _campaign),
    "leakage": _Kind(("steps", "rows", "train_rows", "held_out_rows", "all_rows"), (), _leakage),
    "drift": _Kind(("bins", "reference", "periods"), (), _drift),
}
