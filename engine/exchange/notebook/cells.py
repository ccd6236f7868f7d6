"""A lesson's experiments and charts as a Jupyter notebook, in the order of the page."""

import ast
import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from engine.course.addresses import is_open_address
from engine.exchange.notebook.contents import Takeaway
from engine.run.node import Node, with_ancestors

_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]#|~$<>&]")
_EXERCISE = re.compile(r"^(Exercise \d+)")
_LONGEST_LINE = 88


def notebook(takeaway: Takeaway, compared: Collection[str], missing: list[str]) -> str:
    """`compared` names the results that the page quotes from, `missing` the files left out."""
    article = takeaway.allowed.article
    cells = _Cells(takeaway, compared)
    cells.say(f"# {_as_text(article.title)}", _as_text(article.summary), set_up(takeaway, missing))
    cells.run(f"from engine.companion import Companion\n\n{cells.companion} = Companion()")
    by_name = {node.name: node for node in takeaway.allowed.nodes if node.kind != "cells"}
    for kind, text in article.steps:
        if kind == "heading":
            cells.heading = text
        elif kind == "exercise":
            cells.say(_EXERCISE.sub(r"**\1.**", _as_text(text)))
            cells.run("# Your turn")
        elif kind == "result" and text in by_name:
            cells.add_nodes([by_name[text]])
    cells.heading = "The rest of the lesson's work" if cells.done else ""
    cells.add_nodes(list(by_name.values()))
    if fences := takeaway.allowed.plan.fences:
        cells.heading = "The code on the page"
        cells.add_fences(fences, [name for name in compared if name not in by_name])
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    whole = {"cells": cells.cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"


def set_up(takeaway: Takeaway, missing: list[str]) -> str:
    """What a student must know before running it, as Markdown."""
    config = takeaway.course.config
    paragraphs = [
        f"This notebook repeats the work behind a lesson of {_as_text(config.title)}. Keep it with "
        "the rest of its zip, get the libraries with `pip install -r requirements.txt jupyter`, "
        "and run the cells in order. Other versions of the libraries may move the numbers.",
        "To experiment, change a setting in a cell, or edit the files in `course/` and restart "
        "the kernel. `engine/` holds the parts of Lessonproof (MIT licence) that they use.",
    ]
    for node in takeaway.allowed.nodes:
        if node.kind == "practice":
            paragraphs.append(f"Like the page, it uses simulated practice data for `{node.name}`.")
        elif node.kind == "data" and not is_open_address(config.data[node.name].url):
            paragraphs.append(
                f"**Not included**: ask the course's author for the file of `{node.name}`, and put "
                "it in the folder that the environment variable `LESSONPROOF_DATA` names. "
                f"{_as_text(config.data[node.name].credit)}".strip()
            )
        elif node.kind == "data":
            paragraphs.append(
                f"`{node.name}` is downloaded once, unless the folder that `LESSONPROOF_DATA` "
                f"names has it. {_as_text(config.data[node.name].credit)}".strip()
            )
    if missing:
        listed = ", ".join(_as_text(f"course/{name}") for name in missing)
        paragraphs.append(f"**Not included**, so ask the course's author for: {listed}.")
    return "\n\n".join(paragraphs)


class _Cells:
    def __init__(self, takeaway: Takeaway, compared: Collection[str]) -> None:
        self.cells: list[dict[str, object]] = []
        self.done: set[str] = set()
        self.heading = ""
        """Written only once something comes under it."""
        self._compared = compared
        taken = {node.name for node in takeaway.allowed.nodes}
        for fence in takeaway.allowed.plan.fences.cells if takeaway.allowed.plan.fences else ():
            taken.update(re.findall(r"\w+", fence.code))
        self.companion = "lesson"
        while self.companion in taken:
            self.companion += "_"

    def say(self, *paragraphs: str) -> None:
        heading, self.heading = self.heading and f"## {_as_text(self.heading)}", ""
        if text := "\n\n".join(filter(None, [heading, *paragraphs])):
            self._add("markdown", text)

    def run(self, code: str) -> None:
        self.say()
        self._add("code", code, execution_count=None, outputs=[])

    def add_nodes(self, nodes: list[Node]) -> None:
        for node in with_ancestors(nodes):
            if node.name not in self.done:
                self.done.add(node.name)
                self._add_node(node)

    def add_fences(self, fences: Node, variables: list[str]) -> None:
        self.run(f'{self.companion}.enter("{fences.name}")')
        for fence in fences.cells:
            self.run(fence.code)
            if fence.may_raise:  # So that "Run all" goes on past it.
                self.cells[-1]["metadata"] = {"tags": ["raises-exception"]}
        if variables:
            self.run(self._call("compare", [f"{name}={name}" for name in variables]))

    def _add_node(self, node: Node) -> None:
        name = node.name
        if node.data_file or not node.code:
            method = "data_set" if node.kind == "data" else "simulate"
            self.run(self._call(method, [f'"{name}"'], name))
            return
        module = node.code.module
        arguments = [f'"{module.name}.{node.function}"', *_arguments(node)]
        if node.kind == "chart":
            self.run(self._call("draw", arguments))
            return
        source = module.definition(node.function) or ""
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", source)))
        self.say(f"{fence}python\n{source}\n{fence}")
        lines = [self._call("run", arguments, name)]
        if name in self._compared:
            lines.append(self._call("compare", [f"{name}={name}"]))
        self.run("\n".join(lines))

    def _call(self, method: str, arguments: list[str], variable: str = "") -> str:
        start = f"{variable and variable + ' = '}{self.companion}.{method}("
        line = f"{start}{', '.join(arguments)})"
        if len(line) <= _LONGEST_LINE:
            return line
        return "\n".join([start, *(f"    {argument}," for argument in arguments), ")"])

    def _add(self, kind: str, source: str, **fields: object) -> None:
        cell = {"cell_type": kind, "id": f"cell-{len(self.cells)}", "metadata": {}}
        self.cells.append(cell | fields | {"source": source.splitlines(keepends=True)})


def _arguments(node: Node) -> list[str]:
    """Its inputs, and the page's settings where they can be written out."""
    assert node.code
    definition = next(d for d in node.code.module.scan.definitions if d.name == node.function)
    arguments = []
    for name, default in definition.parameters:
        if name in node.overrides:
            arguments.append(f"{name}={_literal(node.overrides[name])}")
        elif default is None:
            arguments.append(f"{name}={name}")
        elif not any(isinstance(part, ast.Name) for part in ast.walk(ast.parse(default))):
            arguments.append(f"{name}={default}")
    return arguments


def _literal(value: Any) -> str:
    """Unlike `repr`, it can write infinity."""
    if isinstance(value, Path):
        return f'__import__("pathlib").Path({value.as_posix()!r})'
    return ast.unparse(ast.Constant(value))


def _as_text(text: str) -> str:
    return _MARKDOWN_SIGN.sub(lambda sign: f"&#{ord(sign[0])};", text)
