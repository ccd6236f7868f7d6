"""A cell whose prints are Markdown, as with Quarto's `output: asis` and with markdown-exec."""

from engine.exchange.importers import document
from engine.exchange.importers.document import Node

_CAPTURE = "%%capture printed --no-stderr --no-display\n"
_SHOW = "from IPython.display import Markdown\n\nMarkdown(printed.stdout)"


def printing_markdown(cell: Node) -> list[Node]:
    if cell.options["hide-output"] or "print" not in cell.text:
        return [cell]
    place = cell.place
    return [
        *([] if cell.options["hide-code"] else [document.code(place, cell.text, "python")]),
        document.cell(place.down(-1), _CAPTURE + cell.text, hide_code=True),
        document.cell(place, _SHOW, hide_code=True, caption=cell.title, name=cell.name),
    ]
