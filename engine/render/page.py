"""What the parts of the renderer share while they work on one lesson."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from engine.course.modules import Modules
from engine.course.reader import Course
from engine.faults import Fault, closest, did_you_mean, suggest
from engine.render.pieces import Pieces
from engine.render.templates import Templates
from engine.render.values.traced import Shown
from engine.run.node import Node
from engine.run.plain import Cell
from engine.run.plan import LessonPlan
from engine.run.scheduler import Results
from engine.run.scope import search_of

WORD = re.compile(r"(?<![.\w])[^\W\d]\w*+")
"""A name that an expression starts from, as opposed to a field after a dot."""
_KEYWORDS = (
    "and",
    "or",
    "not",
    "in",
    "is",
    "if",
    "else",
    "true",
    "false",
    "abs",
    "length",
    "given",
)
_PYTHON_FUNCTIONS = {
    **{name: f"x | {name}" for name in ("abs", "sum", "int", "float", "list")},
    **{name: f"[a, b] | {name}" for name in ("min", "max")},
    "round": "x | number(2)",
    "len": "x | length",
    "str": "x | string",
    "sorted": "x | sort",
}


class Page:
    def __init__(
        self,
        course: Course,
        plan: LessonPlan,
        results: Results,
        modules: Modules,
        templates: Templates,
    ) -> None:
        self.course = course
        self.plan = plan
        self.lesson = plan.lesson
        self.results = results
        self.modules = modules
        self.pieces = Pieces()
        self.faults: list[Fault] = []
        self.quoted: dict[str, None] = {}
        """The path or expression of every value shown."""
        self.constants: list[tuple[int, str]] = []
        """Text that the author typed inside expressions, such as captions, by line."""
        self.files: dict[str, bytes] = {}
        self.cells: dict[int, Cell] = {}
        """What each running fence gave, by its line."""
        self._variables: dict[str, Any] = {}
        self._owners: dict[str, Node] = {}
        for node in filter(None, [plan.fences_with_answers, plan.fences]):
            state: dict[str, Any] = {}
            for (line, _), cell in zip(node.cells, results.plain(node), strict=True):
                state |= cell.variables
                # A solution's scope starts from the page's variables, so it needs all of its own.
                self.cells[line] = (
                    cell if node is plan.fences else cell._replace(variables={**state})
                )
            self._variables |= state
            self._owners |= dict.fromkeys(state, node)
        self.templates = templates
        self._plain: dict[str, Any] = {}
        self._anchors: dict[str, int] = {}

    def node(self, name: str) -> Node | None:
        """What computed the result of this name."""
        node = self.plan.nodes.get(name)
        if node and node.kind == "experiment":
            return node
        return self._owners.get(name)

    def result_names(self) -> list[str]:
        return [name for name in self.plan.nodes | self._variables if self.node(name)]

    def result(self, name: str) -> Any:
        node = self.node(name)
        if node is None or node.kind == "cells":
            return self._variables[name]
        if name not in self._plain:
            self._plain[name] = self.results.plain(node)
        return self._plain[name]

    def quotable_names(self) -> list[str]:
        names = [name for name in self.lesson.text.names if self.node(name)]
        for name in names:
            if name in self._owners and self.node(name) is not self._owners[name]:
                message = f'a fence changes "{name}", which shadows an experiment. Rename one.'
                self.fault(self._owners[name].line, message)
        return names

    def unknown_name(self, name: str, functions: Iterable[str] = ()) -> str:
        defined = self.plan.scope.get(name)
        if defined and defined.definition.kind == "chart":
            return f'"{name}" is a chart. Show it with {{{{ chart("{name}") }}}}.'
        if defined or name in self.course.config.data:
            return (
                f'pages can\'t see the fixture or data set "{name}". Return it from an @experiment.'
            )
        if name in _PYTHON_FUNCTIONS:
            return f"Python's {name}() is a filter here. Write {_PYTHON_FUNCTIONS[name]}."
        if place := self._unmarked_function(name):
            return place
        shared = [n for n, d in self.plan.scope.items() if d.definition.kind == "experiment"]
        results = {*self.result_names(), *shared}
        advice = suggest(name, results, "This lesson defines")
        if not closest(name, results):
            advice = did_you_mean(name, functions) + advice
        return f'no result named "{name}". {advice}'

    def _unmarked_function(self, name: str) -> str:
        search = search_of(self.course, self.lesson)
        for module in filter(
            None, (self.modules.find(n, search) for s in search for n in s.modules)
        ):
            for defined, line, _ in module.scan.spans:
                if defined == name:
                    return (
                        f'no result named "{name}". To quote {module.path.name}:{line}, make it a '
                        "function marked @experiment, in the lesson's folder or in fixtures.py."
                    )
        return ""

    def on_practice_data(self, words: list[str]) -> bool:
        """Whether practice data may reach an expression with these names."""
        nodes = [self.node(word) for word in words if word not in _KEYWORDS]
        # Another name is a loop's or a `set`'s, and might hold anything that the page has.
        reached = nodes if all(nodes) else self.plan.all_nodes
        return any(node.reach.practice for node in reached if node)

    def quote(self, shown: Shown) -> str:
        if not shown.given:
            self.quoted[shown.path] = None
        return self.pieces.add(shown.html(), shown.text, value=not shown.given)

    def part(self, template: str, /, **context: object) -> str:
        return self.templates.render(f"parts/{template}.html", **context)

    def anchor(self, text: str, *, exact: bool = False) -> str:
        """An id that no other element on the page has."""
        if not exact:
            text = unicodedata.normalize("NFC", text).lower()
            letters = (c for c in text if c in " -_" or unicodedata.category(c)[0] in "LNM")
            text = re.sub(r"[ -]+", "-", "".join(letters)).strip("-") or "section"
        anchor = text
        while anchor in self._anchors:
            self._anchors[text] += 1
            anchor = f"{text}-{self._anchors[text]}"
        self._anchors[anchor] = 1
        return anchor

    def line_of(self, *spellings: str, default: int = 1) -> int:
        """Where the lesson first has one of these texts."""
        body = self.lesson.text.body
        found = [position for text in spellings if (position := body.find(text)) >= 0]
        return body.count("\n", 0, min(found)) + 1 if found else default

    def fault(self, line: int, message: str) -> None:
        self.faults.append(Fault(self.lesson.file, line, message))
