"""The files that a page offers: each chart as SVG and each table as CSV."""

import csv
import io
import posixpath
import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from markupsafe import Markup

from engine.markup.placeholders import PLACEHOLDER
from engine.render.links import site_address
from engine.render.model import DOWNLOADS
from engine.render.page import Page
from engine.render.values.traced import DASH, Shown

_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]\d{1,3})?", re.ASCII)
_LOOKS_NUMERIC = re.compile(r"[-+−]?(?:[\d,.]+%?|∞)|–|")
_FORMULA_START = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")
_LONGEST_NAME = 50


class Cell(NamedTuple):
    text: str
    value: str | None = None
    """In full, if the cell holds one computed value and nothing else."""


def cell_of(page: Page, typed: str, text: str) -> Cell:
    """For a cell that the author typed, which may hold placeholders."""
    alone = page.found_in(typed) if PLACEHOLDER.fullmatch(typed.strip()) else []
    return value_cell(page, alone[0].shown) if alone and alone[0].shown else Cell(text.strip())


def value_cell(page: Page, shown: Shown) -> Cell:
    exact = shown.finite and not (shown.given or page.anonymous)
    return Cell(shown.text, shown.value if exact else None)


def numeric_columns(rows: list[list[Cell]]) -> set[int]:
    """Columns of figures go to the right, unless the author chose."""
    columns = ([cell.text for cell in column] for column in zip(*rows, strict=False))
    return {
        position
        for position, texts in enumerate(columns)
        if any(texts) and all(map(_LOOKS_NUMERIC.fullmatch, texts))
    }


class Downloads:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._files: dict[str, bytes | list[list[Cell]]] = {}

    def offer(self, name: str, suffix: str, content: bytes | list[list[Cell]]) -> str:
        """Publish a file beside the page, and return its address."""
        folder = posixpath.dirname(self._page.lesson.page)
        stem, number = name[:_LONGEST_NAME], len(self._files)
        while (path := posixpath.join(folder, DOWNLOADS, f"{stem}.{suffix}")) in self._files:
            number += 1
            stem = f"{name[:_LONGEST_NAME]}-{number}"
        self._files[path] = content
        return site_address(path)

    def framed(self, table: str, rows: list[list[Cell]], name: str = "") -> str:
        """In a frame that scrolls, and offers the cells as a file."""
        download = self.offer(name or "data", "csv", rows)
        return self._page.part("table_frame", table=Markup(table), download=download)

    def files(self, finish: Callable[[str], str]) -> dict[str, bytes]:
        """By their path in the site. `finish` completes a cell's text."""
        return {
            path: content if isinstance(content, bytes) else _csv(content, finish)
            for path, content in self._files.items()
        }


def _csv(rows: list[list[Cell]], finish: Callable[[str], str]) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_field(cell, finish) for cell in row] for row in rows)
    text = out.getvalue()
    # Excel takes a file for UTF-8 only if it opens with a byte order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")


def _field(cell: Cell, finish: Callable[[str], str]) -> str | Decimal:
    """A number in full, or text that no spreadsheet will run as a formula."""
    text = finish(cell.text) if cell.value is None else cell.value
    if _NUMBER.fullmatch(text):
        return Decimal(text) if str(Decimal(text)) == text else text
    if text == DASH and cell.value is None:
        return ""
    return f"'{text}" if _FORMULA_START.match(text) else text
