"""Hide what looks like an answer, though no tool has marked it as one."""

import os
import re
from itertools import pairwise
from pathlib import Path

from engine.exchange.importers import document
from engine.exchange.importers.answer_names import holds_answers
from engine.exchange.importers.document import Node, plain_text
from engine.exchange.importers.layout import Page
from engine.markup.raw_html import pieces_of

_WORD = r"(?:(?:my|our|sample|model|suggested|possible|example|exercise)\s+)?(?:solution|answer)s?"
_TASK = r"(?:exercise|ex|question|q|problem|task|part)s?(?![a-z])"
_WHICH = rf"(?:\s+(?:key|(?:to|for|of)\s+(?:the\s+)?{_TASK}[\w .]*?|[\d.]*\d\w?|\(?\w\)))?"
_TITLE = re.compile(rf"\W*(?:{_TASK}[\w .]*?\d\w?\W+)?{_WORD}{_WHICH}\s*(?::.*|\W*)", re.IGNORECASE)
_OPENING = re.compile(rf"{_WORD}{_WHICH}\s*(?::|\.?$)", re.IGNORECASE)
_SAYS_ANSWER = re.compile(r"(?<![^\W_])(?:solution|answer|soln?)s?(?![^\W\d_])", re.IGNORECASE)
_NEXT_TASK = re.compile(r"(?:question|exercise|problem|task|q)\s*(?:\d|:)", re.IGNORECASE)
_MARKED_CODE = re.compile(
    r"BEGIN (?:SOLUTION|HIDDEN TESTS|MARK SCHEME)|# ?SOLUTION\b|<!--\s*(?i:solution)"
)
# Colab's title of a cell, and the mark that some courses' scripts cut a cell by.
_COMMENT_LEAD = re.compile(r"#\s*(?:@title|to_remove)\b|\{[^{}]*\}\s*$")
_LOADED = re.compile(r"#\s*%load\s+(.+)")
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def hide_answers(page: Page) -> None:
    nodes, source = page.document.nodes, page.source
    root = source.contents.root
    path = (
        source.path.relative_to(root)
        if source.path.is_relative_to(root)
        else Path(source.path.name)
    )
    says_answers = nodes and holds_answers(path.as_posix())
    if says_answers and source.path in source.contents.named:
        source.note(source.start, "students will see this page, as the contents list it. Check it")
    elif says_answers:
        source.note(
            source.start, "students won't see this page, as its name says that it holds answers"
        )
        rest = [node for node in nodes if node is not page.heading]
        nodes[:] = [*filter(None, [page.heading]), document.block(source.start, "solution", rest)]
    _hide(page, nodes)


def _hide(page: Page, nodes: list[Node]) -> None:
    position = 0
    while position < len(nodes):
        node = nodes[position]
        if node.kind == "paragraph" and (cut := _answer_within(node.children)):
            rest = node.children[cut:]
            nodes.insert(position + 1, document.paragraph(rest[0].place, rest))
            node.children = node.children[:cut]
        if node.is_block("solution"):
            pass
        elif end := _end_of_included_answer(page, nodes, position):
            page.source.note(
                node.place, "students won't see this file, as its name says that it holds answers"
            )
            nodes[position:end] = [document.block(node.place, "solution", nodes[position:end])]
        elif end := _end_of_answer(nodes, position):
            page.source.note(node.place, "students won't see this, as it looks like an answer")
            start = position + (node is page.heading)
            nodes[start:end] = [_as_solution(nodes[start:end], node)]
        elif node.kind not in ("paragraph", "heading", "table"):
            _hide(page, node.children)
        position += 1


def _end_of_included_answer(page: Page, nodes: list[Node], start: int) -> int:
    """0 if none starts here."""
    file = nodes[start].place.file
    is_part = nodes[start].kind in ("item", "term", "meaning", "footnote")
    if file == page.source.path or is_part or nodes[start].is_block("tab"):
        return 0
    if not holds_answers(Path(os.path.relpath(file, page.source.path.parent)).as_posix()):
        return 0
    return next((n for n in range(start, len(nodes)) if nodes[n].place.file != file), len(nodes))


