"""The files that a page offers: each chart as SVG and each table as CSV."""

import csv
import html
import io
import posixpath
import re
from decimal import Decimal
from urllib.parse import quote

from markupsafe import Markup

from engine.course.markers import without_markers
from engine.render.model import DOWNLOADS
from engine.render.page import Page
from engine.render.pieces import TAG

_TABLE = re.compile(r"<table\b(?>(?:[^<]++|<(?!/?table\b))*)</table>")
_ROW = re.compile(r"<tr\b(?>(?:[^<]++|<(?!/?tr\b))*)</tr>")
_CELL = re.compile(r"<(t[dh])\b([^<>]*+)>((?>(?:[^<]++|<(?!/?t[dh]\b))*))</t[dh]>")
_ONE_VALUE = re.compile(r'\s*<data value="([^"]*)"[^<>]*>[^<]*</data>\s*')
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]\d{1,3})?", re.ASCII)
_LOOKS_NUMERIC = re.compile(r"[-+−]?[\d,.]+%?|–|")
_FORMULA_START = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")
_LONGEST_NAME = 50


def offer(page: Page, name: str, suffix: str, content: bytes) -> str:
    """Publish a file beside the page, and return its address from there."""
    folder = posixpath.dirname(page.lesson.page)
    stem, number = name[:_LONGEST_NAME], len(page.files)
    while (path := posixpath.join(folder, DOWNLOADS, f"{stem}.{suffix}")) in page.files:
        number += 1
        stem = f"{name[:_LONGEST_NAME]}-{number}"
    page.files[path] = content
    return quote(f"{DOWNLOADS}/{stem}.{suffix}")


def with_csv(page: Page, markup: str, name: str = "") -> str:
    """Put each table in a frame that scrolls and offers its cells as a file."""

    def framed(table: re.Match[str]) -> str:
        rows = [[cell[3] for cell in _CELL.finditer(row)] for row in _ROW.findall(table[0])]
        if not any(rows):
            return table[0]
        download = offer(page, name or "data", "csv", _csv(page, rows))
        return page.part(
            "table_frame", table=Markup(_tidied(page, table[0], rows)), download=download
        )

    return _TABLE.sub(framed, markup) if "<table" in markup else markup


def _tidied(page: Page, table: str, rows: list[list[str]]) -> str:
    """Columns of figures go to the right, unless the author chose. A blank is no heading."""
    texts = [[page.pieces.text_of(cell) for cell in row] for row in rows[1:]]
    numeric = {
        position
        for position, column in enumerate(zip(*texts, strict=False))
        if any(column) and all(map(_LOOKS_NUMERIC.fullmatch, column))
    }

    def row(found: re.Match[str]) -> str:
        positions = iter(range(len(found[0])))

        def cell(found: re.Match[str]) -> str:
            tag, attributes, content = found.groups()
            if next(positions) in numeric and not attributes:
                attributes = ' class="number"'
            tag = tag if content.strip() else "td"
            return f"<{tag}{attributes}>{content}</{tag}>"

        return _CELL.sub(cell, found[0])

    return _ROW.sub(row, table)


def _csv(page: Page, rows: list[list[str]]) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_field(page, cell) for cell in row] for row in rows)
    text = without_markers(out.getvalue())
    # Excel takes a file for UTF-8 only if it opens with a byte order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")


def _field(page: Page, cell: str) -> str | Decimal:
    """A number in full, or text that no spreadsheet will run as a formula."""
    value = _ONE_VALUE.fullmatch(page.pieces.expand(cell))
    if value:
        text = html.unescape(value[1])
    else:
        text = page.pieces.as_text(html.unescape(TAG.sub("", cell))).strip()
    if _NUMBER.fullmatch(text):
        return Decimal(text) if str(Decimal(text)) == text else text
    if text == "–" and not value:
        return ""
    return f"'{text}" if _FORMULA_START.match(text) else text
