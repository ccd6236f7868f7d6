"""What Quarto does before Pandoc reads a file: includes, shortcodes, and finding the cells."""

import html
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from engine.exchange.importers.line_finder import Line, lines_of
from engine.exchange.importers.quarto.metadata import look_up, project_root
from engine.exchange.importers.source import Source, split_front_matter
from engine.exchange.importers.summary import Place
from engine.faults import CourseError, Fault

MOST_INCLUDES = 1000
CELL_MARK = re.compile(r"\{cell=(\d+)\}")

_FENCE = re.compile(r"((?>(?:[ \t>]++|(?:[-*+]|\d++[.)])(?= ))*))(`{3,}+(?!.*`)|~{3,}+)[ \t]*+(.*)")
_CELL = re.compile(r"\{([a-zA-Z][\w-]*+)([ ,].*)?\}\s*+")
_SHOWN_CELL = re.compile(r"\{(\{++[a-zA-Z][^{}]*+\}+)\}")
_INCLUDE = re.compile(r"""(\s*+)\{\{<\s*+include\s++["']?([^"'>]+?)["']?\s*+>\}\}\s*+""")
_SHORTCODE = re.compile(r"\{(\{\{<[^{}]*>\}\})\}|\{\{<([^{}]*)>\}\}")
# As TeX, the `\d` of a table's cell would take the bar after it for its argument.
_LONE_ESCAPE = re.compile(r"(?<=\| )\\[a-zA-Z](?= +\|)")
_OPENS_DIV = re.compile(r"[ \t]*+:{3,}+[ \t]*+\S")


class CellHeader(NamedTuple):
    language: str
    options: str
    """As knitr takes them, after the language."""
    place: Place
    typed: str


class Preprocessor:
    def __init__(self, source: Source, metadata: Mapping[str, Any]) -> None:
        self.cells: list[CellHeader] = []
        """Pandoc can't read ```{python}, so each becomes ```{cell=N}."""
        self._source, self._metadata = source, metadata
        self._includes = 0
        self._fence = self._fence_info = ""

    def run(self, lines: Sequence[Line], inside: tuple[Path, ...] = ()) -> Iterator[Line]:
        last_end = max((row for row, line in enumerate(lines) if "-->" in line.text), default=-1)
        in_comment = False
        for row, (text, place) in enumerate(lines):
            was_in_comment = in_comment
            if in_comment or not (self._fence or _FENCE.match(text)):
                in_comment = row < last_end and _ends_in_comment(text, in_comment)
            if was_in_comment:  # Its fences need not pair up.
                yield Line(text, place)
                continue
            expands = not re.search(r"shortcodes=.?false", self._fence_info)
            if expands and (include := _INCLUDE.fullmatch(text)):
                yield from self._included(include[2], include[1], place, inside)
                continue
            if expands and "{{<" in text:
                text = self._with_shortcodes(text, place)
            if not self._fence and _OPENS_DIV.match(text):
                # Straight after a paragraph, Pandoc would show the block, and any answer, as text.
                yield Line("", place)
            if not self._fence and text.lstrip().startswith("|"):
                text = _LONE_ESCAPE.sub(r"\\\g<0>", text)
            yield Line(self._with_cell_mark(text, place), place)

    def expanded(self, option: object) -> str:
        return self._with_shortcodes(str(option or ""), self._source.start)

    def _with_cell_mark(self, text: str, place: Place) -> str:
        found = _FENCE.fullmatch(text)
        if not found:
            return text if self._fence else text.expandtabs(4)
        margin, fence, info = found.groups()
        if self._fence:
            if fence.startswith(self._fence) and not info.strip():
                self._fence = self._fence_info = ""
            return margin + fence + _SHOWN_CELL.sub(r"\1", info)
        self._fence, self._fence_info = fence, info
        if cell := _CELL.fullmatch(info):
            self.cells.append(CellHeader(cell[1].lower(), cell[2] or "", place, info))
            return f"{margin}{fence}{{cell={len(self.cells) - 1}}}"
        shown = re.match(r"\{\{+(\w+)", info)
        return margin + fence + shown[1] if shown else text

    def _included(
        self, name: str, margin: str, place: Place, inside: tuple[Path, ...]
    ) -> Iterator[Line]:
        root = project_root(self._source)
        wanted = str(root / name[1:]) if root and name.startswith("/") else name
        if not (included := self._source.include(wanted, place)):
            return
        path, text = included
        self._includes += 1
        if path in inside or self._includes > MOST_INCLUDES:
            problem = (
                f"{name} includes itself" if path in inside else f"over {MOST_INCLUDES} includes"
            )
            raise CourseError(Fault(place.file, place.line, f"{problem}. Remove this one."))
        start = Place(path, 1)
        text = text.removesuffix("\n") if self._fence else split_front_matter(text, start)[1]
        lines = [Line(margin + line.text, line.place) for line in lines_of(text, start)]
        yield from self.run(lines, (*inside, path))

    def _with_shortcodes(self, text: str, place: Place) -> str:
        def replaced(found: re.Match[str]) -> str:
            if (value := found[1] or self._shortcode(found[2])) is not None:
                return value
            if self._fence or text.count("`", 0, found.start()) % 2:
                return found[0]
            self._source.note(place, f"dropped the shortcode {found[0]}")
            return ""

        return _SHORTCODE.sub(replaced, text)

    def _shortcode(self, typed: str) -> str | None:
        try:
            name, *words = shlex.split(typed)
        except ValueError:
            name, words = "", []
        options = dict(word.split("=", 1) for word in words if re.match(r"[\w-]+=", word))
        first = next((word for word in words if not re.match(r"[\w-]+=", word)), "")
        if name in ("var", "meta"):
            value = look_up(self._metadata, f"_variables.{first}" if name == "var" else first)
            if value is not None and not isinstance(value, dict):
                return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        elif name == "video" and (address := first or options.get("src")):
            return f"[{options.get('title', '')}](<{address}>){{.video}}"
        elif name == "kbd":
            keys = first or ", ".join(f"{keys} ({system})" for system, keys in options.items())
            return f"<kbd>{html.escape(keys)}</kbd>"
        elif name == "pagebreak":
            return ""
        return None


def _ends_in_comment(line: str, starts_in_one: bool) -> bool:
    if starts_in_one and "-->" not in line:
        return True
    rest = line.partition("-->")[2] if starts_in_one else line
    return "<!--" in re.sub(r"(`++)[^`]*+\1|<!--.*?-->", "", rest)
