"""Read a notebook, and write its cells as one lesson."""

import re
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import nbformat

from engine.course.files import LARGEST_TEXT
from engine.course.lesson_folder import next_folder, title_line, write_lesson
from engine.exchange.importers.jupyter.code import convert_code, fence
from engine.exchange.importers.jupyter.copied_files import CopiedFiles
from engine.exchange.importers.jupyter.prose import Prose
from engine.exchange.importers.jupyter.solutions import Solutions
from engine.faults import CourseError, Fault

LARGEST_NOTEBOOK = 200 << 20

_FLAGS = {
    **dict.fromkeys(("hide-input", "remove-input", "hide-cell", "remove-cell"), "hide-code"),
    **dict.fromkeys(("hide-output", "remove-output"), "hide-output"),
}
_PROSE_MAGIC = re.compile(r"\s*%%(?:markdown|latex|html)\b.*\n", re.IGNORECASE)


class Imported(NamedTuple):
    folder: Path
    notes: list[str]
    """What was dropped, changed or copied."""


class _Cell(NamedTuple):
    kind: str
    source: str
    tags: set[str]
    attachments: dict[str, dict[str, str]]
    outputs: list[str]
    """The type of each that was saved."""
    run_order: int | None


def import_notebook(notebook: Path, course: Path, name: str | None) -> Imported:
    cells = _read(notebook)
    name = name or notebook.stem
    folder = next_folder(course, name)
    copied = CopiedFiles(notebook.resolve().parent)
    prose = Prose([cell.source for cell in cells if cell.kind == "markdown"], copied)
    solutions, parts = Solutions(copied), []
    for number, cell in enumerate(cells, 1):
        copied.cell = number
        if cell.source.strip() and (part := _convert(cell, prose, copied).strip("\n")):
            parts.append(solutions.place(part, cell.tags))
    text = "\n\n".join(filter(str.strip, parts)) + "\n"
    if not text.startswith("# "):
        text = f"---\n{title_line(name)}\n---\n\n{text}"
    content = text.encode("utf-8", "replace")
    if len(content) > LARGEST_TEXT:
        message = f"its text is over a lesson's limit of {LARGEST_TEXT >> 20} MB. Split it."
        raise CourseError(Fault(notebook, 1, message))
    write_lesson(folder, copied.files | {"lesson.md": content})
    return Imported(folder, [*dict.fromkeys(copied.notes), *_general_notes(cells)])


def _convert(cell: _Cell, prose: Prose, copied: CopiedFiles) -> str:
    removed = "remove-cell" in cell.tags
    if cell.kind != "code" and removed:
        copied.note("dropped, as it is tagged remove-cell")
        return ""
    if cell.kind == "markdown":
        return prose.convert(cell.source, cell.attachments)
    if cell.kind != "code":
        copied.note(f"a {cell.kind} cell is shown as plain text")
        return fence(cell.source.strip("\n"), "text")
    if magic := _PROSE_MAGIC.match(cell.source):
        copied.note(f"dropped {magic[0].strip()}, and kept the cell as prose")
        return prose.convert(cell.source[magic.end() :], {})
    fails = "error" in cell.outputs or bool(cell.tags & {"raises-exception", "skip-execution"})
    if fails:
        copied.note("it raises an error or is skipped in the notebook, so it is shown and not run")
    flags = [_FLAGS[tag] for tag in cell.tags & _FLAGS.keys()]
    flags += ["hide-output"] * (removed or "hide-cell" in cell.tags)
    return convert_code(cell.source, flags, copied, runs=not fails)


def _general_notes(cells: list[_Cell]) -> list[str]:
    notes = []
    if any(cell.outputs for cell in cells):
        notes.append("dropped the saved outputs: a build computes them again")
    counts = [cell.run_order for cell in cells if cell.run_order]
    if counts != sorted(counts):
        notes.append("the cells were last run out of order: a build runs them from the top")
    return notes


def _read(path: Path) -> list[_Cell]:
    if not path.is_file():
        raise CourseError(Fault(path, 0, "there is no such file. Name a Jupyter .ipynb file."))
    if path.stat().st_size > LARGEST_NOTEBOOK:
        message = f"it is over {LARGEST_NOTEBOOK >> 20} MB. Clear its outputs, and save it again."
        raise CourseError(Fault(path, 1, message))
    try:
        with warnings.catch_warnings(action="ignore"):
            # `nbformat.reads` would also validate, which is slow and fails on harmless extras.
            notebook = nbformat.convert(nbformat.reader.reads(path.read_bytes()), 4)  # type: ignore[no-untyped-call]
        metadata = notebook.get("metadata", {})
        kernel = metadata.get("kernelspec", {})
        language = str(kernel.get("language") or metadata.get("language_info", {}).get("name", ""))
        cells = [_cell(cell) for cell in notebook["cells"]]
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
        nbformat.ValidationError,
    ) as error:
        line = getattr(error.__cause__, "lineno", 1)
        message = (
            "this is not a whole Jupyter notebook. Open it in Jupyter and save it again as .ipynb; "
            "if it came from a web page, download the raw file."
        )
        raise CourseError(Fault(path, line, message)) from None
    if language and "python" not in language.lower():
        message = (
            f"this notebook is written in {language}, and only Python runs in a lesson. Export it "
            "as Markdown, and save that as a lesson.md."
        )
        raise CourseError(Fault(path, 1, message))
    if not any(cell.source.strip() for cell in cells):
        raise CourseError(Fault(path, 1, "this notebook is empty. Start with `new-lesson`."))
    return cells


def _cell(cell: Any) -> _Cell:
    metadata = cell.get("metadata", {})
    tags = {tag.replace("_", "-") for tag in metadata.get("tags", ())}
    if metadata.get("jupyter", {}).get("source_hidden"):
        tags.add("hide-input")
    if metadata.get("nbgrader", {}).get("solution"):
        tags.add("solution")
    return _Cell(
        kind=str(cell["cell_type"]),
        source=re.sub("\r\n?", "\n", "".join(cell["source"])).replace("\0", ""),
        tags=tags,
        attachments={
            name: {kind: "".join(data) for kind, data in bundle.items()}
            for name, bundle in (cell.get("attachments") or {}).items()
        },
        outputs=[output["output_type"] for output in cell.get("outputs", ())],
        run_order=int(cell.get("execution_count") or 0) or None,
    )
