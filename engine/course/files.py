"""Read the text and TOML files that authors write."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from engine.faults import CourseError, Fault
from engine.store.disk import Disk

LARGEST_TEXT = 2 << 20

_MOST_KEY_PARTS = 32
_KEY_PART = r"""(?:[\w-]++|"(?>(?:[^"\\]|\\.)*)"|'[^']*+')"""
_KEY = rf"{_KEY_PART}(?>(?:\s*+\.\s*+{_KEY_PART})*)"
_KEY_LINE = rf"\s*+(?:\[\[?\s*+({_KEY})|({_KEY}))"


def read_text(disk: Disk, path: Path) -> str:
    if path.stat().st_size > LARGEST_TEXT:
        message = f"the file is over the limit of {LARGEST_TEXT >> 20} MB. Split it."
        raise CourseError(Fault(path, 1, message))
    content = disk.read(path)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise CourseError(Fault(path, line, "this is not UTF-8 text. Save it as UTF-8.")) from None
    refuse_nul_bytes(text, path)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def refuse_nul_bytes(text: str, path: Path) -> None:
    if "\0" in text:
        raise CourseError(Fault(path, 1, "this holds NUL bytes, as UTF-16 does. Save it as UTF-8."))


class Toml(NamedTuple):
    path: Path
    table: dict[str, Any]
    lines: dict[tuple[str, ...], int]

    def line(self, *key: str) -> int:
        """The line of a key or, inside an inline table, of the nearest key above it."""
        prefixes = (key[:length] for length in range(len(key), 0, -1))
        return next((self.lines[prefix] for prefix in prefixes if prefix in self.lines), 1)

    def fault(self, key: tuple[str, ...], message: str) -> Fault:
        return Fault(self.path, self.line(*key), message)


def read_toml(disk: Disk, path: Path) -> Toml:
    import tomllib
    from decimal import Decimal

    text = read_text(disk, path)
    lines = _key_lines(text, path)
    try:
        table = tomllib.loads(text, parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        place = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)", str(error))
        line = int(place[1]) if place and place[1] else text.rstrip().count("\n") + 1
        reason = str(error)[: place.start() if place else 80]
        message = (
            f"this is not valid TOML ({reason}). Write `key = value` once per key, with decimal "
            "points in numbers and straight quotes around text and around keys that hold brackets."
        )
        raise CourseError(Fault(path, line, message)) from None
    return Toml(path, table, lines)


def _key_lines(text: str, path: Path) -> dict[tuple[str, ...], int]:
    """tomllib keeps no positions, and a fault needs one."""
    lines: dict[tuple[str, ...], int] = {}
    section: tuple[str, ...] = ()
    for number, line in enumerate(text.split("\n"), 1):
        if not (found := re.match(_KEY_LINE, line)):
            continue
        key = tuple(
            part[1:-1].replace('\\"', '"') if part[0] in "\"'" else part
            for part in re.findall(_KEY_PART, found[1] or found[2])
        )
        if len(key) > _MOST_KEY_PARTS:  # tomllib would take quadratic time over it.
            message = f"this key has over {_MOST_KEY_PARTS} parts. Shorten it."
            raise CourseError(Fault(path, number, message))
        if found[1]:
            section = key
        else:
            key = section + key
        lines.setdefault(key[:1], number)
        lines.setdefault(key, number)
    return lines
