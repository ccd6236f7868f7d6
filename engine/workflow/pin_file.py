"""Edit `expected.toml`, changing no byte but those of the values."""

import codecs
import os
import re
import shutil
from decimal import Decimal
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array, Float, Integer, Item

from engine.check.expected import matches
from engine.course.pins import Pin
from engine.render.values import formats


class PinFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        content = path.read_bytes() if path.exists() else b""
        self._encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
        text = content.decode(self._encoding)
        # tomlkit ends new lines with \n. A file that mixes endings is left to it as it is.
        endings = set(re.findall("\r\n|\r|\n", text))
        self._newline = endings.pop() if len(endings) == 1 else "\n"
        self._document = tomlkit.parse(re.sub("\r(?!\n)", "\n", text.replace(self._newline, "\n")))

    def update(self, pin: Pin, value: Any) -> tuple[str, str]:
        """Returns the old and the new value as written. Raises ValueError if TOML can't say it."""
        table: Any = self._document
        *above, key = pin.toml_key
        for name in above:
            table = table[name]
        if isinstance(table[key], dict):
            table, key = table[key], "value"
        old = _one_line(table[key])
        table[key] = _like(table[key], value, pin.within)
        return old, _one_line(table[key])

    def add(self, key: str, value: float, decimals: int) -> str:
        """Pin a number for the first time, and return it as written."""
        item = _number(value, decimals, None)
        self._document.add(key, item)
        return item.as_string()

    def save(self) -> None:
        text = self._document.as_string().replace("\n", self._newline)
        target = self.path.resolve()
        draft = target.with_name(f".{target.name}.new")
        try:
            draft.write_bytes(text.encode(self._encoding))
            if target.exists():
                shutil.copymode(target, draft)
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def decimals_of(number: str) -> int:
    return -int(Decimal(number).as_tuple().exponent)


def _like(old: Any, value: Any, within: Decimal | None) -> Any:
    """The new value, written in the manner of the old."""
    if isinstance(value, list):
        if not (isinstance(old, Array) and len(old) == len(value)):
            model = old[0] if isinstance(old, Array) and old else None
            return tomlkit.item([_like(model, item, within) for item in value])
        for position, item in enumerate(value):  # In place, for the comments between the items.
            old[position] = _like(old[position], item, within)
        return old
    if isinstance(value, bool | str):
        return tomlkit.item(value)
    if not (isinstance(value, int | float) and formats.exact(value).is_finite()):
        raise ValueError(f"{value!r:.60} is no number, text, true or false")
    written = old.as_string().lower() if isinstance(old, Integer | Float) else ""
    if isinstance(old, Float) and "e" in written:
        places = decimals_of(written.partition("e")[0])
        exact = formats.exact(value)
        text = f"{formats.rounded(exact, places - exact.adjusted()):.{places}e}"
        if matches(value, Decimal(text), within):
            return tomlkit.value(text)
    if isinstance(old, Float):
        return _number(value, max(1, decimals_of(written)), within)
    if isinstance(value, float) and not (value.is_integer() or (written and within is not None)):
        return _number(value, max(1, decimals_of(formats.plain(value))), within)
    return _number(value, 0, within, grouped="_" in written)


def _number(value: float, decimals: int, within: Decimal | None, *, grouped: bool = False) -> Item:
    """With more decimals only where these would not pass, as under a narrow tolerance."""
    rounded = formats.rounded(formats.exact(value), decimals)
    if not matches(value, rounded if decimals else int(rounded), within):
        return _number(value, decimals + 1, within)
    return tomlkit.value(f"{rounded:,f}".replace(",", "_" if grouped else ""))


def _one_line(item: Any) -> str:
    if isinstance(item, Array):
        return f"[{', '.join(map(_one_line, item))}]"
    return str(tomlkit.item(item).as_string())
