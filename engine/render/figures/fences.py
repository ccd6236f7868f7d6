"""Code fences: listings, diagrams, and the output of those that ran."""

from markupsafe import Markup

from engine.markup.inline import decoded
from engine.markup.spans import Span
from engine.render.figures.downloads import Downloads
from engine.render.figures.highlighting import highlighted
from engine.render.formulas import PageFormulas
from engine.render.page import Fragment, Page
from engine.run.plain import Printed


def code_block(
    page: Page, code: str, info: str, template: str = "code", name: str = ""
) -> Fragment:
    language = decoded(next(iter(info.lower().split()), ""))
    html = Markup(page.reused(highlighted, code, language))
    return Fragment(page.part(template, code=html, language=language, name=name), f" {code} ")


def write_fence(page: Page, fence: Span, downloads: Downloads, formulas: PageFormulas) -> Fragment:
    words = fence.info.lower().split()
    if words[:1] == ["mermaid"]:
        return _diagram(page, fence)
    if not fence.runs:
        return code_block(page, fence.text, fence.info)
    code = Fragment("", "") if "hide-code" in words else code_block(page, fence.text, fence.info)
    if code.html and "fold-code" in words:
        page.inventory.assets.add("textbook.css")
        fold = page.part("details", anchor="", title="Code", body=Markup(code.html))
        code = Fragment(fold, code.text)
    outputs = [] if "hide-output" in words else page.results.cells[fence.line].outputs
    if "hide-warnings" in words:
        outputs = [o for o in outputs if not (isinstance(o, Printed) and o.stream == "stderr")]
    from engine.render.outputs.writer import OutputWriter

    writer = OutputWriter(page, fence, downloads, formulas)
    shown = [each for each in map(writer.write, outputs) if each.html]
    if not (code.html or shown):
        return code
    page.inventory.assets.add("outputs.css")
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
