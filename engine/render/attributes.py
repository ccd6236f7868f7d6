"""The `{#name width=50%}` after a heading, a block's title or a picture."""

import re
import shlex

from engine.faults import suggest
from engine.markup.placeholders import INLINE, PLACEHOLDER
from engine.render.page import Page

_LENGTH = re.compile(r"\d+(?:\.\d+)?(?:%|px|r?em|cm|mm|in|pt)?")


def at_end(page: Page, text: str) -> tuple[str, str]:
    """A title without its `{#name}`, and that name."""
    before, mark, last = text.rpartition(INLINE)
    found = read_attributes(page, mark + last, ("id",))
    return (text, "") if found is None else (before.rstrip(), found.get("id", ""))


def at_start(page: Page, text: str) -> tuple[dict[str, str], str]:
    """A picture's attributes, and the text after them."""
    first = PLACEHOLDER.match(text)
    found = first and read_attributes(page, first[0], ("id", "width", "height", "alt", "class"))
    return (found, text[first.end() :]) if first and found is not None else ({}, text)


def read_attributes(page: Page, text: str, known: tuple[str, ...]) -> dict[str, str] | None:
    """None unless the text is the placeholder of some."""
    embedded = page.found_in(text) if PLACEHOLDER.fullmatch(text) else []
    span = embedded[0].span if embedded else None
    if not span or span.kind != "attributes":
        return None
    attributes: dict[str, str] = {}
    try:
        for word in shlex.split(span.text[1:-1].removeprefix(":")):
            sign = {"#": "id=", ".": "class="}.get(word[:1])
            name, _, value = (sign + word[1:] if sign else word).partition("=")
            if name not in known:
                raise ValueError(f'"{name}" means nothing here. {suggest(name, known)}'[:-1])
            if name in ("width", "height") and not _LENGTH.fullmatch(value):
                raise ValueError(f"{name} is no length. Write {name}=50% or {name}=300px")
            attributes[name] = (
                f"{attributes.get(name, '')} {value}".strip() if name == "class" else value
            )
    except ValueError as error:
        page.fault(span.line, f"in {span.text}, {error}.")
    return attributes
