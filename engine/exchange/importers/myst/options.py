"""The parts of a directive: its name, argument, options and body."""

import re
import textwrap
from typing import NamedTuple

from myst_parser.parsers.options import TokenizeError, options_to_items

from engine.exchange.importers.summary import Place

_OPENING = re.compile(r"\s*\{\s*([\w:-]+)([^{}]*)\}(.*)")
_OPTION = re.compile(r"\s*:([\w-]+):(?:\s+(.*)|$)")


class Directive(NamedTuple):
    name: str
    argument: str
    options: dict[str, str]
    yaml: str
    """The options as they were typed."""
    body: str
    place: Place
    body_place: Place

    @property
    def label(self) -> str:
        return self.options.get("label") or self.options.get("name") or ""

    @property
    def classes(self) -> list[str]:
        return self.options.get("class", "").lower().replace(",", " ").split()


def read_directive(info: str, content: str, place: Place) -> Directive | None:
    """None for an ordinary fence."""
    if not (opening := _OPENING.match(info)):
        return None
    lines = content.split("\n")
    first = next((row for row, line in enumerate(lines) if line.strip()), 0)
    if lines[0].strip() == "---":
        end = next((n for n, line in enumerate(lines) if n and line.strip() == "---"), 0)
        yaml, used = textwrap.dedent("\n".join(lines[1:end])), end + 1
    else:
        used = next(
            (n for n in range(first, len(lines)) if not _OPTION.match(lines[n])), len(lines)
        )
        yaml = "\n".join(line.lstrip()[1:] for line in lines[first:used])
    try:
        options = dict(options_to_items(yaml)[0]) if yaml else {}
    except TokenizeError:
        pairs = (line.partition(":") for line in yaml.split("\n"))
        options = {key.strip(): value.strip() for key, _, value in pairs}
    for word in opening[2].split():  # As in `{figure #name .wide}`.
        key = {"#": "label", ".": "class"}.get(word[0], "")
        options[key] = f"{options.get(key, '')} {word[1:]}".strip()
    body = "\n".join(lines[used:])
    return Directive(
        opening[1].lower(), opening[3].strip(), options, yaml, body, place, place.down(used + 1)
    )
