"""Code fences, with the output of those that ran."""

from markupsafe import Markup

from engine.course.markers import without_markers
from engine.course.text import Fence
from engine.render.figures import svg, tables
from engine.render.figures.downloads import offer, with_csv
from engine.render.figures.highlighting import highlighted
from engine.render.page import Page
from engine.render.pieces import TOKEN
from engine.render.values.traced import traced
from engine.run.plain import Cell, Drawing, Frame


def fence_replacements(page: Page) -> list[str]:
    """For each fence, its piece's token and the Jinja that brings its variables up to date."""
    replacements = []
    for fence in page.lesson.text.fences:
        if not fence.runs:
            replacements.append(page.pieces.add(_code(page, fence), block=True))
            continue
        cell = page.cells[fence.line]
        updates = (
            f'{{% set {name} = _variable({fence.line}, "{name}") %}}'
            for name in cell.variables
            if name in page.lesson.text.names
        )
        replacements.append(
            page.pieces.add(_cell(page, fence, cell), block=True) + "".join(updates)
        )
    return replacements


def refuse_unseen_runs(page: Page, replacements: list[str], text: str) -> None:
    """A fence runs before Jinja does, so it would change the numbers from inside a comment."""
    placed = set(TOKEN.findall(text)) if page.cells else set()
    for fence, replacement in zip(page.lesson.text.fences, replacements, strict=True):
        if fence.runs and TOKEN.findall(replacement)[0] not in placed:
            message = "this fence is in a comment or a branch not taken, yet would run. Drop `run`."
            page.fault(fence.line, message)


def _code(page: Page, fence: Fence) -> str:
    return page.part("code", code=highlighted(fence.code, fence.language), language=fence.language)


def _cell(page: Page, fence: Fence, cell: Cell) -> str:
    code = "" if "hide-code" in fence.flags else _code(page, fence)
    outputs = [] if "hide-output" in fence.flags else cell.outputs
    shown = [Markup(_output(page, output)) for output in outputs]
    return page.part("cell", code=Markup(code), outputs=shown) if code or shown else ""


def _output(page: Page, output: str | Frame | Drawing) -> str:
    if isinstance(output, Drawing):
        return page.part(
            "drawing",
            svg=svg.inline(output, page.anchor(f"lp-{page.lesson.slug}-svg")),
            download=offer(page, "chart", "svg", svg.standalone(output)),
        )
    if isinstance(output, str):
        return page.part("printed", text=without_markers(output))
    table = tables.arrange(
        traced(output, "output"), {n: n for n in output.columns}, _wide_formats(output)
    )
    rows = [
        [Markup(", ".join(shown.html() for shown in cell)) for cell in row] for row in table.rows
    ]
    markup = page.part("table", columns=table.columns, rows=rows, label="", anchor="", caption="")
    return with_csv(page, markup)


def _wide_formats(frame: Frame) -> dict[object, str]:
    """Four significant digits would show a count of 14219.0 as 14,220."""
    styles: dict[object, str] = {}
    for name in frame.columns:
        floats = [row[name] for row in frame.rows if isinstance(row[name], float)]
        if any(1000 <= abs(value) < 1e15 for value in floats):
            styles[name] = "plain(2)" if any(value % 1 > 0 for value in floats) else "plain(0)"
    return styles
