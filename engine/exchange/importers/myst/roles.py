"""MyST's roles, such as {ref}`name`, and its citations with `@`."""

import re

from engine.exchange.importers import document
from engine.exchange.importers.document import Cited, Node
from engine.exchange.importers.source import Source
from engine.exchange.importers.summary import Place

_WITH_TARGET = re.compile(r"(.*?)\s*<([^<>]+)>", re.DOTALL)
_CITED = re.compile(r"\s*(?:\{([^{}]*)\})?\s*([^,;{}\s]+)\s*(?:\{([^{}]*)\})?")
_AT_SIGN = re.compile(r"\[((?:[^\[\]@]*\s)?-?@\w[^\[\]]*)\]|(?<![\w@/])@(\w+(?:[:./+-]\w+)*)")
_BRACKETED = re.compile(r"(.*?)-?@(\w+(?:[:./+-]\w+)*)(.*)", re.DOTALL)
_REFERENCES = ("ref", "numref", "eq", "prf:ref", "any", "math:numref", "std:ref")
_TAGS = {
    **dict.fromkeys(("sub", "subscript"), "sub"),
    **dict.fromkeys(("sup", "superscript"), "sup"),
    **dict.fromkeys(("u", "underline"), "u"),
    **dict.fromkeys(("del", "strike", "delete"), "del"),
    **dict.fromkeys(("kbd", "keyboard"), "kbd"),
    **dict.fromkeys(("strong", "guilabel", "menuselection"), "strong"),
    **dict.fromkeys(("emphasis", "dfn"), "em"),
}
_CODE = ("code", "literal", "file", "command", "samp", "program", "envvar", "option")
_PYTHON = ("func", "class", "meth", "mod", "attr", "obj", "data", "exc", "const")


def role(source: Source, name: str, content: str, place: Place) -> list[Node]:
    titled = _WITH_TARGET.fullmatch(content.strip())
    words, target = (titled[1], titled[2].strip()) if titled else ("", content.strip())
    label = [document.text(place, words)] if words else []
    if name in _REFERENCES:
        numbered = re.search(r"%s|\{(?:number|name)\}", words)
        return [document.reference(place, target, [] if numbered else label)]
    if name in ("doc", "download"):
        book, _, page = target.partition(":")
        if site := source.contents.settings.get("other_books", {}).get(book):
            target = f"{site.rstrip('/')}/{page}.html"
        return [document.link(place, target, label)]
    if name == "term":
        return [
            document.reference(place, term_label(target), [document.text(place, words or target)])
        ]
    if name.startswith(("cite", "footcite")):
        works = [Cited(key, before, after) for before, key, after in _CITED.findall(content)]
        style = name.partition(":")[2]
        in_sentence = style.lstrip("c").startswith(("t", "author"))
        return [
            document.citation(
                place,
                works,
                "year" if "year" in style else "sentence" if in_sentence else "brackets",
            )
        ]
    if name in ("math", "m"):
        return [document.math(place, content)]
    if name in _TAGS:
        opening, closing = (Node("tag", place, f"<{slash}{_TAGS[name]}>") for slash in ("", "/"))
        return [opening, document.text(place, content), closing]
    if name in _CODE or name.removeprefix("py:") in _PYTHON:
        short = target.rpartition(".")[2] if target.startswith("~") else target.lstrip("!")
        return [Node("code_span", place, content if name in _CODE else words or short)]
    if name not in ("index", "abbr"):
        source.note(place, f"dropped the role {name}, and kept its text")
    return label or [document.text(place, target)]


def term_label(term: str) -> str:
    return f"term-{' '.join(term.split())}"


def at_signs(text: str, place: Place) -> list[Node]:
    """Each may cite a work or refer to a label, or be text after all."""
    nodes, position = [], 0
    for found in _AT_SIGN.finditer(text):
        parts = filter(None, map(_BRACKETED.fullmatch, (found[1] or found[0]).split(";")))
        works = [Cited(part[2], part[1], part[3]) for part in parts]
        citation = document.citation(place, works, "brackets" if found[1] else "sentence")
        citation.text = found[0]
        nodes += [document.text(place, text[position : found.start()]), citation]
        position = found.end()
    return [*nodes, document.text(place, text[position:])]
