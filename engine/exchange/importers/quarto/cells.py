"""An executable cell, as its options say."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from engine.exchange.importers import document
from engine.exchange.importers.answer_names import holds_answers
from engine.exchange.importers.document import Node
from engine.exchange.importers.printed_markdown import printing_markdown
from engine.exchange.importers.quarto.conditions import names_answers
from engine.exchange.importers.quarto.metadata import listed
from engine.exchange.importers.quarto.preprocess import CellHeader
from engine.exchange.importers.source import Source, load_yaml

_OPTION = re.compile(r"(?:#|//|%%|--) ?\| ?(.*)")
_KNITR_OPTION = re.compile(r"""([\w.-]+)\s*=\s*("[^"]*"|'[^']*'|[^,\s]+)""")
_KNITR_VALUES = {"true": True, "t": True, "false": False, "f": False}
_DIAGRAMS = ("mermaid", "dot")


def cell_nodes(
    header: CellHeader,
    body: str,
    metadata: Mapping[str, Any],
    source: Source,
    inline: Callable[[Any], list[Node]],
) -> list[Node]:
    """`inline` reads a caption's Markdown."""
    own, code, skipped = _split_options(header, body)
    if "file" in own and (included := source.include(str(own["file"]), header.place)):
        code = included[1]
    if not code.strip():
        return []
    place, options = header.place.down(1 + skipped), {**metadata, **own}
    captions = (text for key in ("fig-cap", "tbl-cap", "lst-cap") for text in listed(own.get(key)))
    caption = inline(" ".join(map(str, captions)))
    label = str(own.get("label") or own.get("lst-label") or "")
    name = label if re.match(r"(?:fig|tbl|lst)-", label) else ""
    if header.language in _DIAGRAMS:
        if header.language == "dot":
            source.note(header.place, "a Graphviz diagram is shown as code. Redraw it in Mermaid")
        return [document.code(place, code, header.language, caption, name)]
    # An option that is computed, such as `!expr params$answers`, reads as None, and so hides.
    included_at_all = _is_on(options, "include")
    shows_code = included_at_all and _is_on(options, "echo", header.language != "ojs")
    shows_output = included_at_all and _is_on(options, "output") and own.get("results") != "hide"
    is_python = header.language == "python"
    if is_python and _is_on(options, "eval") and metadata.get("execute") is not False:
        cell = document.cell(
            place,
            code,
            hide_code=not shows_code,
            fold_code=options.get("code-fold") is True,
            hide_output=not shows_output,
            hide_warnings=not _is_on(options, "warning"),
            may_raise=options.get("error") is True,
            is_task=own.get("is-task") is True,
            caption=caption if shows_output else (),
            name=name if shows_output else "",
        )
        if "fig-alt" in own:
            source.note(source.start, "dropped the fig-alt of cells, which a fence can't carry")
        nodes = printing_markdown(cell) if options.get("output") == "asis" else [cell]
    elif shows_code:
        if not is_python and _is_on(options, "eval"):
            source.note(header.place, f"this {header.language} cell is shown, and not run")
        nodes = [document.code(place, code, header.language.partition("-")[0], caption, name)]
        if options.get("code-fold") is True:
            title = inline(options.get("code-summary", "Code"))
            nodes = [document.block(place, "details", nodes, title)]
    else:
        source.note(header.place, f"dropped this {header.language} cell, as it is hidden")
        return []
    marks = [label, own.get("code-summary"), *listed(own.get("tags")), *listed(own.get("classes"))]
    is_answer = any(holds_answers(str(mark)) for mark in marks)
    if is_answer or any(value is True and names_answers(str(key)) for key, value in own.items()):
        source.note(header.place, "made this cell a solution, as its options call it one")
        return [document.block(place, "solution", nodes)]
    return nodes


def _is_on(options: Mapping[str, Any], key: str, default: bool = True) -> bool:
    return options.get(key, default) not in (False, None, "false")


def _split_options(header: CellHeader, body: str) -> tuple[dict[str, Any], str, int]:
    """The options, the code, and how many lines stand before the code."""
    options: dict[str, Any] = {}
    if label := re.match(r"[ ,]*+([\w-]++)\s*+(?:,|$)", header.options):
        options["label"] = label[1]
    for key, value in _KNITR_OPTION.findall(header.options):
        quoted = value[0] in "\"'"
        options[key.replace(".", "-")] = value[1:-1] if quoted else _KNITR_VALUES.get(value.lower())
    lines = body.split("\n")
    count = next(
        (row for row, line in enumerate(lines) if line.strip() and not _OPTION.match(line)),
        len(lines),
    )
    text = "\n".join(_OPTION.sub(r"\1", line, count=1) for line in lines[:count])
    typed = load_yaml(text, header.place.down(1))
    if typed is not None and not isinstance(typed, dict):
        return _split_options(header._replace(options=text), "\n".join(lines[count:]))
    options |= {str(key).replace(".", "-"): value for key, value in (typed or {}).items()}
    return options, "\n".join(lines[count:]), count
