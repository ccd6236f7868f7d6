"""What a `:::` div means to Quarto."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from engine.exchange.importers import document
from engine.exchange.importers.document import Node
from engine.exchange.importers.quarto.conditions import audience, names_answers
from engine.exchange.importers.source import Source

_BY_PREFIX = {
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "cnj": "conjecture",
    "def": "definition",
    "exm": "example",
    "exr": "exercise",
    "sol": "solution",
    "rem": "remark",
    "alg": "algorithm",
}
_CLASSES = {*_BY_PREFIX.values(), "proof", "details", "hint", "question"}
_DEFINES_MACRO = re.compile(r"\s*\\(?:(?:re)?newcommand|def\b|DeclareMathOperator)")


def div_nodes(div: Node, classes: Sequence[str]) -> list[Node]:
    """`div` has the attributes as its options."""
    prefix = div.name.partition("-")[0] if "-" in div.name else ""
    callout = next((word for word in classes if word.partition("-")[0] == "callout"), "")
    kind = _BY_PREFIX.get(prefix) or next((word for word in classes if word in _CLASSES), "")
    if "notes" in classes or any(map(names_answers, classes)):
        kind = "solution"
    if kind or callout:
        kind = kind or callout.partition("-")[2] or "note"
        title, blocks = div.title, div.children
        if not title and blocks and blocks[0].kind == "heading":
            title, blocks = blocks[0].children, blocks[1:]
        if callout and kind != "solution" and div.options.get("collapse") == "true":
            kind, title = "details", title or [document.text(div.place, kind.capitalize())]
        return [document.block(div.place, kind, blocks, title, div.name)]
    if "panel-tabset" in classes:
        return _tabs(div)
    if prefix in ("fig", "tbl", "lst"):
        return _captioned(div)
    if div.name == "refs" and not div.children:
        return [document.bibliography(div.place)]
    if div.name == "refs" or not div.children:
        return div.children
    return [Node("anchor", div.place, name=div.name)] * bool(div.name) + div.children


def for_audience(
    nodes: list[Node],
    classes: Sequence[str],
    attributes: Mapping[str, str],
    metadata: Mapping[str, Any],
    source: Source,
) -> list[Node]:
    seen_by = audience(classes, attributes, metadata)
    if seen_by == "everyone" or not nodes:
        return nodes
    inner, place = list(document.walk(nodes)), nodes[0].place
    words = [node for node in inner if node.kind != "paragraph" and node.text.strip()]
    # Quarto's manual hides macros in this way.
    if words and all(node.kind == "math" and _DEFINES_MACRO.match(node.text) for node in words):
        return words if seen_by == "instructor" else []
    if seen_by == "instructor":
        source.note(place, "made conditional content a solution, which students don't see")
        is_solution = len(nodes) == 1 and nodes[0].is_block("solution")
        return nodes if is_solution else [document.block(place, "solution", nodes)]
    source.note(place, "dropped content that is meant for another format")
    # Its cells run in Quarto all the same, and later ones may need them.
    answers = set(document.walk(node for node in inner if node.is_block("solution")))
    return [
        document.cell(
            node.place,
            node.text,
            hide_code=True,
            hide_output=True,
            may_raise=node.options["may-raise"],
        )
        for node in inner
        if node.kind == "cell" and node not in answers
    ]


def _tabs(div: Node) -> list[Node]:
    """Each heading of the first one's level starts a tab."""
    levels = [node.options["level"] for node in div.children if node.kind == "heading"]
    before: list[Node] = []
    tabs: list[Node] = []
    for node in div.children:
        if node.kind == "heading" and node.options["level"] == levels[0]:
            tabs.append(document.block(node.place, "tab", [], node.children))
        else:
            (tabs[-1].children if tabs else before).append(node)
    return [*before, document.block(div.place, "tabs", tabs, name=div.name)] if tabs else before


def _captioned(div: Node) -> list[Node]:
    """Its last paragraph is its caption."""
    blocks, caption = div.children, []
    if len(blocks) > 1 and blocks[-1].kind == "paragraph":
        blocks, caption = blocks[:-1], blocks[-1].children
    only = blocks[0] if len(blocks) == 1 else div
    if only.kind == "paragraph" and [node.kind for node in only.children] == ["image"]:
        return [document.figure(only.place, only.children[0], caption, div.name)]
    if only.kind in ("figure", "table", "code", "cell") and not only.name:
        only.name, only.title = div.name, caption or only.title
        return [only]
    anchor = Node("anchor", div.place, name=div.name)
    return [
        anchor,
        *blocks,
        document.paragraph(div.place, [Node("emphasis", div.place, "", caption)]),
    ]
