"""The cells of a notebook, from an .ipynb file or one of Jupytext's."""

import re
import warnings
from dataclasses import dataclass, field
from typing import Any

import nbformat

from engine.exchange.importers.source import Source, missing_extra, split_front_matter
from engine.exchange.importers.summary import Place
from engine.faults import CourseError, Fault

MARKDOWN = (".md", ".markdown", ".myst")

_JUPYTEXT_HEADER = re.compile(r"\A(?:#.*\n)*?(?:# )?---\n(?:(?!(?:# )?---).*\n)*?(?:# )?jupyter:")
_CORRUPT = (ValueError, LookupError, TypeError, AttributeError, nbformat.ValidationError)


@dataclass
class Cell:
    kind: str
    text: str
    place: Place
    metadata: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    error: str = ""

    @property
    def tags(self) -> set[str]:
        tags = self.metadata.get("tags") or []
        tags = re.findall(r"[\w-]+", tags) if isinstance(tags, str) else tags
        return {
            str(tag).lower().replace("_", "-") for tag in (tags if isinstance(tags, list) else [])
        }


def is_text_notebook(text: str) -> bool:
    return bool(_JUPYTEXT_HEADER.match(text[:5000]))


def read_cells(source: Source) -> tuple[list[Cell], dict[str, Any]]:
    """Also the keys of the front matter, which a first cell may hold."""
    path, is_json = source.path, source.path.suffix.lower() == ".ipynb"
    try:
        with warnings.catch_warnings(action="ignore"):
            # `nbformat.reads` would also validate, which is slow and fails on harmless extras.
            notebook = (
                nbformat.convert(nbformat.reader.reads(source.text), 4)  # type: ignore[no-untyped-call]
                if is_json
                else _text_notebook(source)
            )
        metadata = notebook.get("metadata", {})
        kernel = metadata.get("kernelspec", {})
        language = str(kernel.get("language") or metadata.get("language_info", {}).get("name", ""))
        cells = [_cell(cell, Place(path, 1, n)) for n, cell in enumerate(notebook["cells"], 1)]
        counts = [int(n) for cell in notebook["cells"] if (n := cell.get("execution_count"))]
    except _CORRUPT:
        message = "this is not a whole Jupyter notebook. Open it in Jupyter, and save it again."
        raise CourseError(Fault(path, 1, message)) from None
    require_python(source, language)
    if not any(cell.text.strip() for cell in cells):
        if source.contents.dialect:
            return [], {}
        raise CourseError(Fault(path, 1, "this notebook is empty. Name another."))
    if counts != sorted(counts):
        source.note(
            Place(path), "the cells were last run out of order: a build runs them from the top"
        )
    if not is_json:
        _find_lines(cells, source.text)
    keys: dict[str, Any] = {}
    if cells[0].kind != "code" and re.match(r"---\s*\n\w+:", cells[0].text):
        keys, cells[0].text = split_front_matter(cells[0].text, cells[0].place)
    return cells, {"title": metadata.get("title"), **keys}


def require_python(source: Source, language: str) -> None:
    if language and "python" not in language.lower():
        message = f"this notebook is written in {language}, and a lesson runs only Python."
        raise CourseError(Fault(source.path, 1, message))


def _text_notebook(source: Source) -> Any:
    try:
        import jupytext
    except ImportError:
        raise missing_extra(source.path, "Jupytext") from None
    return jupytext.reads(source.text, "py" if source.path.suffix == ".py" else "md")


def _cell(cell: Any, place: Place) -> Cell:
    outputs = cell.get("outputs") or []
    return Cell(
        kind=str(cell["cell_type"]),
        text="".join(cell.get("source", "")).replace("\r\n", "\n").replace("\r", "\n"),
        place=place,
        metadata=dict(cell.get("metadata") or {}),
        attachments={
            name: {kind: "".join(data) for kind, data in bundle.items()}
            for name, bundle in (cell.get("attachments") or {}).items()
        },
        error=next(
            (str(out.get("ename") or "Error") for out in outputs if out["output_type"] == "error"),
            "",
        ),
    )


def _find_lines(cells: list[Cell], text: str) -> None:
    lines, row = text.split("\n"), 0
    for cell in cells:
        first = cell.text.partition("\n")[0]
        spellings = (first, f"# {first}")
        row = next((n for n in range(row, len(lines)) if lines[n] in spellings), row)
        cell.place = Place(cell.place.file, row + 1)
        row += cell.text.count("\n") + 1
