"""Jupyter notebooks, Jupytext's text notebooks, plain Markdown, and folders of them."""

from engine.exchange.importers.commonmark import Converter, new_parser
from engine.exchange.importers.document import Document
from engine.exchange.importers.jupyter.files import MARKDOWN, is_text_notebook, read_cells
from engine.exchange.importers.jupyter.folder import contents
from engine.exchange.importers.jupyter.notebook import notebook_nodes, with_front_matter
from engine.exchange.importers.source import Source, split_front_matter

__all__ = ["contents", "read"]


def read(source: Source) -> Document | None:
    parser, suffix = new_parser(), source.path.suffix.lower()
    if suffix in MARKDOWN and not is_text_notebook(source.text):
        keys, text = split_front_matter(source.text, source.start)
        return with_front_matter(Converter(source, parser).blocks(text, source.start), keys)
    if suffix not in (*MARKDOWN, ".ipynb", ".py"):
        return None
    cells, keys = read_cells(source)
    # Each cell has link definitions of its own.
    nodes = notebook_nodes(source, cells, lambda *text: Converter(source, parser).blocks(*text))
    return with_front_matter(nodes, keys)
