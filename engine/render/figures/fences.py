"""Code fences: listings, diagrams, and the output of those that ran."""

from markupsafe import Markup

from engine.markup.inline import decoded
from engine.markup.placeholders import without_reserved
from engine.markup.spans import Span
from engine.render.figures import svg, tables
from engine.render.figures.downloads import Downloads
from engine.render.figures.highlighting import highlighted
from engine.render.figures.table_html import write_table
from engine.render.page import Fragment, Page
from engine.render.values.traced import traced
from engine.run.plain import Drawing, Frame


def code_block(
    page: Page, code: str, info: str, template: str = "code", name: str = ""
) -> Fragment:
    language = decoded(next(iter(info.lower().split()), ""))
    html = Markup(page.reused(highlighted, code, language))
    return Fragment(page.part(template, code=html, language=language, name=name), f" {code} ")


def write_fence(page: Page, fence: Span, downloads: Downloads) -> Fragment:
    words = fence.info.lower().split()
    if words[:1] == ["mermaid"]:
        return _diagram(page, fence)
    if not fence.runs:
        return code_block(page, fence.text, fence.info)
    code = Fragment("", "") if "hide-code" in words else code_block(page, fence.text, fence.info)
    outputs = [] if "hide-output" in words else page.results.cells[fence.line].outputs
    shown = [_output(page, output, downloads) for output in outputs]
    if not (code.html or shown):
        return code
    html = page.part("cell", code=Markup(code.html), outputs=[Markup(each.html) for each in shown])
    return Fragment(html, " ".join(each.text for each in (code, *shown)))


def _diagram(page: Page, fence: Span) -> Fragment:
    from engine.render.figures.diagrams import DiagramError, diagram_svg, inline_diagram

    try:
        diagram = page.reused(diagram_svg, fence.text)
    except DiagramError as error:
        page.fault(fence.line + error.line_in_source, error.message)
        return Fragment("", "")
    page.inventory.assets.add("textbook.css")
    return Fragment(
        page.part("diagram", svg=inline_diagram(diagram, page.svg_prefix())), diagram.label
    )


def _output(page: Page, output: str | Frame | Drawing, downloads: Downloads) -> Fragment:
    if isinstance(output, Drawing):
        download = downloads.offer("chart", "svg", svg.standalone(output))
        drawing = svg.inline(output, page.svg_prefix())
        return Fragment(page.part("drawing", svg=drawing, download=download), "")
    if isinstance(output, str):
        text = without_reserved(output)
        return Fragment(page.part("printed", text=text), text)
    names = {name: name for name in output.columns}
    table = tables.arrange(traced(output, "output"), names, _wide_formats(output))
    return write_table(page, table, downloads, None)


def _wide_formats(frame: Frame) -> dict[object, str]:
    """Four significant digits would show a count of 14219.0 as 14,220."""
    styles: dict[object, str] = {}
    for name in frame.columns:
        floats = [row[name] for row in frame.rows if isinstance(row[name], float)]
        if any(1000 <= abs(value) < 1e15 for value in floats):
            styles[name] = "plain(2)" if any(value % 1 > 0 for value in floats) else "plain(0)"
    return styles
