"""The directives of MyST, Sphinx and the extensions that Jupyter Book brings."""

import csv
import re
import textwrap
from pathlib import Path

from engine.exchange.importers import document
from engine.exchange.importers.commonmark import Converter
from engine.exchange.importers.document import Node
from engine.exchange.importers.jupyter.files import Cell
from engine.exchange.importers.jupyter.notebook import CellReader
from engine.exchange.importers.myst.options import Directive
from engine.exchange.importers.myst.roles import term_label
from engine.exchange.importers.myst.values import Values
from engine.exchange.importers.source import Source, load_yaml, split_front_matter
from engine.faults import CourseError

GATE = "gate"
"""The kind of node that starts or ends a block. One that starts holds that block."""

_CALLOUTS = (
    "note",
    "tip",
    "hint",
    "important",
    "warning",
    "caution",
    "attention",
    "danger",
    "error",
)
_TITLED = {
    **dict.fromkeys(
        ("admonition", "topic", "sidebar", "margin", "aside", "card", "grid-item-card"), "note"
    ),
    **dict.fromkeys(("dropdown", "toggle"), "details"),
    **dict.fromkeys(("tab-item", "tabbed", "tab", "group-tab"), "tab"),
    **dict.fromkeys(("tab-set", "tabs"), "tabs"),
    "exercise": "exercise",
}
_NAMED_NOTES = {
    "seealso": "See also",
    "versionadded": "New in",
    "versionchanged": "Changed in",
    "deprecated": "Deprecated since",
}
_SAME_AS = {
    **dict.fromkeys(("code-block", "sourcecode"), "code"),
    **dict.fromkeys(("epigraph", "pull-quote", "highlights", "blockquote"), "quote"),
    **dict.fromkeys(
        ("div", "container", "grid", "grid-item", "card-carousel", "centered", "compound"), "plain"
    ),
    **dict.fromkeys(("youtube", "iframe"), "video"),
    **dict.fromkeys(("glue", "glue:", "glue:any", "glue:figure", "glue:math", "glue:md"), "glue"),
    **dict.fromkeys(("tableofcontents", "toc", "toctree"), "sections"),
    "ifconfig": "only",
    "raw-cell": "code-cell",
}
_SHOW_NOTHING = ("index", "contents", "meta", "highlight", "tabularcolumns", "footbibliography")
_ANSWER = re.compile(r"solution|answer|instructor|teacher|hidden|secret|private")
_DEEPEST_INCLUDE = 10


def code_cell(directive: Directive, source: Source) -> Cell:
    try:
        metadata = load_yaml(directive.yaml, directive.place)
    except CourseError:
        metadata = None
    metadata = metadata if isinstance(metadata, dict) else dict(directive.options)
    text, place = directive.body, directive.body_place
    if "load" in metadata and (loaded := source.include(str(metadata["load"]), directive.place)):
        text = loaded[1]
    return Cell("code" if directive.name == "code-cell" else "raw", text, place, metadata)


