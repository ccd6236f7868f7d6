"""A notebook's cells as nodes, by their tags and by the marks of Otter and nbgrader."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from engine.exchange.importers import document
from engine.exchange.importers.answer_names import holds_answers
from engine.exchange.importers.document import Document, Node, walk
from engine.exchange.importers.jupyter import markers
from engine.exchange.importers.jupyter.files import Cell
from engine.exchange.importers.source import Source
from engine.exchange.importers.summary import Place

ReadProse = Callable[[str, Place], list[Node]]

_BOUNDARY = re.compile(r"#\s*(BEGIN|END)\s+(QUESTION|SOLUTION|TESTS|PROMPT)\b", re.IGNORECASE)
_OTTER_FENCE = re.compile(r"\s*```otter\s*\n(.*?)\n```\s*", re.DOTALL | re.IGNORECASE)
_OTTER_ONLY = re.compile(r"#\s*ASSIGNMENT\s+CONFIG|##\s*ignore\s*##", re.IGNORECASE)
_OLD_QUESTION = re.compile(r"^```\s*\nBEGIN (?:QUESTION|ASSIGNMENT)\b.*?^```", re.DOTALL | re.M)
_OLD_TEST = re.compile(r"\s*##?\s*(hidden\s+)?test\s*(?:##)?\s*\n", re.IGNORECASE)
_HIDDEN_TEST = re.compile(
    r"\s*(?:#+\s*(?:HIDDEN\b|(?i:hidden(?:\s+tests?)?)[\s#]*\n)|.*#\s*BEGIN\s*TEST\s*CONFIG)"
)
_GRADER = re.compile(r"^(?:import otter\b|grader\s*=\s*otter\.|grader\.\w+\().*\n?", re.MULTILINE)
_PROSE_MAGIC = re.compile(r"\s*%%(?:markdown|latex|html)\b.*\n", re.IGNORECASE)
_HIDING_TAGS = {"hidden", "hidden-test", "hidden-tests", "private"}
_IGNORED_CELL = re.compile(r"\s*#\s*ignore\s*\n", re.IGNORECASE)
_NOT_REPEATABLE = ("KeyboardInterrupt", "ModuleNotFoundError", "FileNotFoundError", "URLError")


def notebook_nodes(source: Source, cells: list[Cell], prose: ReadProse) -> list[Node]:
    reader = CellReader(source, prose, is_assignment=is_assignment(cells))
    return [node for cell in cells for node in reader.nodes(cell)]


def is_assignment(cells: list[Cell]) -> bool:
    return any(
        _boundary(cell) or "grade_id" in str(cell.metadata.get("nbgrader")) for cell in cells
    )


def with_front_matter(nodes: list[Node], keys: dict[str, Any]) -> Document:
    title, summary = (keys.get(key) or "" for key in ("title", "description"))
    return Document(nodes, str(title), str(summary), draft=keys.get("draft") is True)


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _boundary(cell: Cell) -> re.Match[str] | None:
    fenced = _OTTER_FENCE.fullmatch(cell.text)
    text = (fenced[1] if fenced else cell.text).strip()
    if cell.kind == "raw":
        return _BOUNDARY.search(text)
    # One that was left as a cell of another kind still says where an answer is.
    return _BOUNDARY.match(text) if fenced or "\n" not in text else None


def _is_tagged_as_answer(cell: Cell) -> bool:
    keys = cell.metadata
    if cell.tags & _HIDING_TAGS or any(map(holds_answers, cell.tags)):
        return True
    # The "exercise" extensions mark a task and its answer alike, and the task as the first.
    if any(keys.get(key) and not keys.get(f"{key}_first") for key in ("solution", "solution2")):
        return True
    return holds_answers(str(keys.get("title", "")))  # The words after Jupytext's `# %%`.


class CellReader:
    def __init__(self, source: Source, prose: ReadProse, *, is_assignment: bool = False) -> None:
        self.is_assignment = is_assignment
        """Then every cell that is not marked is meant for students."""
        self._note, self._prose = source.note, prose
        self._inside: set[str] = set()
        """Otter's blocks that are open."""

    def nodes(self, cell: Cell) -> list[Node]:
        if boundary := _boundary(cell):
            kind = boundary[2].upper()
            self._inside = (
                self._inside | {kind} if boundary[1].upper() == "BEGIN" else self._inside - {kind}
            )
            return []
        fenced = _OTTER_FENCE.fullmatch(cell.text)
        is_ignored = self.is_assignment and _IGNORED_CELL.match(cell.text)
        if is_ignored or _OTTER_ONLY.match((fenced[1] if fenced else cell.text).lstrip()):
            self._note(cell.place, "dropped, as it is only for Otter")
            return []
        is_code, text = cell.kind == "code", cell.text
        if not is_code and _OLD_QUESTION.search(text):
            text, self.is_assignment = _OLD_QUESTION.sub("", text), True
        if is_code and self.is_assignment:
            text = _GRADER.sub("", markers.without_ignored(text))
            if text != cell.text:
                self._note(cell.place, "dropped the lines that are only for Otter")
        if not text.strip():
            return []
        marked_test = _OLD_TEST.match(text) if is_code and self.is_assignment else None
        marked_test = marked_test or (_HIDDEN_TEST.match(text) if is_code else None)
        if is_code and ("TESTS" in self._inside or marked_test):
            text, hidden = markers.otter_test(text)
            if hidden:
                return self._hidden(cell, text, "it is a hidden test")
        task = markers.for_students(text, is_code=is_code)
        grading = _mapping(cell.metadata.get("nbgrader"))
        is_answer = (grading.get("solution")) or "SOLUTION" in self._inside
        if _is_tagged_as_answer(cell):
            return self._hidden(cell, text, "it is tagged as a solution")
        if task is not None:
            # Otter gives students none of a written answer, whatever marks it holds.
            task = "" if "SOLUTION" in self._inside and not is_code else task
            shown = (
                [document.code(cell.place, task, "python")] if is_code else self._plain(cell, task)
            )
            shown = [] if cell.tags & {"remove-cell", "remove-input"} else shown
            return shown + self._hidden(cell, text, "", in_part=True)
        if is_answer and "otter-include" not in cell.tags:
            return self._hidden(cell, text, "it is marked as a solution")
        if "PROMPT" in self._inside and is_code:
            return [document.code(cell.place, text, "python")]
        nodes = self._plain(cell, text)
        if is_code and ("TESTS" in self._inside or marked_test or (grading.get("grade"))):
            # What a test gives may be the answer.
            return [
                document.code(cell.place, text, "python"),
                document.block(cell.place, "solution", nodes),
            ]
        return nodes

    def _hidden(self, cell: Cell, text: str, reason: str, *, in_part: bool = False) -> list[Node]:
        what = "the marked parts of this cell" if in_part else f"this cell, as {reason}"
        self._note(cell.place, f"students won't see {what}")
        nodes = self._plain(cell, markers.for_instructors(text, is_code=cell.kind == "code"))
        return [document.block(cell.place, "solution", nodes)]

    def _plain(self, cell: Cell, text: str) -> list[Node]:
        place, tags = cell.place, cell.tags
        if cell.kind != "code" and "remove-cell" in tags:
            self._note(place, "dropped, as it is tagged remove-cell")
            return []
        if cell.kind == "markdown":
            nodes = _with_attachments(self._prose(text, place), cell)
            return [document.block(place, "details", nodes)] if "hide-cell" in tags else nodes
        if cell.kind != "code":
            self._note(place, f"a {cell.kind} cell is shown as plain text")
            return [document.code(place, text, "text")]
        if magic := _PROSE_MAGIC.match(text):
            self._note(place, f"dropped {magic[0].strip()}, and kept the cell as prose")
            return self._prose(text[magic.end() :], place.down(magic[0].count("\n")))
        return [self._code(cell, text)]

    def _code(self, cell: Cell, text: str) -> Node:
        place, tags = cell.place, cell.tags
        folded = _mapping(cell.metadata.get("jupyter")).get("source_hidden")
        hide_code = bool(tags & {"remove-input", "hide-cell", "remove-cell"} or folded)
        # Jupyter Book lets readers open a `hide-input` cell, and the prose may speak of its code.
        fold_code = "hide-input" in tags
        hide_output = bool(tags & {"hide-output", "remove-output", "hide-cell", "remove-cell"})
        if tags & {"skip-execution", "no-execute"} or cell.error in _NOT_REPEATABLE:
            reason = f"it was saved with a {cell.error}" if cell.error else "the notebook skips it"
            self._note(place, f"{reason}, so this cell is shown and not run")
            return document.code(place, "" if hide_code or fold_code else text, "python")
        if cell.error:
            self._note(place, f"it was saved with a {cell.error}, so the page shows any error")
        figure = _mapping(_mapping(cell.metadata.get("mystnb")).get("figure")) or cell.metadata
        caption = self._prose(str(figure.get("caption") or ""), place)
        node = document.cell(
            place,
            text,
            hide_code=hide_code,
            fold_code=fold_code,
            hide_output=hide_output,
            # A saved error may be stale, as when a cell was run twice.
            may_raise=bool(cell.error) or "raises-exception" in tags,
            is_task=self.is_assignment,
            caption=caption[0].children if caption and not hide_output else (),
            name=str(figure.get("label") or figure.get("name") or ""),
        )
        node.options["may_hold_answers"] = fold_code
        return node


def _with_attachments(nodes: list[Node], cell: Cell) -> list[Node]:
    addresses: dict[str, str] = {}
    for name, bundle in cell.attachments.items():
        for kind, data in bundle.items():
            is_plain = data.lstrip().startswith("<")  # Jupyter stores SVG either way.
            address = f"data:{kind},{quote(data)}" if is_plain else f"data:{kind};base64,{data}"
            addresses |= {f"attachment:{name}": address, f"attachment:{quote(name)}": address}
    for node in walk(nodes) if addresses else ():
        for name in sorted(addresses, key=len, reverse=True):
            if node.kind in ("image", "html", "tag"):
                node.text = node.text.replace(name, addresses[name])
    return nodes
