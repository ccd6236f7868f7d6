"""The text within a block, written out from Python-Markdown's element tree."""

import re
from xml.etree.ElementTree import Element

from markupsafe import Markup, escape

from engine.faults import CourseError
from engine.markup.grammar import Parsed
from engine.markup.inline import decoded, parse_inline
from engine.render import attributes
from engine.render.citations import Citations
from engine.render.footnotes import Footnotes
from engine.render.links import typed_address
from engine.render.model import Target
from engine.render.page import Fragment, Page
from engine.render.references import References
from engine.render.tags import Tags

_AS_TYPED = {"note-mark": "[^{}]", "citation": "[{}]", "author": "@{}"}


class Prose:
    def __init__(
        self,
        page: Page,
        text: str,
        parsed: Parsed,
        tags: Tags,
        references: References,
        citations: Citations,
    ) -> None:
        self.footnotes = Footnotes(page, parsed.tree)
        self._page, self._text, self._links = page, text, parsed.references
        self._tags, self._references, self._citations = tags, references, citations

    def parse(self, text: str) -> Element:
        try:
            return parse_inline(text, self._links, self._text)
        except ValueError as error:
            self._page.fault(self._page.line, str(error))
            raise CourseError(*self._page.faults) from None

    def write(self, text: str) -> Fragment:
        return self.inside(self.parse(text))

    def plain(self, text: str | Element, *, computed: bool = True) -> str:
        """What a reader would see, with nothing placed on the page."""

        def words(element: Element) -> str:
            inner = (words(child) + (child.tail or "") for child in element if child.tag != "note")
            text = (element.text or "") + "".join(inner)
            return {"br": " ", "note-mark": ""}.get(
                element.tag, _AS_TYPED.get(element.tag, "{}")
            ).format(text)

        element = self.parse(text) if isinstance(text, str) else text
        return " ".join(self._page.as_text(decoded(words(element)), computed=computed).split())

    def inside(self, element: Element) -> Fragment:
        parts = [self._words(element.text or "")]
        for child in element:
            tail = child.tail or ""
            if child.tag == "img":
                chosen, tail = attributes.at_start(self._page, tail)
                parts.append(Fragment(self._image(child, chosen), ""))
            else:
                parts.append(self._element(child))
            parts.append(self._words(tail))
        return Fragment(*map("".join, zip(*parts, strict=True)))

    def figure(self, paragraph: Element) -> Fragment | None:
        """A picture that has a name and a paragraph to itself is a numbered figure."""
        page = self._page
        if paragraph.text or len(paragraph) != 1 or paragraph[0].tag != "img":
            return None
        chosen, rest = attributes.at_start(page, paragraph[0].tail or "")
        if rest or not (name := chosen.pop("id", "")):
            return None
        number = self._references.count("Figure")
        target = Target(f"Figure {number}", page.anchor(name, exact=True), str(number))
        self._references.add(name, target)
        image, caption = self._image(paragraph[0], chosen), self.inside(paragraph[0])
        page.inventory.assets.add("textbook.css")
        html = page.part(
            "picture",
            image=Markup(image),
            label=target.label,
            anchor=page.id(target.anchor),
            caption=Markup(caption.html),
        )
        return Fragment(html, f"{target.label}. {caption.text}")

    def _words(self, text: str) -> Fragment:
        if not text:
            return Fragment("", "")
        placed = self._page.place(decoded(text))
        self._page.row += text.count("\n")
        return placed if self._tags.searched else Fragment(placed.html, "")

    def _element(self, element: Element) -> Fragment:
        page, tag, text = self._page, element.tag, element.text or ""
        if tag == "tag":
            return self._tags.write(element.attrib["typed"])
        if tag == "br":
            page.row += 1
            return Fragment("<br>\n", " ")
        if tag == "note":
            return Fragment(self.footnotes.mark_for(element), "")
        if tag in _AS_TYPED:
            return self._note_or_citation(tag, text)
        if tag in ("a", "address", "mail"):
            return self._link(element)
        inner = self.inside(element)
        return Fragment(f"<{tag}>{inner.html}</{tag}>", inner.text)

    def _note_or_citation(self, tag: str, text: str) -> Fragment:
        if tag == "note-mark" and (mark := self.footnotes.mark(self._page.as_text(text))):
            return Fragment(mark, "")
        if (
            tag == "author"
            and not self._tags.in_link
            and (cited := self._citations.in_sentence(text))
        ):
            return cited
        if tag == "citation":
            cited = self._citations.in_brackets(text, self.write)
            return cited or Fragment(*(f"[{each}]" for each in self.write(text)))
        return self._words(_AS_TYPED[tag].format(text))

    def _link(self, element: Element) -> Fragment:
        if self._tags.in_link and element.tag != "a":
            return self.inside(element)
        typed = element.get("href", f"mailto:{element.text}")
        address = typed_address(self._page, decoded(typed), loads=False)
        before, self._tags.in_link = self._tags.in_link, True
        inner = self.inside(element)
        self._tags.in_link = before
        if not address:
            return inner
        title = self._attributes(title=element.get("title"))
        return Fragment(f'<a href="{escape(address)}"{title}>{inner.html}</a>', inner.text)

    def _image(self, image: Element, chosen: dict[str, str]) -> str:
        page = self._page
        address = typed_address(page, decoded(image.get("src", "")), loads=True)
        sizes = [
            f"{side}:{re.sub(r'(?<=[0-9])$', 'px', chosen[side])}"
            for side in ("width", "height")
            if side in chosen
        ]
        described = self.plain(image) if image.text or len(image) else image.get("alt", "")
        shown = self._attributes(
            alt=chosen.get("alt", described),
            title=image.get("title"),
            id=page.id(page.anchor(chosen["id"], exact=True)) if "id" in chosen else None,
            style=";".join(sizes) or None,
            **{"class": chosen.get("class")},
        )
        return f'<img src="{escape(address)}"{shown}>'

    def _attributes(self, **values: str | None) -> str:
        texts = {n: self._page.as_text(decoded(v)) for n, v in values.items() if v is not None}
        return "".join(f' {n}="{escape(text)}"' for n, text in texts.items())
