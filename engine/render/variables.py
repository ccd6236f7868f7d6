"""What a lesson's names stand for while Jinja runs. A fence's variable changes down the page."""

from typing import Any, NamedTuple

from engine.markup.fence_code import names_read
from engine.render.page import Page
from engine.render.values.traced import traced
from engine.run.plain import Unquotable


class _OfAFence(NamedTuple):
    name: str


class Variables:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._so_far: dict[int, dict[str, Any]] = {0: {}}
        """On the page itself, and in each answer, by its line."""
        self._of_answers: dict[str, Any] = {}
        self._fences = [fence for fence in page.lesson.text.fences if not fence.in_answer]
        self._positions = {fence.line: n for n, fence in enumerate(self._fences)}
        self._furthest = -1

    def by_name(self) -> dict[str, Any]:
        page, results = self._page, self._page.results
        values: dict[str, Any] = {}
        for name in page.lesson.text.names:
            if not (node := results.node(name)):
                continue
            if node.kind != "cells" and results.is_variable(name):
                problem = f'a fence changes "{name}", which shadows an experiment. Rename one.'
                page.fault(page.lesson.text.fences[0].line, problem)
            is_fence = node.kind == "cells"
            values[name] = _OfAFence(name) if is_fence else traced(results.result(name), name)
        return values

    def ran(self, line: int, answer: int) -> dict[str, Any]:
        """Passes the fence of this line, and returns what it changed."""
        changed = self._page.results.cells[line].variables
        if line in self._positions:
            self._check_order(self._positions[line])
        self._so_far.setdefault(answer, {}).update(changed)
        self._of_answers |= changed if answer else {}
        return changed

    def _check_order(self, position: int) -> None:
        """A loop or a macro can show a fence at a point where it did not run."""
        fence, cells = self._fences[position], self._page.results.cells
        since = [cells[each.line] for each in self._fences[position : self._furthest + 1]]
        self._furthest = max(self._furthest, position)
        changed = {name for cell in since for name in cell.variables}
        if changed and (stale := changed.intersection(names_read(fence.code))):
            self._page.fault(
                fence.line,
                f"this fence runs once, where it is typed, but is shown after {min(stale)} has "
                "changed. Move it out of the loop or macro, and loop in Python.",
            )

    def current(self, value: Any, answer: int) -> Any:
        """Above its first fence, a variable has its final value."""
        if not isinstance(value, _OfAFence):
            return value
        results = self._page.results
        if not answer and results.node(value.name) is not results.plan.fences:
            reason = f"only a solution makes {value.name}. Quote it there, or make it outside."
            return traced(Unquotable(reason), value.name)
        for variables in (self._so_far.get(answer, {}), self._so_far[0], self._of_answers):
            if value.name in variables:
                return traced(variables[value.name], value.name)
        return traced(self._page.results.result(value.name), value.name)

    def changed(self, changes: dict[str, Any], name: str, value: Any) -> Any:
        return _OfAFence(name) if name in changes else value
