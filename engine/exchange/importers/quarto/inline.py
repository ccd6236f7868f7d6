"""From Pandoc's inline elements to nodes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any

from engine.exchange.importers import document
from engine.exchange.importers.document import Cited, Node
from engine.exchange.importers.line_finder import LineFinder
from engine.exchange.importers.quarto.conditions import audience, names_answers
from engine.exchange.importers.quarto.pandoc import Element
from engine.exchange.importers.source import Source
from engine.exchange.importers.summary import Place

_STYLES = {"Emph": "emphasis", "Strong": "strong", "Strikeout": "strike"}
_TAGS = {"Underline": "u", "Superscript": "sup", "Subscript": "sub", "mark": "mark"}
_TEXT = {"Str": "", "Space": " ", "SoftBreak": "\n"}
_CROSS_REFERENCE = re.compile(
    r"(?i)(?:fig|tbl|lst|tip|nte|wrn|imp|cau|thm|lem|cor|prp|cnj|def|exm|exr|sol|rem|alg|eq|sec)-"
)
_EQUATION_LABEL = re.compile(r"\s*+\{#(eq-[^\s{}]++)[^{}]*+\}")
_INLINE_CELL = re.compile(r"\{(\w+)\}\s+(.+)", re.DOTALL)
_MATH = re.compile(
    r"\\(?:(?:re)?newcommand|def\b|DeclareMathOperator"
    r"|begin\{(?:equation|align|gather|multline|eqnarray|flalign|split|cases|array|\w?matrix))"
)
_ESCAPE = re.compile(r"\\[a-zA-Z](?![a-zA-Z{]).*")
"""Such as `\\n` or `\\d`, which a course on programming means as text."""
_PAGE_LAYOUT = re.compile(r"\\(?:newpage|pagebreak|clearpage|noindent|[vh]space|\w+skip)\b")


class InlineReader:
    def __init__(self, source: Source, metadata: Mapping[str, Any], finder: LineFinder) -> None:
        self.source, self.metadata, self.finder = source, metadata, finder
        self.before: list[Node] = []
        """Cells that must run before the block that is being read."""
        self.after: list[Node] = []
        """Answers that were cut out of it."""
        self.notes: list[tuple[Node, list[Element]]] = []
        """Each footnote's mark, and its blocks."""
        self._values = 0

    def read(self, elements: Sequence[Element]) -> list[Node]:
        nodes: list[Node] = []
        for is_text, run in groupby(elements, lambda element: element["t"] in _TEXT):
            if is_text:
                words = "".join(element.get("c") or _TEXT[element["t"]] for element in run)
                nodes.append(document.text(self.finder.follow(words), words))
            else:
                nodes += (node for element in run for node in self._element(element))
        for formula, following in pairwise(nodes):
            is_labelled = formula.kind == "math" and following.kind == "text"
            if is_labelled and (label := _EQUATION_LABEL.match(following.text)):
                formula.name, following.text = label[1], following.text[label.end() :]
        return nodes

    def raw(self, form: str, text: str, kind: str) -> list[Node]:
        place = self.finder.follow(text)
        if form in ("html", "html4", "html5"):
            return [Node(kind, place, text)]
        if form == "tex" and _MATH.match(text):
            return [document.math(place, text, display=True)]
        if form == "tex" and (label := re.fullmatch(r"\\(?:eq)?ref\{(.*)\}", text.strip())):
            return [document.reference(place, label[1])]
        if form == "tex" and kind == "tag" and _ESCAPE.fullmatch(text):
            return [document.text(place, text)]
        if not _PAGE_LAYOUT.match(text):
            self.source.note(place, f"dropped raw {form}, which no web page shows: {text[:30]!r}")
        return []

    def _element(self, element: Element) -> list[Node]:
        kind, content, place = element["t"], element.get("c", []), self.finder.place
        match kind:
            case "LineBreak":
                return [Node("line_break", place)]
            case "Emph" | "Strong" | "Strikeout":
                return [Node(_STYLES[kind], place, children=self.read(content))]
            case "Underline" | "Superscript" | "Subscript":
                return _tagged(_TAGS[kind], self.read(content), place)
            case "Quoted":
                marks = "‘’" if content[0]["t"] == "SingleQuote" else "“”"
                start, end = (document.text(place, mark) for mark in marks)
                return [start, *self.read(content[1]), end]
            case "Code":
                return [self._code(content[1])]
            case "Math":
                display = content[0]["t"] == "DisplayMath"
                return [document.math(self.finder.follow(content[1]), content[1], display=display)]
            case "RawInline":
                return self.raw(content[0], content[1], "tag")
            case "Link" | "Image":
                return [self._link(kind, *content)]
            case "Cite":
                return self._cite(*content)
            case "Span":
                return self._span(*content)
            case "Note":
                mark = Node("footnote_mark", place, f"note-{len(self.notes) + 1}")
                self.notes.append((mark, content))
                return [mark]
        return self.read(content)

    def _code(self, text: str) -> Node:
        place, cell = self.finder.follow(text), _INLINE_CELL.fullmatch(text)
        if cell and cell[1] == "python" and self.metadata.get("eval") is not False:
            self._values += 1
            name = f"inline_{self._values}"
            code = f"{name} = str({cell[2].strip()})"
            self.before.append(document.cell(place, code, hide_code=True, hide_output=True))
            return Node("syntax", place, f"{{{{ {name} }}}}")
        if cell and cell[1] in ("python", "r", "julia", "ojs"):
            self.source.note(place, f"this inline {cell[1]} code is shown, and not run")
            return Node("code_span", place, cell[2])
        return Node("code_span", place, re.sub(r"^\{(\{+\w+\}+)\}(?= )", r"\1", text))

    def _link(self, kind: str, attributes: Any, label: list[Element], target: list[str]) -> Node:
        name, classes, pairs = attributes
        words, options = self.read(label), dict(pairs)
        if kind == "Link":
            place = words[0].place if words else self.finder.place
            link = document.link(place, target[0], words, target[1])
            link.options["is_video"] = "video" in classes
            return link
        alt = options.get("fig-alt") or options.get("alt") or document.plain_text(words)
        size = (options.get(side, "") for side in ("width", "height"))
        image = document.image(self.finder.follow(target[0]), target[0], alt, *size)
        image.name = name
        return image

    def _span(self, attributes: Any, content: list[Element]) -> list[Node]:
        name, classes, pairs = attributes
        waiting = len(self.before)
        nodes = self.read(content)
        place = nodes[0].place if nodes else self.finder.place
        seen_by = audience(classes, dict(pairs), self.metadata)
        if seen_by != "everyone" or any(map(names_answers, classes)):
            blocks = [*self.before[waiting:], document.paragraph(place, nodes)]
            del self.before[waiting:]
            if seen_by == "nobody":
                self.source.note(place, "dropped text that is meant for another format")
            else:
                self.source.note(place, "moved hidden text into a solution after its paragraph")
                self.after.append(document.block(place, "solution", blocks))
            return []
        if "mark" in classes:
            nodes = _tagged("mark", nodes, place)
        return [Node("anchor", place, name=name), *nodes] if name else nodes

    def _cite(self, citations: list[Any], typed: list[Element]) -> list[Node]:
        place = self.finder.follow(citations[0]["citationId"])
        works = [one for one in citations if not _CROSS_REFERENCE.match(one["citationId"])]
        if works and not (self.metadata["bibliography"] or self.metadata.get("references")):
            return [document.text(place, self._words(typed))]  # As Quarto shows a @handle.
        nodes = [node for one in citations if one not in works for node in self._cross(one, place)]
        if works:
            forms: Any = {"AuthorInText": "sentence", "SuppressAuthor": "year"}
            cited = (
                Cited(
                    work["citationId"],
                    self._words(work["citationPrefix"]),
                    self._words(work["citationSuffix"]).lstrip(", "),
                )
                for work in works
            )
            form = forms.get(works[0]["citationMode"]["t"], "brackets")
            nodes += [document.text(place, ", "), document.citation(place, cited, form)]
        return nodes[1:]

    def _cross(self, citation: Any, place: Place) -> Iterator[Node]:
        """With a comma before it. A reference here names its kind, so needs no prefix."""
        label = citation["citationId"][0].lower() + citation["citationId"][1:]
        yield document.text(place, ", ")
        if label.startswith("eq-") and citation["citationMode"]["t"] != "SuppressAuthor":
            yield document.text(place, f"{self._words(citation['citationPrefix']) or 'Equation'} ")
        yield document.reference(place, label)
        yield from self.read(citation["citationSuffix"])

    def _words(self, elements: list[Element]) -> str:
        with self.finder.aside():
            return document.plain_text(self.read(elements))


def _tagged(tag: str, nodes: list[Node], place: Place) -> list[Node]:
    return [Node("tag", place, f"<{tag}>"), *nodes, Node("tag", place, f"</{tag}>")]
