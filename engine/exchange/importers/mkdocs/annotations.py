"""Material's annotations: a mark such as (1), explained by the numbered list that follows."""

import re
from collections.abc import Iterator

from engine.exchange.importers import document
from engine.exchange.importers.document import Node

_MARK = re.compile(r" ?\((\d+)\)")


def with_annotations(nodes: list[Node]) -> list[Node]:
    """In prose they become footnotes. In code the mark stays, and so does its list."""
    result: list[Node] = []
    for node in nodes:
        last = result[-1] if result else None
        if not (last and node.kind == "list" and node.options["start"]):
            result.append(node)
            continue
        for code in (inner for inner in document.walk([last]) if inner.kind == "code"):
            code.text = re.sub(r"(?m)(?<= )(\(\d+\))!(?=\s*(?:\*/|-->)?\s*$)", r"\1", code.text)
        result += _as_footnotes(last.options.pop("annotated", []), node)
    return result


def _as_footnotes(annotated: list[Node], notes: Node) -> list[Node]:
    labels = {
        str(number): f"note-{notes.place.line}-{number}"
        for number in range(1, len(notes.children) + 1)
    }
    texts = [
        node
        for node in document.walk(annotated)
        if node.kind == "text" and labels.keys() & _MARK.findall(node.text)
    ]
    # A footnote that nothing cites would be left out.
    if not labels.keys() <= {mark for node in texts for mark in _MARK.findall(node.text)}:
        return [notes]
    for node in texts:
        node.become(document.group(node.place, list(_split(node, labels))))
    return [
        Node("footnote", item.place, label, item.children)
        for label, item in zip(labels.values(), notes.children, strict=True)
    ]


def _split(text: Node, labels: dict[str, str]) -> Iterator[Node]:
    start = 0
    for mark in _MARK.finditer(text.text):
        if mark[1] in labels:
            yield document.text(text.place, text.text[start : mark.start()])
            yield Node("footnote_mark", text.place, labels[mark[1]])
            start = mark.end()
    yield document.text(text.place, text.text[start:])
