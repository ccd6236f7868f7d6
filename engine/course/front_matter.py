"""The optional YAML at the top of `lesson.md`."""

import re
from pathlib import Path
from typing import NamedTuple

from engine.faults import CourseError, Fault, suggest

_FRONT_MATTER = re.compile(r"(\s*+)---[ \t]*+\n(.*?)^(?:---|\.\.\.)[ \t]*+$", re.S | re.M)
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_ALIASES = {"description": "summary"}
_KEYS = ("title", "summary", "draft", "inputs", "author", "date", "tags")
_LONGEST = 20_000


class FrontMatter(NamedTuple):
    title: str = ""
    summary: str = ""
    draft: bool = False
    inputs: tuple[str, ...] | None = None
    """What the programs that its running fences start read."""


def split_front_matter(text: str, path: Path) -> tuple[FrontMatter, str]:
    """The front matter, and the text with blank lines in its place."""
    found = _FRONT_MATTER.match(text)
    if not found:
        if re.match(r"\s*+---[ \t]*+\n\w+:", text):
            raise CourseError(Fault(path, 1, "the front matter never ends. Close it with ---."))
        return FrontMatter(), text
    first_line = found[1].count("\n") + 2
    fields: dict[str, str] = {}
    inputs = None
    for line, key, value in _fields(found[2], path, first_line):
        name = _ALIASES.get(key.lower(), key.lower())
        # An unknown key is a fault because a misspelt `draft` would publish the lesson.
        if name not in _KEYS:
            problem = f'unknown front matter key "{key}". {suggest(key, _KEYS)}'
        elif name in fields:
            problem = f"{name} is given twice. Keep one."
        elif name == "inputs" and (inputs := _paths(value)) is None:
            problem = "inputs is no list of paths. Write inputs: [sim.py, data/*.csv], or []."
        elif name in ("title", "summary", "draft") and not isinstance(value, str):
            problem = f"{name} is not plain text. Put it in quotes."
        elif re.search(r"\{[{%]", str(value)):
            problem = f"{name} can't quote results. Use a # Heading or the text for that."
        elif name == "draft" and str(value).lower() not in _FLAGS:
            problem = "draft is neither true nor false. Write draft: true."
        else:
            fields[name] = value.strip() if isinstance(value, str) else ""
            continue
        raise CourseError(Fault(path, line, problem))
    draft = _FLAGS[fields.get("draft", "false").lower()]
    front_matter = FrontMatter(fields.get("title", ""), fields.get("summary", ""), draft, inputs)
    return front_matter, "\n" * found[0].count("\n") + text[found.end() :]


def _paths(value: object) -> tuple[str, ...] | None:
    items = [getattr(item, "value", None) for item in value] if isinstance(value, list) else [value]
    paths = tuple(item for item in items if isinstance(item, str) and item)
    return paths if len(paths) == len(items) else None


def _fields(source: str, path: Path, first_line: int) -> list[tuple[int, str, object]]:
    import yaml

    advice = "Write one `key: value` a line, with quotes around a value that holds a colon."
    if len(source) > _LONGEST:
        raise CourseError(Fault(path, first_line, f"the front matter is too long. {advice}"))
    try:
        # Composing keeps each value as typed (`title: 1.10`) and knows its line.
        node = yaml.compose(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = first_line + (mark.line if mark else 0)
        raise CourseError(Fault(path, line, f"the front matter is not YAML. {advice}")) from None
    if node is None:
        return []
    if not isinstance(node, yaml.MappingNode):
        raise CourseError(Fault(path, first_line, f"the front matter has no keys. {advice}"))
    return [
        (first_line + key.start_mark.line, key.value if key.id == "scalar" else "?", value.value)
        for key, value in node.value
    ]
