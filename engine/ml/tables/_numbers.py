"""Numbers as people write them: 1.234,5 and (3.50) and $12 and 40%."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_CURRENCY = "[$€£¥₹]"
_DRESSED = (
    rf"^(?P<open>[-+(]?)(?P<before>{_CURRENCY}?) ?(?P<sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d+)?)"
    rf"(?P<after> ?%| ?{_CURRENCY}| [\pL°][\pL/²³]{{0,7}}|)(?P<close>[-)]?)$"
)


@dataclass(frozen=True)
class Readings:
    """Each text's value under either decimal mark, NaN where it has none, and a shared unit."""

    by_mark: dict[str, NDArray[np.float64]]
    unit: str = ""

    @property
    def readable(self) -> NDArray[np.bool_]:
        """Which texts are a number under at least one mark."""
        return np.asarray(~np.isnan(self.by_mark["."]) | ~np.isnan(self.by_mark[","]))


def read_numbers(texts: pa.Array) -> Readings:
    """Read trimmed texts both ways. Only the most common unit counts as part of a number."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.replace_substring(pc.utf8_normalize(texts, "NFKC"), "−", "-")
        texts = pc.replace_substring(texts, "’", "'")
    if pc.all(pc.match_substring_regex(texts, r"^-?[\d.,]+$")).as_py():
        return Readings({mark: _under(texts, mark) for mark in ".,"})
    parts = pc.extract_regex(texts, _DRESSED)
    part = {f.name: pc.fill_null(pc.struct_field(parts, f.name), "") for f in parts.type}

    def has(name: str, text: str) -> NDArray[np.bool_]:
        return np.asarray(pc.equal(part[name], text))

    part["unit"] = pc.utf8_trim(pc.binary_join_element_wise(part["before"], part["after"], ""), " ")
    counts = pc.value_counts(part["unit"].filter(pc.is_valid(parts))).to_pylist()
    unit = max(counts, key=lambda count: count["counts"])["values"] if counts else ""
    # A bare 0.4 among percentages could be either 0.4% or 40%.
    same_unit = has("unit", unit) | (has("unit", "") & (unit != "%"))
    minuses = np.sum([has("open", "-"), has("open", "("), has("sign", "-"), has("close", "-")], 0)
    valid = same_unit & (has("open", "(") == has("close", ")")) & (minuses < 2)
    divisor = np.where(valid, np.where(minuses, -1.0, 1.0), np.nan) * (100 if unit == "%" else 1)
    return Readings({mark: _under(part["digits"], mark) / divisor for mark in ".,"}, unit)


def _under(digits: pa.Array, mark: str) -> NDArray[np.float64]:
    other = "," if mark == "." else "."
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
    pattern = rf"^-?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?$"
    plain = pc.if_else(pc.match_substring_regex(digits, pattern), digits, None)
    for old, new in [(other, ""), ("'", ""), (" ", ""), (",", ".")]:
        plain = pc.replace_substring(plain, old, new)
    return np.asarray(plain.cast(pa.float64()).to_numpy(zero_copy_only=False))


def are_codes(texts: pa.Array | pa.ChunkedArray) -> bool:
    """Say whether these are digits that a number would damage: 00123, or a 16-digit key."""
    whole = pc.ascii_is_decimal(texts)
    length = pc.binary_length(texts)
    padded = pc.and_(pc.starts_with(texts, "0"), pc.greater(length, 2))
    return bool(pc.all(whole).as_py() and pc.any(pc.or_(padded, pc.greater(length, 15))).as_py())
