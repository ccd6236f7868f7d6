"""All that a page has placed so far. What is published of a lesson comes from here alone."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping

from engine.render.model import Heading, Link, Step, Term
from engine.render.values.traced import Shown


class Inventory:
    def __init__(self) -> None:
        self.values: dict[Shown, None] = {}
        self.quoted: dict[str, dict[str, None]] = {}
        """The results behind those values, each with the lesson's own names for it."""
        self.used: dict[str, None] = {}
        """All the results and charts."""
        self.steps: list[Step] = []
        self.outline: list[Heading] = []
        self.sections: list[tuple[Heading, list[str]]] = [(Heading(1, "", ""), [])]
        """The text under each heading, for search."""
        self.texts: list[str] = []
        self.terms: list[Term] = []
        self.anchors: list[str] = []
        self.links: list[Link] = []
        self.assets: set[str] = set()
        self.explorers: set[str] = set()
        self.unlisted_rows: list[range] = []
        """Where a claim would tell of an answer, or was not placed."""
        self.unsearched_depth = 0

    def quote(self, shown: Shown, names: list[str], aliases: Mapping[str, tuple[str, ...]]) -> None:
        self.values[shown] = None
        self.use(names)
        for name in names:
            own = (alias for alias, behind in aliases.items() if name in behind)
            self.quoted.setdefault(name, {}).update(dict.fromkeys(own))

    def use(self, names: Iterable[str]) -> None:
        for name in names:
            self.used[name] = None
            self.steps.append(Step("result", name))

    def heading(self, heading: Heading) -> None:
        self.outline.append(heading)
        if heading.level == 2:
            self.steps.append(Step("heading", heading.text))
        if not self.unsearched_depth:
            self.sections.append((heading, []))

    def read(self, text: str) -> None:
        if not self.unsearched_depth and (text := " ".join(text.split())):
            self.texts.append(text)
            self.sections[-1][1].append(text)

    @contextlib.contextmanager
    def unsearched(self) -> Iterator[None]:
        """An excerpt must give no answer away."""
        self.unsearched_depth += 1
        yield
        self.unsearched_depth -= 1
