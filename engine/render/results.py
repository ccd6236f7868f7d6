"""One lesson's results, by the names that its text and its expected values use."""

from collections.abc import Iterable
from typing import Any

from engine.course.modules import Modules
from engine.course.reader import Course
from engine.faults import closest, did_you_mean, suggest
from engine.run.node import Node
from engine.run.plain import Cell
from engine.run.plan import LessonPlan
from engine.run.scheduler import Results
from engine.run.scope import search_of

_PYTHON_FUNCTIONS = {
    **{name: f"x | {name}" for name in ("abs", "sum", "int", "float", "list")},
    **{name: f"[a, b] | {name}" for name in ("min", "max")},
    "round": "x | number(2)",
    "len": "x | length",
    "str": "x | string",
    "sorted": "x | sort",
}


class LessonResults:
    def __init__(
        self, course: Course, plan: LessonPlan, results: Results, modules: Modules
    ) -> None:
        self.course = course
        self.plan = plan
        self.lesson = plan.lesson
        self.of_course = results
        self.modules = modules
        self.cells: dict[int, Cell] = {}
        """What each running fence gave, by its line."""
        self._variables: dict[str, Any] = {}
        self._owners: dict[str, Node] = {}
        for node in filter(None, [plan.fences_with_answers, plan.fences]):
            for fence, cell in zip(node.cells, results.plain(node), strict=True):
                if fence.in_answer or node is plan.fences:
                    self.cells[fence.line] = cell
                    self._variables |= cell.variables
                    self._owners |= dict.fromkeys(cell.variables, node)
        self._plain: dict[str, Any] = {}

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
            self._plain[name] = self.of_course.plain(node)
        return self._plain[name]

    def is_variable(self, name: str) -> bool:
        """Whether a running fence gives it a value."""
        return name in self._owners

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

    def on_practice_data(self, names: Iterable[str]) -> bool:
        return any(node.reach.practice for node in map(self.node, names) if node)
