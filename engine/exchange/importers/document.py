"""A document of any dialect, as a tree.

Every block may have a `name`, its label as it was typed. Nodes of these kinds need no function:

    blocks   paragraph, quote, rule, html (text), group (blocks that belong together, as a
             notebook's cell does), anchor (only a name, which goes to the block after it),
             definitions (of term and meaning), footnote (text is its label; holds blocks),
             contents (a list of the page's sections)
    inline   text, code_span (text), emphasis, strong, strike, line_break, tag (text is one HTML
             tag), footnote_mark (text is its label), inline_note, anchor

Later steps also use `syntax`, whose text is written as it is.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from engine.exchange.importers.summary import Place
from engine.markup.lesson_text import BLOCKS

_SYNONYMS = {
    **dict.fromkeys(("hint", "success", "check", "done"), "tip"),
    **dict.fromkeys(("attention", "failure", "fail", "missing", "bug"), "warning"),
    **dict.fromkeys(("danger", "error"), "caution"),
    **dict.fromkeys(("abstract", "tldr"), "summary"),
    **dict.fromkeys(("dropdown", "toggle", "collapse"), "details"),
    **dict.fromkeys(("answer", "answers", "solutions"), "solution"),
    **dict.fromkeys(("info", "admonition", "callout"), "note"),
}


@dataclass(eq=False)
class Node:
    kind: str
    place: Place
    text: str = ""
    children: list["Node"] = field(default_factory=list)
    name: str = ""
    title: list["Node"] = field(default_factory=list)
    """Inline nodes: a block's title, or the caption of a figure, a table or code."""
    options: dict[str, Any] = field(default_factory=dict)

    def is_block(self, *kinds: str) -> bool:
        return self.kind == "block" and self.text in kinds

    def become(self, other: "Node") -> None:
        """Change in place, and keep the name."""
        vars(self).update(vars(other), name=other.name or self.name)


@dataclass
class Document:
    nodes: list[Node]
    title: str = ""
    """Only if it is given apart from the text, as in front matter."""
    summary: str = ""
    draft: bool = False
    bibliographies: list[Path] = field(default_factory=list)
    macros: dict[str, str] = field(default_factory=dict)
    working_folder: Path | None = None
    """Where its code runs, if not beside it."""


class Cited(NamedTuple):
    key: str
    before: str = ""
    after: str = ""


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        if node.title or node.children:
            yield from walk([*node.title, *node.children])


def plain_text(nodes: Iterable[Node]) -> str:
    words = (node.text for node in walk(nodes) if node.kind in ("text", "code_span", "math"))
    return " ".join("".join(words).split())


def text(place: Place, words: str) -> Node:
    return Node("text", place, words)


def paragraph(place: Place, inline: Iterable[Node]) -> Node:
    return Node("paragraph", place, children=list(inline))


def group(place: Place, nodes: Iterable[Node]) -> Node:
    """Of blocks, or of inline nodes."""
    return Node("group", place, children=list(nodes))


def heading(place: Place, level: int, inline: Iterable[Node], name: str = "") -> Node:
    return Node("heading", place, children=list(inline), name=name, options={"level": level})


def item_list(
    place: Place, items: Iterable[list[Node]], start: int | None = None, *, tight: bool = True
) -> Node:
    """`start` numbers it. A task's text starts with `[ ] ` or `[x] `."""
    children = [Node("item", place, children=blocks) for blocks in items]
    return Node("list", place, children=children, options={"start": start, "tight": tight})


def table(
    place: Place,
    rows: Iterable[Iterable[list[Node]]],
    *,
    has_header: bool = True,
    align: Sequence[str] = (),
    caption: Iterable[Node] = (),
    name: str = "",
) -> Node:
    """A cell holds inline nodes, or blocks. `align` has `left`, `center`, `right` or nothing."""
    children = [Node("row", place, children=[group(place, cell) for cell in row]) for row in rows]
    options = {"has_header": has_header, "align": list(align)}
    return Node("table", place, "", children, name, list(caption), options)


def block(
    place: Place, kind: str, children: Iterable[Node], title: Iterable[Node] = (), name: str = ""
) -> Node:
    """A `:::` block. Other tools' kinds, such as `hint`, get the nearest of ours.

    Whatever students must not see goes in a `solution`. `tabs` holds `tab` blocks.
    """
    ours, heading = _SYNONYMS.get(kind.lower(), kind.lower()), list(title)
    if ours not in BLOCKS or ours == "quiz":
        label = kind.capitalize() + (": " if heading else "")
        ours, heading = "note", [text(place, label), *heading]
    return Node("block", place, ours, list(children), name, heading)


def code(
    place: Place, source: str, language: str = "", caption: Iterable[Node] = (), name: str = ""
) -> Node:
    """Shown and not run. The language `mermaid` is drawn."""
    return Node("code", place, source, [], name, list(caption), {"language": language})


def cell(
    place: Place,
    source: str,
    *,
    hide_code: bool = False,
    fold_code: bool = False,
    hide_output: bool = False,
    hide_warnings: bool = False,
    may_raise: bool = False,
    is_task: bool = False,
    caption: Iterable[Node] = (),
    name: str = "",
) -> Node:
    """Python that runs, magics and all. `place` is that of its first line.

    `is_task` says that students are meant to see the code, even if it needs a solution's variables.
    """
    options = {
        "hide-code": hide_code,
        "fold-code": fold_code and not hide_code,
        "hide-output": hide_output,
        "hide-warnings": hide_warnings and not hide_output,
        "may-raise": may_raise,
        "is_task": is_task,
    }
    return Node("cell", place, source, [], name, list(caption), options)


def bibliography(place: Place) -> Node:
    """What stands where the source listed the works of the whole course."""
    return paragraph(place, [text(place, "Each page ends with the works that it cites.")])


def math(place: Place, latex: str, *, display: bool = False, name: str = "") -> Node:
    """Without its dollars. A displayed one may stand among blocks or in a paragraph."""
    return Node("math", place, latex, name=name, options={"display": display})


def link(place: Place, address: str, inline: Iterable[Node] = (), tooltip: str = "") -> Node:
    """To the web, a source file, its built page, an anchor or a label. The text may be empty."""
    return Node("link", place, address, list(inline), options={"tooltip": tooltip})


def reference(place: Place, label: str, inline: Iterable[Node] = ()) -> Node:
    """To a name in any document. With no text, it shows its target's number or title."""
    return Node("reference", place, label, list(inline))


def citation(
    place: Place, works: Iterable[Cited], form: Literal["brackets", "sentence", "year"] = "brackets"
) -> Node:
    return Node("citation", place, options={"works": list(works), "form": form})


def image(place: Place, address: str, alt: str = "", width: str = "", height: str = "") -> Node:
    """Inline. The address may be a `data:` one."""
    return Node("image", place, address, options={"alt": alt, "width": width, "height": height})


def figure(place: Place, picture: Node, caption: Iterable[Node] = (), name: str = "") -> Node:
    """A block, of one `image`."""
    return Node("figure", place, "", [picture], name, list(caption))


def video(place: Place, address: str, title: str = "") -> Node:
    """A block."""
    return Node("video", place, address, options={"title": title})