def _answer_within(inline: list[Node]) -> int:
    """Where "Answer:" starts a later line of a paragraph, or is stressed in it. 0 if nowhere."""
    for position, (before, node) in enumerate(pairwise(inline), 1):
        starts_line = before.kind == "line_break" or before.text == "\n"
        if starts_line or node.kind in ("strong", "emphasis"):
            found = _OPENING.match(plain_text(inline[position : position + 4]))
            if found and found[0].endswith(":") and plain_text(inline[:position]):
                return position
    return 0


def _as_solution(nodes: list[Node], first: Node) -> Node:
    if first.is_block("tab"):
        first.children = [document.block(first.place, "solution", first.children)]
        return first
    if first.kind == "block":
        first.text = "solution"
        return first
    return document.block(first.place, "solution", nodes)


def _end_of_answer(nodes: list[Node], start: int) -> int:
    """0 if none starts here."""
    node, later = nodes[start], range(start + 1, len(nodes))
    if node.kind == "block":
        title = plain_text(node.title)
        folded = node.is_block("details", "tab") and _SAYS_ANSWER.search(title)
        return start + 1 if folded or _TITLE.fullmatch(title) else 0
    if node.kind in ("cell", "code"):
        first = node.text.lstrip().partition("\n")[0]
        says_so = _comment_says_answer(first) and "\n" in node.text.strip()
        return (
            start + 1 if says_so or (node.kind == "cell" and _MARKED_CODE.search(node.text)) else 0
        )
    if node.kind == "heading" and _TITLE.fullmatch(plain_text(node.children)):
        level = node.options["level"]
        return next((n for n in later if nodes[n].options.get("level", 9) <= level), len(nodes))
    if markup := _markup(node):
        opened = re.search(r"<details\b.*?(?:</summary>|\Z)", markup, re.DOTALL | re.IGNORECASE)
        if opened and "</summary" not in opened[0].lower() and later:
            markup = opened[0] + _markup(nodes[start + 1])
        label = markup.lower().partition("<details")[2].partition("</summary")[0]
        if _SAYS_ANSWER.search(label):
            return _end_of_element(nodes, start, "details")
        for piece in pieces_of(markup):
            if any(_marks_answer(key, value or "") for key, value in piece.attributes):
                return _end_of_element(nodes, start, piece.name) if piece.name != "a" else 0
        if node.kind == "html" and _OPENING.match(_words(markup)):
            return _end_of_element(nodes, start, "div")
    if node.kind == "paragraph" and (found := _OPENING.match(words := plain_text(node.children))):
        stands_alone = not words[found.end() :].strip()
        for n in later:
            other = nodes[n]
            is_task = other.kind == "paragraph" and _NEXT_TASK.match(plain_text(other.children))
            left_cell = other.place.cell != node.place.cell and (n > start + 1 or not stands_alone)
            if other.kind == "heading" or other.is_block("exercise") or is_task:
                return n
            if left_cell and other.kind != "cell" and other.place.cell != nodes[n - 1].place.cell:
                return n
        return len(nodes)
    return 0


def _comment_says_answer(line: str) -> bool:
    if loaded := _LOADED.match(line):  # What `%load` leaves above the text of a file.
        return holds_answers(loaded[1])
    return line.startswith("#") and bool(_TITLE.fullmatch(_COMMENT_LEAD.sub("", line)))


def _marks_answer(attribute: str, value: str) -> bool:
    """What a browser doesn't show is still in the page's source and in the search."""
    if attribute in ("class", "id"):
        return any(map(_TITLE.fullmatch, value.split()))
    return attribute == "hidden" or (attribute == "style" and bool(_UNSEEN.search(value)))


def _markup(node: Node) -> str:
    if node.kind == "paragraph" and any(child.kind == "tag" for child in node.children):
        return "".join(
            c.text if c.kind == "tag" else plain_text([c]).replace("<", " ") + " "
            for c in node.children
        )
    return node.text if node.kind == "html" else ""


def _words(markup: str) -> str:
    return " ".join("".join(p.typed for p in pieces_of(markup) if p.kind == "text").split())


def _end_of_element(nodes: list[Node], start: int, name: str) -> int:
    depth = 0
    for position in range(start, len(nodes)):
        inner = document.walk([nodes[position]])
        markup = "".join(node.text for node in inner if node.kind in ("html", "tag"))
        depth += sum({"start": 1, "end": -1}[p.kind] for p in pieces_of(markup) if p.name == name)
        if depth <= 0:
            return position + 1
    return len(nodes)
