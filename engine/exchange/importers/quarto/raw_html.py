"""HTML in a document. Pandoc gives each tag as a block, and reads the Markdown between them."""

import re

from engine.exchange.importers import document
from engine.exchange.importers.document import Node

_STANDS_APART = re.compile(r"(?i)\s*<(?:!--|details\b|div\b[^>]*\b(?:class|id)=)")
"""Each may be an answer, to be hidden without the HTML before it."""
_FOLD_TAG = re.compile(r"(?i)<(/?details|/?summary)(?![^>]*\b(?:class|id)=)[^>]*>\s*")


def with_whole_html(nodes: list[Node]) -> list[Node]:
    joined: list[Node] = []
    for node in _with_folds(nodes):
        last = joined[-1] if joined else None
        if last and last.kind == node.kind == "html" and not _STANDS_APART.match(node.text):
            gap = node.place.line - last.place.line - last.text.count("\n")
            last.text += "\n" * min(max(gap, 0), 3) + node.text
        else:
            joined.append(node)
    return joined


def _with_folds(nodes: list[Node]) -> list[Node]:
    result: list[Node] = []
    opened: list[int] = []
    for node in nodes:
        if _fold_tag(node) == "/details" and opened:
            start = opened.pop()
            result[start:] = [_fold(result[start], result[start + 1 :])]
            continue
        opened += [len(result)] * (_fold_tag(node) == "details")
        result.append(node)
    return result


def _fold(opening: Node, inner: list[Node]) -> Node:
    tags = [_fold_tag(node) for node in inner]
    end = tags.index("/summary") + 1 if "/summary" in tags else 0
    words = (word for node in inner[:end] for word in node.children if word.kind != "tag")
    return document.block(opening.place, "details", with_whole_html(inner[end:]), words)


def _fold_tag(node: Node) -> str:
    found = _FOLD_TAG.fullmatch(node.text) if node.kind == "html" else None
    return found[1].lower() if found else ""
