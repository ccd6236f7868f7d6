"""MyST's own tokens as nodes."""

import functools
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.tree import SyntaxTreeNode
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser

from engine.exchange.importers import document
from engine.exchange.importers.commonmark import Converter
from engine.exchange.importers.document import Node
from engine.exchange.importers.math_rules import math_plugin
from engine.exchange.importers.myst.book import nested
from engine.exchange.importers.myst.directives import Directives
from engine.exchange.importers.myst.options import read_directive
from engine.exchange.importers.myst.roles import at_signs, role
from engine.exchange.importers.myst.values import Values
from engine.exchange.importers.source import Source
from engine.exchange.importers.summary import Place

_EXTENSIONS = (
    "colon_fence",
    "deflist",
    "strikethrough",
    "substitution",
    "attrs_inline",
    "attrs_block",
)
_TYPOGRAPHY = ("replacements", "smartquotes")
_MOST_SUBSTITUTIONS = 10_000


@functools.cache
def _parser(typography: tuple[str, ...]) -> MarkdownIt:
    config = MdParserConfig(enable_extensions={*_EXTENSIONS, *typography})
    parser = create_md_parser(config, RendererHTML).use(math_plugin)
    parser.options["maxNesting"] = 100
    parser.validateLink = bool  # type: ignore[assignment]
    return parser.disable(["front_matter", "wordcount"])


class MystConverter(Converter):
    def __init__(self, source: Source, keys: dict[str, Any]) -> None:
        settings = source.contents.settings
        chosen = settings.get("extensions", ())
        super().__init__(source, _parser(tuple(name for name in _TYPOGRAPHY if name in chosen)))
        self.values = Values(source)
        self._directives = Directives(self, self.values)
        own = nested(keys, "myst", "substitutions") or keys.get("substitutions")
        self._substitutions = {
            **settings.get("substitutions", {}),
            **(own if isinstance(own, dict) else {}),
        }
        self._expanding: list[str | Path] = []
        self._expanded = 0

    def prose(self, text: str, place: Place) -> list[Node]:
        """A Markdown cell, after any code that its values need."""
        nodes = self.blocks(text, place)
        return [*self.values.take_cells(), *nodes]

    def nodes(self, tokens: Iterable[SyntaxTreeNode]) -> list[Node]:
        nodes: list[Node] = []
        for token in tokens:
            own = super().nodes([token])
            if own and (name := token.attrs.get("id")):
                own.insert(0, Node("anchor", own[0].place, name=str(name)))
            nodes += own
        return nodes

    def on_fence(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        if directive := read_directive(token.info, token.content, place):
            return self._directives.nodes(directive)
        return super().on_fence(token, place)

    def on_colon_fence(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        """With no braces it is a plain container, and its word is a class."""
        word, _, rest = token.info.strip().partition(" ")
        info = token.info if word.startswith("{") else f"{{{word or 'div'}}} {rest}"
        directive = read_directive(info, token.content, place)
        directive = directive or read_directive(f"{{div}} {token.info}", token.content, place)
        return self._directives.nodes(directive) if directive else []

    def on_paragraph(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        inline = token.children[0].children if token.children else []
        if (
            len(inline) == 1
            and inline[0].type == "myst_role"
            and inline[0].meta["name"] in ("glue", "glue:", "glue:any")
        ):
            return self.values.shown(inline[0].content, place)
        return [document.paragraph(place, self.children(token))]

    def on_text(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        if "@" in token.content and self.source.contents.settings.get("at_signs"):
            return at_signs(token.content, place)
        return [document.text(place, token.content)]

    def on_span(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        return self.children(token)

    def on_link(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        (link,) = super().on_link(token, place)
        scheme, _, rest = link.text.partition(":")
        if scheme in ("project", "path", "doi"):
            link.text = f"https://doi.org/{rest}" if scheme == "doi" else rest
            link.children = [] if token.markup == "autolink" else link.children
        if re.search(r"%s|\{(?:number|name)\}", document.plain_text(link.children)):
            link.children = []
        return [link]

    def on_myst_role(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        name = token.meta["name"].lower()
        if name == "eval" or name.startswith("glue"):
            return self.values.quoted(token.content, place, is_code=name == "eval")
        return role(self.source, name, token.content, place)

    def on_myst_target(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        return [Node("anchor", place, name=token.content)]

    def on_myst_line_comment(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        return [Node("html", place, f"<!-- {token.content.strip().replace('--', '- -')} -->")]

    def on_myst_block_break(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        return []

    def on_substitution_inline(self, token: SyntaxTreeNode, place: Place) -> list[Node]:
        name, is_block = token.content.strip(), token.type == "substitution_block"
        self._expanded += 1
        if (
            name not in self._substitutions
            or name in self._expanding
            or self._expanded > _MOST_SUBSTITUTIONS
        ):
            self.source.note(place, f"{{{{ {name} }}}} stays text, as it is no plain substitution")
            words = document.text(place, f"{{{{ {name} }}}}")
            return [document.paragraph(place, [words]) if is_block else words]
        self._expanding.append(name)
        nodes = self.blocks(str(self._substitutions[name]), place)
        self._expanding.pop()
        return nodes if is_block else [inner for node in nodes for inner in node.children]

    on_substitution_block = on_substitution_inline
