"""Split a Markdown cell into prose and code, as Jupyter reads it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from engine.exchange.importers.jupyter.code import fence

_DISPLAYED_MATH = re.compile(r"(?<![\\`])\$\$[^$`]+\$\$")
_BLANK_LINES = re.compile(r"\n(?:[ \t>]*\n)+")


class Stretch(NamedTuple):
    text: str
    is_code: bool


class Blocks(NamedTuple):
    stretches: list[Stretch]
    references: dict[str, str]
    """The address of each `[label]: address`, by its label in upper case."""


def split_blocks(source: str) -> Blocks:
    """Every code block comes out fenced, closed, and not as one that runs."""
    # A blank line ends a formula in a lesson, and what follows it could pass for indented code.
    tidy = _DISPLAYED_MATH.sub(lambda math: _BLANK_LINES.sub("\n", math[0]), source)
    source = source if "```" in source and _in_code(source) != _in_code(tidy) else tidy
    lines = source.split("\n")
    found: dict[str, Any] = {}
    tokens = _parser().parse(source, found)
    definitions = found.get("references", {})
    for definition in [*definitions.values(), *found.get("duplicate_refs", ())]:
        start, end = definition["map"]
        lines[start:end] = [""] * (end - start)
    references = {label: definition["href"] for label, definition in definitions.items()}
    return Blocks([*_stretches(lines, tokens)], references)


def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").disable("inline")


def _in_code(source: str) -> list[str]:
    return [token.content for token in _parser().parse(source) if token.type == "fence"]


def _stretches(lines: list[str], tokens: list[Token]) -> Iterator[Stretch]:
    position = 0
    for token in tokens:
        if token.type in ("fence", "code_block") and token.map:
            start, end = token.map
            if start > position:
                yield Stretch("\n".join(lines[position:start]), is_code=False)
            yield Stretch(_fenced(token, lines[start]), is_code=True)
            position = end
    if position < len(lines):
        yield Stretch("\n".join(lines[position:]), is_code=False)


def _fenced(token: Token, first_line: str) -> str:
    if token.type == "fence":
        prefix = first_line[: first_line.index(token.markup)]
    else:
        content = token.content.partition("\n")[0]
        prefix = first_line.removesuffix(content).expandtabs(4)[:-4]
    language = re.search(r"[\w+#-]+", token.info)
    info = language[0] if language and language[0].lower() != "run" else ""
    first, *rest = fence(token.content.removesuffix("\n"), info).split("\n")
    margin = re.sub(r"[^\s>]", " ", prefix)
    return "\n".join(
        [prefix + first, *(margin + line if line else margin.rstrip() for line in rest)]
    )