class Directives:
    """Each `_on_NAME` takes the directive of that name."""

    def __init__(self, converter: Converter, values: Values) -> None:
        self._converter, self._source, self._values = converter, converter.source, values
        self._including: list[Path] = []

    def nodes(self, directive: Directive) -> list[Node]:
        name, place = directive.name, directive.place
        kind, _, edge = name.rpartition("-")
        if edge in ("start", "end") and kind in ("exercise", "solution"):
            opened = self.nodes(directive._replace(name=kind)) if edge == "start" else []
            if edge == "end" and directive.body.strip():
                return [*self._body(directive), Node(GATE, place, kind)]
            for block in opened:
                block.options[GATE] = kind
            return [Node(GATE, place, kind, opened)]
        is_hidden = name == "exercise" and "hidden" in directive.options
        if is_hidden or _ANSWER.search(" ".join([name, *directive.classes])):
            return [self._hidden(directive)]
        if method := getattr(self, "_on_" + _SAME_AS.get(name, name).replace("-", "_"), None):
            return list(method(directive))
        if name in _CALLOUTS:
            if directive.argument and not directive.body.strip():
                directive = directive._replace(argument="", body=directive.argument)
            return [self._block(directive, name)]
        if name in _NAMED_NOTES:
            title = f"{_NAMED_NOTES[name]} {directive.argument * (name != 'seealso')}"
            body = f"{directive.argument * (name == 'seealso')}\n{directive.body}"
            return [self._block(directive._replace(argument=title, body=body), "note")]
        if name in _TITLED or name.startswith("prf:") or name == "proof":
            styles = [
                word for word in directive.classes if word in _CALLOUTS and name == "admonition"
            ]
            return [
                self._block(
                    directive, styles[0] if styles else _TITLED.get(name, name.removeprefix("prf:"))
                )
            ]
        if name in _SHOW_NOTHING:
            return []
        if name == "eval-rst" or not directive.body.strip():
            self._source.note(place, f"dropped the directive {name}")
            return []
        self._source.note(place, f"dropped the directive {name}, and kept its text")
        return self._on_plain(directive)

    def _body(self, directive: Directive) -> list[Node]:
        return self._converter.blocks(directive.body, directive.body_place)

    def _inline(self, directive: Directive, text: str) -> list[Node]:
        return self._converter.inline(text, directive.place) if text else []

    def _block(self, directive: Directive, kind: str) -> Node:
        if directive.name.endswith("card"):  # These lines part a card's header and footer.
            directive = directive._replace(
                body=re.sub(r"(?m)^(?:\^{3,}|\+{3,})$", "", directive.body)
            )
        title, place = self._inline(directive, directive.argument), directive.place
        if address := directive.options.get("link"):
            title = [document.link(place, address, title)]
        if {"dropdown", "toggle"} & {*directive.classes} and kind in (*_CALLOUTS, "note"):
            kind, title = "details", title or [document.text(place, kind.capitalize())]
        return document.block(place, kind, self._body(directive), title, directive.label)

    def _hidden(self, directive: Directive) -> Node:
        """The argument of `{solution}` is its exercise's label."""
        if directive.name != "solution":
            self._source.note(
                directive.place, "students won't see this, as it looks like an answer"
            )
        is_label = directive.name == "solution"
        return self._block(directive._replace(argument="") if is_label else directive, "solution")

    def _on_plain(self, directive: Directive) -> list[Node]:
        if _ANSWER.search(directive.argument.lower()):
            return [self._hidden(directive._replace(argument=""))]
        anchor = [Node("anchor", directive.place, name=directive.label)] * bool(directive.label)
        return [*anchor, *self._body(directive)]

    def _on_only(self, directive: Directive) -> list[Node]:
        condition = " ".join(re.findall(r"[^\s()]+", directive.argument.lower()))
        if re.fullmatch(
            r"(?:\w+ or )*(?:builder_|format_)?html(?: or \w+)*|not (?:latex|pdf|epub)", condition
        ):
            return self._body(directive)
        if re.fullmatch(r"latex|pdf|epub|jupyter|not html", condition):
            self._source.note(directive.place, f"dropped what is only for {condition}")
            return []
        return [self._hidden(directive._replace(argument=""))]

    def _on_quote(self, directive: Directive) -> list[Node]:
        body = re.sub(r"(?m)^---? (?=\S)", "— ", f"{directive.argument}\n{directive.body}")
        return [Node("quote", directive.place, children=self._body(directive._replace(body=body)))]

    def _on_rubric(self, directive: Directive) -> list[Node]:
        words = Node(
            "strong", directive.place, children=self._inline(directive, directive.argument)
        )
        return [document.paragraph(directive.place, [words])]

    def _on_sections(self, directive: Directive) -> list[Node]:
        return [Node("contents", directive.place)]

    def _on_bibliography(self, directive: Directive) -> list[Node]:
        self._source.note(
            directive.place, "dropped the bibliography: each page lists what it cites"
        )
        return [] if "filter" in directive.options else [document.bibliography(directive.place)]

    def _on_math(self, directive: Directive) -> list[Node]:
        latex = f"{directive.argument}\n{directive.body}"
        return [document.math(directive.place, latex, display=True, name=directive.label)]

    def _on_code(self, directive: Directive) -> list[Node]:
        caption = self._inline(directive, directive.options.get("caption", ""))
        language = re.sub(r"^ipython3?$", "python", directive.argument)
        return [document.code(directive.place, directive.body, language, caption, directive.label)]

    def _on_mermaid(self, directive: Directive) -> list[Node]:
        return self._on_code(directive._replace(argument="mermaid"))

    def _on_code_cell(self, directive: Directive) -> list[Node]:
        cell = self._values.keep(code_cell(directive, self._source))
        return CellReader(self._source, self._converter.blocks).nodes(cell)

    def _on_glue(self, directive: Directive) -> list[Node]:
        caption = self._inline(directive, directive.body.strip())
        return self._values.shown(directive.argument, directive.place, caption, directive.label)

    def _on_raw(self, directive: Directive) -> list[Node]:
        if directive.argument.lower() == "html":
            return [Node("html", directive.body_place, directive.body)]
        self._source.note(directive.place, f"dropped what is only for {directive.argument}")
        return []

    def _on_video(self, directive: Directive) -> list[Node]:
        address = directive.argument
        if directive.name == "youtube" and "/" not in address:
            address = f"https://www.youtube.com/watch?v={address}"
        return [
            document.video(directive.place, address, directive.options.get("title", "")),
            *self._body(directive),
        ]

    def _picture(self, directive: Directive) -> Node:
        alt, width, height = (directive.options.get(key, "") for key in ("alt", "width", "height"))
        return document.image(directive.place, directive.argument, alt, width, height)

    def _on_image(self, directive: Directive) -> list[Node]:
        paragraph = document.paragraph(directive.place, [self._picture(directive)])
        paragraph.name = directive.label
        return [paragraph]

    def _on_figure(self, directive: Directive) -> list[Node]:
        """Its first paragraph is the caption. With no address, the pictures are in the body."""
        body = self._body(directive)
        if not directive.argument:
            return [Node("anchor", directive.place, name=directive.label), *body]
        caption = body.pop(0).children if body and body[0].kind == "paragraph" else []
        return [
            document.figure(directive.place, self._picture(directive), caption, directive.label),
            *body,
        ]

    def _on_figure_md(self, directive: Directive) -> list[Node]:
        body, name = self._body(directive), directive.label or directive.argument
        first = body[0].children if len(body) == 2 else []
        if [node.kind for node in first] == ["image"]:
            return [document.figure(directive.place, first[0], body[1].children, name)]
        return [Node("anchor", directive.place, name=name), *body]

    def _on_table(self, directive: Directive) -> list[Node]:
        body = self._body(directive)
        for table in [node for node in body if node.kind == "table"][:1]:
            table.title, table.name = self._inline(directive, directive.argument), directive.label
        return body

    def _on_list_table(self, directive: Directive) -> list[Node]:
        body = self._body(directive)
        rows = [item.children for node in body for item in node.children]
        if [node.kind for node in body] != ["list"] or any(
            [n.kind for n in row] != ["list"] for row in rows
        ):
            self._source.note(directive.place, "this table is no list of lists, so it stays a list")
            return body
        return self._table(directive, [[cell.children for cell in row[0].children] for row in rows])

    def _on_csv_table(self, directive: Directive) -> list[Node]:
        options, text = directive.options, directive.body
        if "file" in options and (
            included := self._source.include(options["file"], directive.place)
        ):
            text = included[1]
        lines = f"{options.get('header', '')}\n{text}".splitlines(keepends=True)
        delimiter = {"tab": "\t", "space": " "}.get(
            options.get("delim", ""), options.get("delim") or ","
        )
        rows = filter(None, csv.reader(lines, skipinitialspace=True, delimiter=delimiter[0]))
        return self._table(
            directive, [[self._inline(directive, cell) for cell in row] for row in rows]
        )

    def _table(self, directive: Directive, rows: list[list[list[Node]]]) -> list[Node]:
        has_header = (
            "header" in directive.options or directive.options.get("header-rows", "0") != "0"
        )
        caption = self._inline(directive, directive.argument)
        return [
            document.table(
                directive.place, rows, has_header=has_header, caption=caption, name=directive.label
            )
        ]

    def _on_glossary(self, directive: Directive) -> list[Node]:
        """A meaning is indented under its term, or follows a colon."""
        text = re.sub(r"(?m)^:(?= )", " ", textwrap.dedent(directive.body))
        nodes = []
        for entry in re.finditer(r"(?m)^(\S.*)\n?((?:[ \t].*\n?|\n)*)", text):
            place = directive.body_place.down(text.count("\n", 0, entry.start()))
            title = self._converter.inline(entry[1], place)
            meaning = self._converter.blocks(textwrap.dedent(entry[2]), place.down(1))
            nodes.append(
                document.block(
                    place, "definition", meaning, title, term_label(document.plain_text(title))
                )
            )
        return nodes

    def _on_literalinclude(self, directive: Directive) -> list[Node]:
        included = self._source.include(directive.argument, directive.place)
        if not included:
            return []
        language = directive.options.get("language") or included[0].suffix[1:]
        excerpt = self._excerpt(directive, included[1])
        code = self._on_code(directive._replace(argument=language, body=excerpt))
        for node in code:
            node.place = node.place._replace(file=included[0], line=1, cell=0)
        return code

    def _on_include(self, directive: Directive) -> list[Node]:
        if {"literal", "code"} & directive.options.keys():
            return self._on_literalinclude(directive)
        included = self._source.include(directive.argument, directive.place)
        if not included:
            return []
        file, text = included
        if (
            file in (self._source.path, *self._including)
            or len(self._including) >= _DEEPEST_INCLUDE
        ):
            self._source.note(
                directive.place, f"did not include {directive.argument} inside itself"
            )
            return []
        place = directive.place._replace(file=file, line=1, cell=0)
        self._including.append(file)
        nodes = self._converter.blocks(
            self._excerpt(directive, split_front_matter(text, place)[1]), place
        )
        self._including.pop()
        return nodes

    def _excerpt(self, directive: Directive, text: str) -> str:
        """What the options choose. If that can't be told, nothing, as the rest may be an answer."""
        options, lines = directive.options, text.split("\n")
        try:
            if name := options.get("pyobject"):
                found = re.search(
                    rf"(?m)^(?:def|class) {re.escape(name)}\b.*\n(?:[ \t)].*\n?|\n)*", text
                )
                if not found:
                    raise ValueError(name)
                lines = found[0].split("\n")
            lines = lines[
                int(options.get("start-line", 0)) : int(options.get("end-line", len(lines)))
            ]
            for key, offset in (
                ("start-after", 1),
                ("start-at", 0),
                ("end-before", 0),
                ("end-at", 1),
            ):
                if key in options:
                    row = [options[key] in line for line in lines].index(True) + offset
                    lines = lines[row:] if key.startswith("start") else lines[:row]
            if "lines" in options:
                ranges = (part.strip().partition("-") for part in options["lines"].split(","))
                lines = [
                    line
                    for a, dash, b in ranges
                    for line in lines[int(a or 1) - 1 : int(b or len(lines)) if dash else int(a)]
                ]
        except ValueError:
            self._source.note(
                directive.place, f"did not include {directive.argument}, as it has no such part"
            )
            return ""
        return "\n".join(lines)
