"""A lesson's blocks as a tree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from markdown_it.token import Token

NOTHING = "<!---->"
"""Stands where a block was, so that the lists around it stay as they were."""

_KINDS = {
    **dict.fromkeys(("bullet_list", "ordered_list"), "list"),
    **dict.fromkeys(("th", "td"), "cell"),
    **dict.fromkeys(("fence", "code_block"), "code"),
    "list_item": "item",
    "blockquote": "quote",
    "footnote_reference": "footnote",
    "html_block": "html",
    "tr": "row",
}
_QUIZ_PARTS = ("choice", "reply")


@dataclass(slots=True, eq=False)
class Node:
    kind: str
    """`block` is a `:::` block. A quiz holds `choice` and `reply`, and these hold `why`."""
    row: int
    end_row: int
    """The lines that it takes of the text that was parsed, counted from zero."""
    start: int = 0
    """Where in that text it starts, after the marks of the lists and quotations around it."""
    text: str = ""
    """Markdown, but for `code` and `html`. A block's title, or a choice's key."""
    info: str = ""
    """A block's kind, a heading's tag, a list's first number, a cell's style, a footnote's name."""
    tight: bool = False
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)

    def parts(self, *kinds: str) -> list["Node"]:
        return [child for child in self.children if child.kind in kinds]

    def is_block(self, kind: str) -> bool:
        return self.kind == "block" and self.info == kind

    @property
    def is_comment(self) -> bool:
        """All that Jinja's output has of a comment, or of a block that was cut."""
        return self.kind == "html" and not self.text.replace(NOTHING, "").strip()

    @property
    def options(self) -> list[str]:
        """A quiz's."""
        return self.text.lower().replace(",", " ").split()

    @property
    def is_graded(self) -> bool:
        return self.is_block("quiz") and "graded" in self.options


def tree_of(tokens: Iterable[Token]) -> Node:
    """A `:::` block ends at its own closing line, however the lists around it are indented."""
    root = Node("page", 0, 0)
    stack = [root]
    markdown: list[Node] = []
    """What markdown-it has opened and not closed."""
    for token in tokens:
        if token.type == "inline":
            stack[-1].text = token.content
        elif token.type == "block_end":
            while _close(stack, token).kind != "block":
                continue
        elif token.type in ("thead_open", "thead_close", "tbody_open", "tbody_close"):
            continue
        elif token.nesting < 0:
            markdown.pop()
        else:
            node = _node(token, stack[-1])
            if node.kind in _QUIZ_PARTS:
                while not stack[-1].is_block("quiz"):
                    _close(stack, token, before=True)
            if node.kind == "item" and stack[-1].kind != "list":
                stack[-1].children.append(resumed := Node("list", node.row, node.end_row))
                resumed.info, markdown[-1] = markdown[-1].info, resumed
                stack.append(resumed)
            if node.kind == "quote" and stack[-1].kind in _QUIZ_PARTS:
                stack[-1].children.append(why := Node("why", node.row, node.end_row, node.start))
                stack.append(why)
            stack[-1].children.append(node)
            markdown += [node] * token.nesting
            if token.nesting or node.kind in ("block", *_QUIZ_PARTS):
                stack.append(node)
        while stack[-1].kind not in ("page", "block", "why", *_QUIZ_PARTS):
            if stack[-1] in markdown:
                break
            ended = stack.pop()
            stack[-1].end_row = max(stack[-1].end_row, ended.end_row)
    return root


def _close(stack: list[Node], token: Token, *, before: bool = False) -> Node:
    node = stack.pop()
    assert token.map
    node.end_row = token.map[0] + (node.kind == "block" and not before)
    return node


def _node(token: Token, parent: Node) -> Node:
    name = token.type.removesuffix("_open")
    row, end_row = token.map or (parent.row, parent.end_row)
    node = Node(_KINDS.get(name, name), row, end_row, token.meta.get("start", 0), token.content)
    node.tight = token.hidden
    if node.kind == "heading":
        node.info = token.tag
    elif name == "ordered_list":
        node.info = str(token.attrs.get("start", 1))
    elif node.kind != "item":
        node.info = str(token.attrs.get("style") or token.meta.get("label") or token.info).strip()
    return node
