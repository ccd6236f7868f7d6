"""Numbers for figures, equations and theorems, and the references to them."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from markupsafe import escape

from engine.faults import suggest
from engine.markup.placeholders import END, REFERENCE
from engine.render.links import site_address
from engine.render.model import Elsewhere, Target
from engine.render.page import Fragment, Page

_REFERENCE = re.compile(f"{REFERENCE}([0-9]+){END}")


class _Reference(NamedTuple):
    name: str
    line: int
    form: str
    """Of its text, with `label` or `number` in braces."""


class References:
    """A reference may come before its target, so each is filled in when the page is whole."""

    def __init__(self, page: Page, find_elsewhere: Callable[[str], Elsewhere]) -> None:
        self._targets: dict[str, Target] = {}
        self.elsewhere: dict[str, Elsewhere] = {}
        """What was found for each name in another lesson."""
        self._headings: dict[str, Target] = {}
        self._page = page
        self._find_elsewhere = find_elsewhere
        self._counts: Counter[tuple[str, bool]] = Counter()
        self._references: list[_Reference] = []
        self._filled: dict[int, Fragment] = {}

    def count(self, kind: str) -> int | str:
        """The instructor's answers are numbered apart, so the rest has the students' numbers."""
        course = self._page.course
        beside_students = course.edition == "instructor" and course.config.edition != "self-study"
        apart = beside_students and self._page.in_answer
        self._counts[kind, apart] += 1
        return f"S{self._counts[kind, apart]}" if apart else self._counts[kind, apart]

    def add(self, name: str, target: Target, *, may_repeat: bool = False) -> None:
        if name and self._targets.setdefault(name, target) is not target and not may_repeat:
            first = self._targets[name].label
            self._page.fault(self._page.line, f'"{name}" already names {first}. Rename one.')

    def add_heading(self, target: Target) -> None:
        self._headings[target.anchor] = target

    def all(self) -> dict[str, Target]:
        return self._headings | self._targets

    def to(self, name: str, line: int, form: str = "{label}") -> str:
        """A placeholder, for HTML and for plain text alike."""
        self._references.append(_Reference(name.strip(), line, form))
        return f"{REFERENCE}{len(self._references) - 1}{END}"

    def in_html(self, html: str) -> str:
        return _REFERENCE.sub(lambda found: self._fill(int(found[1])).html, html)

    def in_text(self, text: str) -> str:
        return _REFERENCE.sub(lambda found: self._fill(int(found[1])).text, text)

    def _fill(self, number: int) -> Fragment:
        if number not in self._filled:
            self._filled[number] = Fragment("", "")  # A heading may refer to itself.
            if number < len(self._references):
                self._filled[number] = self._link(*self._references[number])
        return self._filled[number]

    def _link(self, name: str, line: int, form: str) -> Fragment:
        target: Elsewhere = self._targets.get(name) or self._headings.get(name)
        if not target and ":" in name:
            target = self.elsewhere.setdefault(name, self._find_elsewhere(name))
            if target is None:
                return Fragment(str(escape(name)), name)
        if not isinstance(target, Target):
            advice = suggest(name, self._targets or self._headings, "This page has")
            typed = re.compile(rf"(?:\{{#|label\{{){re.escape(name)}[ }}]")
            if any(typed.search(file.text) for file in self._page.lesson.text.files):
                advice += " Students can't reach one in a solution. A figure must stand alone."
            problem = f'no figure or table, equation, block or heading is named "{name}". {advice}'
            self._page.fault(line, target or problem)
            return Fragment("", "")
        text = self.in_text(form.format(label=target.label, number=target.number or target.label))
        address = site_address(target.page, target.anchor)
        return Fragment(f'<a href="{escape(address)}">{escape(text)}</a>', text)
