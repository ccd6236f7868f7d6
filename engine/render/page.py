"""What the parts of the renderer share while they work on one lesson."""

import contextlib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from markupsafe import Markup, escape

from engine.faults import Fault
from engine.markup.expressions import Expression
from engine.markup.placeholders import ID, PLACEHOLDER, placeholder
from engine.markup.spans import Span
from engine.render.inventory import Inventory
from engine.render.results import LessonResults
from engine.render.templates import Templates
from engine.render.values.traced import Shown
from engine.run.node import Node, with_ancestors

Made = TypeVar("Made")
Reusable = dict[tuple[str, ...], Any]
_NAME = re.compile(r"\w*")


class Fragment(NamedTuple):
    html: str
    text: str


@dataclass(slots=True)
class Embedded:
    """What a placeholder stands for. Nothing of it is published unless the page places it."""

    write: Callable[["Embedded"], Fragment]
    text: str = ""
    """For where HTML can't stand."""
    span: Span | None = None
    """If the author typed it."""
    expression: Expression | None = None
    """If Jinja made it."""
    shown: Shown | None = None


class Page:
    def __init__(self, results: LessonResults, templates: Templates, earlier: Reusable) -> None:
        """`earlier` is what the last rendering of this lesson left in `reusable`."""
        self.results = results
        self.course = results.course
        self.lesson = results.lesson
        self.templates = templates
        self.inventory = Inventory()
        self.faults: list[Fault] = []
        self.constants: list[tuple[int, str]] = []
        """Text that the author typed inside expressions, such as captions, by line."""
        self.embedded: dict[int, Embedded] = {}
        self.lines: Sequence[int] = ()
        """The source line of each row of Jinja's output."""
        self.row = 0
        """The one being written."""
        self.in_table = False
        self.in_answer = False
        self.anonymous = False
        """True in a graded question's choices, where no value may say where it came from."""
        self.chosen_anchors: set[str] = set()
        """Those that the author gave with `{#name}`, which no other element gets."""
        self.reusable: Reusable = {}
        self._earlier = earlier
        self._anchors: set[str] = set()
        self._repeats: Counter[str] = Counter()

    @property
    def line(self) -> int:
        return self.lines[min(self.row, len(self.lines) - 1)]

    def fault(self, line: int, message: str) -> None:
        self.faults.append(Fault(*self.lesson.text.place(line), message))

    def embed(self, embedded: Embedded, *, block: bool = False) -> Markup:
        self.embedded[number := len(self.embedded)] = embedded
        return Markup(placeholder(number, block=block))

    def found_in(self, text: str) -> list[Embedded]:
        found = (self.embedded.get(int(number)) for number in PLACEHOLDER.findall(text))
        return [embedded for embedded in found if embedded]

    def as_text(self, text: str, *, computed: bool = True) -> str:
        """Without `computed`, only what stays the same when the results change."""

        def replace(found: re.Match[str]) -> str:
            embedded = self.embedded.get(int(found[1]))
            kept = embedded and (computed or not embedded.expression or _is_given(embedded))
            return embedded.text if embedded and kept else ""

        return text if text.isascii() else PLACEHOLDER.sub(replace, text)

    def place(self, text: str, *, is_html: bool = False) -> Fragment:
        """Write out text that holds placeholders."""
        html, plain = [], []
        for position, part in enumerate(PLACEHOLDER.split(text)):
            if position % 2 == 0:
                html.append(part if is_html else _escaped(part))
                plain.append(part)
            elif embedded := self.embedded.get(int(part)):
                written = embedded.write(embedded)
                html.append(written.html)
                plain.append(written.text)
        return Fragment("".join(html), "".join(plain))

    def quote(self, shown: Shown, expression: Expression | None, *, traced: bool) -> Markup:
        """A value's HTML. If it is `traced`, its path starts with the name of its result."""
        if self.anonymous or shown.given:
            return escape(shown.text)
        if traced or not expression:
            names, aliases = [result_named(shown.path)], {}
        else:
            names, aliases = [*expression.roots], expression.aliases
        if shown.finite:
            self.inventory.quote(
                shown, [name for name in names if self.results.node(name)], aliases
            )
        return Markup(shown.html())

    def use(self, names: Sequence[str]) -> None:
        if not self.anonymous:
            self.inventory.use(name for name in names if self.results.node(name))

    @contextlib.contextmanager
    def anonymously(self, condition: bool) -> Iterator[None]:
        before, self.anonymous = self.anonymous, self.anonymous or condition
        yield
        self.anonymous = before

    @contextlib.contextmanager
    def answer(self, condition: bool = True) -> Iterator[None]:
        """For what search leaves out. With `condition`, students don't get it at all."""
        before, self.in_answer = self.in_answer, self.in_answer or condition
        with self.inventory.unsearched():
            yield
        self.in_answer = before

    def reused(self, make: Callable[..., Made], *arguments: str) -> Made:
        """For what is slow to make, and seldom changes when prose does."""
        key = make.__name__, *arguments
        made: Made = self.reusable.get(key) or self._earlier.get(key) or make(*arguments)
        self.reusable[key] = made
        return made

    def published_nodes(self) -> list[Node]:
        """Those behind the page, less any that ran for an answer alone."""
        plan = self.results.plan
        if self.course.edition != "student":
            return plan.all_nodes
        used = (plan.nodes.get(name) for name in self.inventory.used)
        return with_ancestors(filter(None, [*used, plan.fences]))

    def svg_prefix(self) -> str:
        """For the ids inside a drawing, which no other in the whole course has."""
        return self.anchor(f"lp-{self.lesson.slug.replace('/', '_')}-svg")

    def part(self, template: str, /, **context: object) -> Markup:
        return Markup(self.templates.render(f"parts/{template}.html", **context))

    def anchor(self, text: str, *, exact: bool = False) -> str:
        """A name that no other element on the page has."""
        if not exact:
            text = unicodedata.normalize("NFC", text).lower()
            letters = (c for c in text if c in " -_" or unicodedata.category(c)[0] in "LNM")
            text = re.sub(r"[ -]+", "-", "".join(letters)).strip("-") or "section"
        anchor = text
        while anchor in self._anchors or (anchor in self.chosen_anchors and not exact):
            self._repeats[text] += 1
            anchor = f"{text}-{self._repeats[text] + 1}"
        self._anchors.add(anchor)
        return anchor

    def id(self, anchor: str) -> str:
        """For an element's attribute. On a page of several lessons it gets a prefix."""
        if anchor:
            self.inventory.anchors.append(anchor)
        return anchor and ID + anchor


def result_named(path: str) -> str:
    return str(_NAME.findall(path)[0])


def _is_given(embedded: Embedded) -> bool:
    return bool(embedded.shown and embedded.shown.given)


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
