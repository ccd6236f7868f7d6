"""Dates as people write them: 2024-01-31, 31/01/2024, 1/31/24 9:30 PM, 31 Jan 2024."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Dates = NDArray[np.datetime64]

_TIME = r"((?:[T ]|, )\d\d?:\d\d.*)?$"
_YEAR_FIRST = r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)" + _TIME
_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})" + _TIME
_SHORT_YEAR = r"^(?:(\d\d?)/(\d\d?)/|(\d\d)[-.](\d\d)[-.])(\d\d)" + _TIME
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_NAMED = rf"(?i)^(?:\d\d?[- ]{_MONTH}[- ](?:\d\d)?\d\d|{_MONTH} \d\d?,? \d{{4}})" + _TIME
_LAST_DAY_NUMBER = 109_574  # the end of 2199


def look_like_dates(texts: pa.Array) -> NDArray[np.bool_]:
    """Say which texts have the shape of a date."""
    shapes = "|".join(f"(?:{shape})" for shape in [_YEAR_FIRST, _YEAR_LAST, _SHORT_YEAR, _NAMED])
    return np.asarray(pc.match_substring_regex(texts, shapes))


def read_dates(texts: pa.Array) -> dict[str, Dates]:
    """Read texts day first and month first, with NaT where one is no date. Zones become UTC."""
    texts = pc.if_else(look_like_dates(texts), texts, None)
    texts = pc.replace_substring_regex(texts, _YEAR_FIRST, r"\1-\2-\3\4")
    if not pc.any(pc.match_substring_regex(texts, r"^\d\d?[-/.]\d")).as_py():
        return dict.fromkeys(["day-first", "month-first"], _parse(texts))
    texts = pc.replace_substring_regex(texts, _SHORT_YEAR, r"\1\3/\2\4/yy\5\6")
    texts = pc.replace_substring_regex(texts, r"yy(69|[7-9]\d)", r"19\1")  # as strptime does
    texts = pc.replace_substring(texts, "yy", "20")
    return {
        order: _parse(pc.replace_substring_regex(texts, _YEAR_LAST, rewritten))
        for order, rewritten in [("day-first", r"\3-\2-\1\4"), ("month-first", r"\3-\1-\2\4")]
    }


def _parse(texts: pa.Array) -> Dates:
    written = texts.to_pandas()
    dates = _convert(written, "ISO8601")
    # The lenient parser would swap a day and an impossible month, so it never sees one.
    swapped = pc.fill_null(pc.match_substring_regex(texts, r"^\d{4}-(1[3-9]|[2-9]\d)"), True)
    retry = np.isnat(dates) & ~np.asarray(swapped)
    dates[retry] = _convert(written[retry], "mixed")
    return dates


def _convert(written: pd.Series, form: str) -> Dates:
    dates = pd.to_datetime(written, format=form, errors="coerce", utc=True)
    return np.array(dates.dt.tz_localize(None), dtype="datetime64[us]")


def from_day_numbers(days: NDArray[np.float64]) -> Dates:
    """Read 1 January 2024 from 20240101, or from a spreadsheet's day number 45292; else NaT."""
    if (days > _LAST_DAY_NUMBER).any():
        return _convert(pd.Series(days).map("{:.0f}".format), "%Y%m%d")
    seconds = np.where((days > 60) & (days <= _LAST_DAY_NUMBER), np.round(days * 86_400), np.nan)
    return np.asarray(np.datetime64("1899-12-30", "us") + seconds.astype("timedelta64[s]"))
