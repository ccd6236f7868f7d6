"""Import files, or whole courses: read them all, resolve what joins them, then write."""

import os
from pathlib import Path

from engine.course.files import LARGEST_TEXT
from engine.course.lesson_folder import write_files, write_lesson
from engine.course.structure import NUMBERED
from engine.exchange.importers import document
from engine.exchange.importers.answers import hide_answers
from engine.exchange.importers.cells import Cells
from engine.exchange.importers.contents import Contents, Entry, all_entries
from engine.exchange.importers.copies import Copies
from engine.exchange.importers.dialects import read_contents, read_document
from engine.exchange.importers.document import Node, plain_text, walk
from engine.exchange.importers.formulas import FormulaCheck
from engine.exchange.importers.hidden_setup import move_answers_out_of_hidden_cells
from engine.exchange.importers.layout import Layout, Page
from engine.exchange.importers.links import Index, Links
from engine.exchange.importers.pictures import Pictures
from engine.exchange.importers.settings import Settings
from engine.exchange.importers.source import Source
from engine.exchange.importers.summary import Place, Summary
from engine.exchange.importers.targets import hoist_footnotes
from engine.exchange.importers.typed_html import TypedHtml
from engine.exchange.importers.writer import lesson_text
from engine.faults import CourseError, Fault

_PROJECT_SIGNS = (".git", "_toc.yml", "myst.yml", "_quarto.yml", "mkdocs.yml")
_HOLDS_BLOCKS = ("block", "quote", "item", "list", "footnote", "definitions", "meaning")


def import_paths(
    paths: list[Path], course: Path, name: str | None, *, download_pictures: bool
) -> Summary:
    summary = Summary()
    read: dict[Path, Page] = {}
    layout = Layout(course, read, summary)
    settings = Settings(layout.root, summary)
    paths = list(
        dict.fromkeys(
            path.parent.resolve() / path.name if path.is_file() else path.resolve()
            for path in paths
        )
    )
    common = Path(os.path.commonpath([path.parent for path in paths]))
    courses: list[Contents] = []
    for path in paths:
        try:
            contents = (
                read_contents(path, summary) if path.is_dir() else Contents(common, [Entry(path)])
            )
        except CourseError as error:
            summary.faults += error.faults
            continue
        read |= _read_all(contents, _project(path if path.is_dir() else common, contents), summary)
        if contents.dialect:
            layout.add_course(contents)
            settings.add_macros(contents.macros, Place(path))
            courses.append(contents)
        else:
            layout.add_file(path, name)
    if not layout.pages:
        return summary
    copies = Copies(layout.root, shares_data=len(layout.pages) > 1, downloads=download_pictures)
    bibliographies = [file for contents in courses for file in contents.bibliographies]
    for page in layout.pages:
        settings.add_macros(page.document.macros, page.source.start)
        bibliographies += page.document.bibliographies
    _convert(
        layout.pages, copies, settings.macros, settings.add_bibliographies(bibliographies, copies)
    )
    for contents in courses:
        settings.add_course(
            contents, [page for page in layout.pages if page.source.contents is contents]
        )
    _write(layout.pages, copies, settings, summary)
    return summary


def _project(folder: Path, contents: Contents) -> Path:
    """The repository around a folder. Failing that, a course may have data beside it."""
    for sign in _PROJECT_SIGNS:
        for above in (folder, *folder.parents):
            if above != Path.home() and (above / sign).exists():
                return above
    return folder.parent if contents.dialect and folder.parent != Path.home() else folder


def _read_all(contents: Contents, project: Path, summary: Summary) -> dict[Path, Page]:
    entries = all_entries([Entry(contents.home), *contents.pages, *contents.entries])
    pages = {}
    for file in dict.fromkeys(entry.file for entry in entries if entry.file):
        source = Source(Path(os.path.normpath(file)), contents, project, summary)
        try:
            if contents.dialect and not source.path.resolve().is_relative_to(project):
                raise CourseError(Fault(file, 0, "this is outside the project. Import it by name."))
            page = Page(source, read_document(source))
            if (
                sum(
                    len(node.text) for node in walk(page.document.nodes) if "data:" not in node.text
                )
                > LARGEST_TEXT
            ):
                message = f"its text is over a lesson's limit of {LARGEST_TEXT >> 20} MB. Split it."
                raise CourseError(Fault(file, 1, message))
            page.document.nodes = _tidy(page.document.nodes)
            if page.document.nodes or page.document.title or not contents.dialect:
                pages[file] = page
            else:
                summary.note(Place(file), "left out, as it is empty")
        except CourseError as error:
            summary.faults += error.faults
        except OSError as error:
            summary.faults.append(Fault(file, 0, f"it can't be read ({error.strerror}). Check it."))
        except RecursionError:
            summary.faults.append(Fault(file, 1, "this is nested too deeply. Flatten it."))
    return pages


def _tidy(nodes: list[Node], parent: Node | None = None) -> list[Node]:
    """Without groups, and with tabs and definitions in the shape that a lesson demands."""
    tidy: list[Node] = []
    for node in nodes:
        if node.kind == "group":
            tidy += [Node("anchor", node.place, name=node.name)] * bool(node.name)
            tidy += _tidy(node.children, parent)
            continue
        if node.kind in _HOLDS_BLOCKS:
            node.children = _tidy(node.children, node)
        if node.is_block("tabs") and not (
            node.children and all(c.is_block("tab") for c in node.children)
        ):
            tidy += _tidy(node.children)
            continue
        if node.is_block("tab", "definition") and not plain_text(node.title):
            node.title = [document.text(node.place, node.text.capitalize())]
            node.text = "note" if node.text == "definition" else node.text
        if node.is_block("tab") and not (parent and parent.is_block("tabs")):
            if not (tidy and tidy[-1].is_block("tabs")):
                tidy.append(document.block(node.place, "tabs", []))
            tidy[-1].children.append(node)
        else:
            tidy.append(node)
    return tidy


def _convert(pages: list[Page], copies: Copies, macros: dict[str, str], works: list[str]) -> None:
    formulas = {page: FormulaCheck(page, macros) for page in pages}
    for page in pages:
        hide_answers(page)
        Cells(page, copies).prepare(page.document.nodes)
        move_answers_out_of_hidden_cells(page)
        Pictures(page, copies).place_all()
        hoist_footnotes(page)
        formulas[page].check_all(page.document.nodes)
    index = Index(pages, works)
    for page in pages:
        links = Links(page, index, copies)
        links.resolve(page.document.nodes)
        TypedHtml(page, Pictures(page, copies), formulas[page], links.address).clean(
            page.document.nodes
        )


def _write(pages: list[Page], copies: Copies, settings: Settings, summary: Summary) -> None:
    """Each top-level lesson appears whole, and after the setting that keeps its modules private."""
    files = dict(copies.files)
    for page in pages:
        if page.document.nodes or not page.sections:
            files[page.file] = lesson_text(page.document).encode("utf-8", "replace")
            summary.written.append(copies.root / page.file)
    settings.write(copies.private)
    for folder in (page.folder for page in pages if NUMBERED.match(page.folder)):
        if inside := [name for name in files if name.startswith(f"{folder}/")]:
            write_lesson(
                copies.root / folder, {name[len(folder) + 1 :]: files.pop(name) for name in inside}
            )
    write_files(copies.root, files)
