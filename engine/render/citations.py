"""Citations by author and year, and the list of the works that a page cites."""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup, escape

from engine.faults import suggest
from engine.render.links import site_address
from engine.render.model import Heading
from engine.render.page import Fragment, Page

if TYPE_CHECKING:
    from engine.markup.bibliography import Work

_CITATION = re.compile(
    r"(?P<before>.*?)(?<!\w)(?P<year_only>-?)@(?P<key>\w++(?>(?:[:.#$%&+?<>~/-]\w++)*))(?P<after>.*)",
    re.DOTALL,
)


class _Listed(NamedTuple):
    anchor: str
    html: Markup


class Citations:
    def __init__(self, page: Page, works: Callable[[], "Mapping[str, Work]"]) -> None:
        self._page = page
        self._works = works
        self._anchors: dict[str, str] = {}

    def in_brackets(self, typed: str, write: Callable[[str], Fragment]) -> Fragment | None:
        """`[see @a, p. 4; @b]`. None if it is no citation. `write` takes Markdown."""
        page = self._page
        found = [_CITATION.fullmatch(part.strip()) for part in typed.split(";")]
        if not page.course.config.bibliography:
            if typed.lstrip("-").startswith("@"):
                advice = 'Add bibliography = "refs.bib" to course.toml, or write \\[@ for text.'
                page.fault(page.line, f"[{typed}] is a citation, with no bibliography. {advice}")
            return None
        if not all(found):
            page.fault(page.line, "a part of this citation has no key. Write [@one, p. 4; @two].")
        parts = []
        for citation in filter(None, found):
            key = citation["key"]
            if not (work := self._works().get(key)):
                advice = suggest(key, self._works(), "Its keys are")
                page.fault(page.line, f'{page.course.config.bibliography} has no "{key}". {advice}')
                continue
            name = work.year if citation["year_only"] else f"{work.authors} {work.year}"
            pieces = write(citation["before"]), self._link(key, name), write(citation["after"])
            parts.append(Fragment(*map("".join, zip(*pieces, strict=True))))
        html, text = "; ".join(part.html for part in parts), "; ".join(part.text for part in parts)
        return Fragment(f"({html})", f"({text})")

    def in_sentence(self, key: str) -> Fragment | None:
        """`@key`, which is text unless the bibliography has it."""
        work = self._works().get(key) if self._page.course.config.bibliography else None
        return work and self._link(key, f"{work.authors} ({work.year})")

    def list_of_works(self) -> str:
        page = self._page
        if not self._anchors:
            return ""
        anchor = page.anchor("references")
        page.inventory.heading(Heading(2, anchor, "References"))
        works = []
        for key in sorted(self._anchors, key=lambda key: self._works()[key].order):
            works.append(_Listed(page.id(self._anchors[key]), Markup(self._works()[key].html)))
            page.inventory.read(self._works()[key].text)
        page.inventory.assets.add("textbook.css")
        return page.part("references", anchor=page.id(anchor), works=works)

    def _link(self, key: str, text: str) -> Fragment:
        if key not in self._anchors:
            self._anchors[key] = self._page.anchor(f"ref {key}")
        address = site_address(anchor=self._anchors[key])
        return Fragment(f'<a class="citation" href="{address}">{escape(text)}</a>', text)
