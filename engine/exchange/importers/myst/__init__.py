"""MyST Markdown and notebooks, and the two generations of Jupyter Book."""

import re
from typing import Any

from engine.exchange.importers.document import Document
from engine.exchange.importers.jupyter.files import MARKDOWN, is_text_notebook, read_cells
from engine.exchange.importers.myst.book import contents
from engine.exchange.importers.source import Source, missing_extra

__all__ = ["contents", "read"]

_SIGN = re.compile(
    r"""^[ \t]*(?:```+|:::+|~~~+)[ ]?\{(?!python\}|r\})[a-z][\w:-]*\} | \{[a-z][\w:-]*\}`[^`\n]+`
    | ^\([\w:.-]+\)=[ \t]*$ | ^[ \t]*(?:format_name:[ ]myst | (?:myst|kernelspec):$)""",
    re.VERBOSE | re.MULTILINE,
)
_CODE_SPAN = re.compile(r"(?<![`}])(`{1,2})(?!`).+?(?<!`)\1(?!`)|(\{[\w:-]+\}`[^`\n]+`)")


def read(source: Source) -> Document | None:
    suffix, in_book = source.path.suffix.lower(), source.contents.dialect == "myst"
    keys: dict[str, Any] = {}
    if suffix in MARKDOWN and not is_text_notebook(source.text):
        cells, prose = None, source.text
    elif suffix in (*MARKDOWN, ".ipynb", ".py") and (in_book or "{" in source.text):
        cells, keys = read_cells(source)
        prose = "\n".join(cell.text for cell in cells if cell.kind == "markdown")
    else:
        return None
    if not (in_book or _SIGN.search(_CODE_SPAN.sub(r"\2", prose))):
        return None
    try:
        from engine.exchange.importers.myst.pages import read_page
    except ModuleNotFoundError:
        raise missing_extra(source.path, "MyST") from None
    return read_page(source, cells, keys)
