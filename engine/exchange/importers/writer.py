"""A finished document, in the syntax of a lesson."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from urllib.parse import quote

from engine.exchange.importers.document import Document, Node, plain_text
from engine.exchange.importers.escaping import attribute, backticks, escape
from engine.markup.spans import SPAN

NAMED_KINDS = ("heading", "figure", "block", "math")
"""Our syntax can name these. Any other gets an HTML anchor before it."""

_MARKS = {"emphasis": ("*", "em"), "strong": ("**", "strong"), "strike": ("~~", "del")}
_RULES = {"left": ":--", "center": ":-:", "right": "--:"}
_FLAGS = ("may-raise", "hide-code", "fold-code", "hide-output", "hide-warnings")
_LENGTH = re.compile(r"\d+(?:\.\d+)?(?:%|px|r?em|cm|mm|in|pt)?")


def lesson_text(document: Document) -> str:
    keys = {"title": document.title, "summary": document.summary}
    lines = [f"{key}: {_yaml(value)}" for key, value in keys.items() if value]
    lines += ["draft: true"] * document.draft
    front_matter = "\n".join(["---", *lines, "---\n\n"]) if lines else ""
    return f"{front_matter}{_blocks(document.nodes)}\n"


def _yaml(text: str) -> str:
    text = re.sub(r"\{(?=[{%])", "{ ", " ".join(text.split()))
    return text if re.fullmatch(r"\w[\w ]*", text) else json.dumps(text, ensure_ascii=False)


def _blocks(nodes: list[Node], gap: str = "\n\n") -> str:
    parts: list[str] = []
    follows_list = False
    for node in _with_joined_solutions(nodes):
        if node.name and node.kind not in NAMED_KINDS:
            parts.append(_anchor(node))
        has_caption = node.title and node.kind in ("table", "code", "cell")
        caption = [_marked("emphasis", _inline(node.title))] if has_caption else []
        if caption and node.kind == "code" and node.options["language"] != "mermaid":
            parts.append(caption.pop())  # It is often the name of the file.
        if written := _block(node):
            # Two lists in a row would be read as one.
            parts += ["<!-- -->"] * (follows_list and node.kind == "list") + [written]
            follows_list = node.kind == "list"
        parts += caption
    return gap.join(parts)


def _with_joined_solutions(nodes: list[Node]) -> list[Node]:
    joined: list[Node] = []
    for node in nodes:
        follows_one = joined and joined[-1].is_block("solution")
        if follows_one and node.is_block("solution") and not (node.name or node.title):
            joined[-1] = replace(joined[-1], children=joined[-1].children + node.children)
        else:
            joined.append(node)
    return joined


def _block(node: Node) -> str:
    match node.kind:
        case "heading":
            words = _inline(node.children, one_line=True)
            words = re.sub(r"(?<!&)#$", "&#35;", words)
            return f"{'#' * node.options['level']} {words}{_name(node)}" if words else _anchor(node)
        case "block":
            opening = f"::: {node.text} {_inline(node.title, one_line=True)}".rstrip() + _name(node)
            return "\n".join(filter(None, [opening, _blocks(node.children), ":::"]))
        case "code":
            return _fence(node.text, re.sub(r"^run$|[^\w+#-]", "", node.options["language"]))
        case "cell":
            return _fence(node.text, " ".join(["python run", *filter(node.options.get, _FLAGS)]))
        case "math":
            return f"$$\n{node.text}\n$$"
        case "figure":
            return _image(node.children[0], node)
        case "video":
            title = json.dumps(node.options["title"] or "Video", ensure_ascii=False)
            return f"{{{{ video({json.dumps(node.text)}, title={title}) }}}}"
        case "list":
            return _list(node)
        case "table":
            return _table(node)
        case "quote":
            return _indented(_blocks(node.children), "> ", "> ")
        case "footnote":
            return _indented(_blocks(node.children), f"[^{node.text}]: ", "    ")
        case "meaning":
            return _indented(_blocks(node.children), ":   ", "    ")
        case "definitions" | "group":
            return _blocks(node.children)
        case "rule":
            return "***"
        case "html":
            return node.text.strip()
        case "anchor":
            return ""
    inline = node.children if node.kind in ("paragraph", "term") else [node]
    written = _inline(inline, starts_line=True, one_line=node.kind == "term")
    # A tag alone on the first line would make the whole paragraph HTML.
    return re.sub(r"\A(<[^<>]*>) *\n", r"\1 ", written)


def _name(node: Node) -> str:
    return f" {{#{node.name}}}" if node.name else ""


def _anchor(node: Node) -> str:
    return f'<span id="{node.name}"></span>' if node.name else ""


def _fence(code: str, info: str) -> str:
    mark, code = backticks(code, 3), code.strip("\n").rstrip()
    return f"{mark}{info}\n{code}\n{mark}" if code else ""


def _indented(text: str, first: str, rest: str) -> str:
    lines = enumerate(text.split("\n"))
    margins = ((rest if row else first, line) for row, line in lines)
    return "\n".join(margin + line if line else margin.rstrip() for margin, line in margins)


def _list(node: Node) -> str:
    def is_simple(item: Node) -> bool:
        kinds = [child.kind for child in item.children if not child.name]
        return (
            len(kinds) == len(item.children) and kinds[1:] in ([], ["list"]) and "html" not in kinds
        )

    start = node.options["start"]
    gap = "\n" if node.options["tight"] and all(map(is_simple, node.children)) else "\n\n"
    marks = ("- " if start is None else f"{start + n}. " for n in range(len(node.children)))
    return gap.join(
        _indented(_blocks(item.children, gap), mark, " " * len(mark))
        for mark, item in zip(marks, node.children, strict=True)
    )


def _table(node: Node) -> str:
    rows = [[_table_cell(cell) for cell in row.children] for row in node.children]
    width = max(map(len, rows), default=0)
    header = rows.pop(0) if rows and node.options["has_header"] else []
    sides = [*node.options["align"], *[""] * width][:width]
    lines = [header, [_RULES.get(side, "---") for side in sides], *rows]
    cells = ((cell for cell, _ in zip_longest(line, sides, fillvalue="")) for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells) if width else ""


def _table_cell(cell: Node) -> str:
    """It has one line, so its blocks are parted by line breaks."""

    def flat(nodes: list[Node]) -> Iterator[Node]:
        for node in nodes:
            if node.kind in ("paragraph", "item", "list", "quote", "block", "heading", "figure"):
                yield from flat([*node.title, *node.children])
                yield Node("tag", node.place, "<br>")
            else:
                kind = {"code": "code_span", "cell": "code_span", "html": "tag"}.get(node.kind)
                yield Node(kind, node.place, node.text) if kind else node

    written = _inline([*flat(cell.children)], one_line=True, also="|")
    return re.sub("(<br>)+$", "", written)


def _inline(
    nodes: list[Node], *, starts_line: bool = False, one_line: bool = False, also: str = ""
) -> str:
    return _run(nodes, starts_line, also + "\n" * one_line).strip(" \t\n")


def _run(nodes: list[Node], starts_line: bool, also: str) -> str:
    """A line break in `also` keeps it all on one line."""
    written = ""
    nodes = _with_joined_text(nodes)
    for node, after in zip_longest(nodes, nodes[1:]):
        if node.kind == "text":
            words = re.sub(r"[ \t]*\n[ \t\n]*", " " if "\n" in also else "\n", node.text)
            at_start = written.rstrip(" ").endswith("\n") or (starts_line and not written.strip())
            written += escape(words, starts_line=at_start, also=also.replace("\n", ""))
        else:
            following = after.text[:1] if after and after.kind == "text" else "0" * bool(after)
            written += _span(node, also, written[-1:], following)
    return written.replace("\n", " ") if "\n" in also else re.sub(r"\n\s*\n", "\n", written)


def _with_joined_text(nodes: list[Node]) -> list[Node]:
    joined: list[Node] = []
    for node in nodes:
        for each in _with_joined_text(node.children) if node.kind == "group" else [node]:
            if each.kind == "text" and joined and joined[-1].kind == "text":
                joined[-1] = Node("text", each.place, joined[-1].text + each.text)
            elif each.text or each.kind not in ("text", "tag"):
                joined.append(each)
    return joined


def _span(node: Node, also: str, before: str, after: str) -> str:
    """`before` and `after` are the characters around it."""
    match node.kind:
        case "emphasis" | "strong" | "strike":
            return _marked(node.kind, _run(node.children, False, also), before)
        case "code_span":
            code = node.text.replace("\n", " ")
            mark, space = backticks(code, 1), " " * ("`" in code)
            return f"{'<!---->' * (before == '`')}{mark}{space}{code}{space}{mark}" if code else ""
        case "math":
            return _formula(node, before, after)
        case "link":
            tooltip = f' "{attribute(words)}"' if (words := node.options.get("tooltip")) else ""
            return f"[{_run(node.children, False, also + '[]')}]({_address(node.text)}{tooltip})"
        case "image":
            return _image(node)
        case "line_break":
            return "<br>" if "\n" in also else "<br>\n"
        case "footnote_mark":
            return f"[^{node.text}]"
        case "inline_note":
            return f"^[{_run(node.children, False, also + '[]')}]"
        case "anchor":
            return _anchor(node)
        case "tag" | "syntax":
            return node.text
    return _run(node.children, False, also)


def _marked(kind: str, inner: str, before: str = "") -> str:
    mark, tag = _MARKS[kind]
    if not inner.strip():
        return inner
    if inner != inner.strip() or mark[0] in inner or before == mark[0]:
        return f"<{tag}>{inner}</{tag}>"
    return f"{mark}{inner}{mark}"


def _formula(node: Node, before: str, after: str) -> str:
    latex = node.text.replace("\n", " ")
    if node.options["display"]:
        return f"$$ {latex} $$"
    found = SPAN.fullmatch(f"${latex}$")
    fits = found and found["dollar"] and not after.isdigit() and before != "$"
    return f"${latex}$" if fits else f"\\({latex}\\)"


def _address(address: str) -> str:
    return quote(address, safe="%/:?#@!&+,;=~")


def _image(image: Node, figure: Node | None = None) -> str:
    options, alt = image.options, " ".join(image.options["alt"].split())
    sizes = {side: str(options[side]).replace(" ", "") for side in ("width", "height")}
    chosen = [f"{side}={size}" for side, size in sizes.items() if _LENGTH.fullmatch(size)][:1]
    words = escape(alt, also="[]|")
    if figure:
        words = _inline(figure.title, one_line=True, also="[]")
        chosen.insert(0, f"#{figure.name}")
        if alt and alt != plain_text(figure.title):
            chosen.append('alt="{}"'.format(re.sub(r'["{}\\]', "", alt)))
    return f"![{words}]({_address(image.text)})" + (f"{{{' '.join(chosen)}}}" if chosen else "")
