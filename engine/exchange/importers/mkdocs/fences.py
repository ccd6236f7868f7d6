"""A fence: shown with its title, or run as markdown-exec runs it."""

from engine.exchange.importers import document
from engine.exchange.importers.document import Node
from engine.exchange.importers.mkdocs.parser import Fence
from engine.exchange.importers.printed_markdown import printing_markdown
from engine.exchange.importers.source import Source
from engine.exchange.importers.summary import Place

_OFF = ("", "0", "no", "off", "false")


def fence_nodes(fence: Fence, place: Place, source: Source) -> list[Node]:
    options, language = fence.options, fence.language.lower()
    title = [document.text(place, options["title"])] if options.get("title") else []
    if language == "math":
        return [document.math(place, fence.code, display=True)]
    if options.get("exec", "").lower() not in _OFF:
        if language in ("python", "py"):
            hides = options.get("source", "").lower() in _OFF
            cell = document.cell(place, fence.code, hide_code=hides, caption=title)
            return [cell] if options.get("result") else printing_markdown(cell)
        source.note(place, f"this {language} fence is shown, and not run")
    return [document.code(place, fence.code, language, title, fence.name)]
