"""Write each output of a fence in the richest form that needs no other host."""

import base64
import binascii
import json
import re
from collections.abc import Callable

from markupsafe import Markup, escape

from engine.markup.placeholders import without_reserved
from engine.markup.spans import Span
from engine.render.figures import svg
from engine.render.figures.downloads import Cell, Downloads
from engine.render.formulas import PageFormulas
from engine.render.links import typed_address
from engine.render.outputs.terminal import terminal_text
from engine.render.page import Fragment, Page
from engine.run.plain import PICTURES, PLOTLY, VEGA, Displayed, Drawing, Output, Printed

_WIDGET = "application/vnd.jupyter.widget-view+json"
_NOTHING = Fragment("", "")
_MEDIA = re.compile(r"data:(?:image|audio|video)/(?:x-)?(png|jpeg|gif|webp|wav|mp4|webm);base64,")
_SVG_NAMESPACE = "http://www.w3.org/2000/svg"


class OutputWriter:
    def __init__(
        self, page: Page, fence: Span, downloads: Downloads, formulas: PageFormulas
    ) -> None:
        self._page, self._fence, self._downloads, self._formulas = page, fence, downloads, formulas
        self._writers: dict[str, Callable[[str, str, Displayed], Fragment]] = {
            **dict.fromkeys((PLOTLY, VEGA), self._interactive),
            "text/html": lambda _, html, __: self._html(html),
            "image/svg+xml": self._picture,
            **dict.fromkeys(("text/latex", "text/markdown"), self._text_with_formulas),
            **dict.fromkeys(PICTURES, self._picture),
            "application/json": self._json,
        }

    def write(self, output: Output) -> Fragment:
        page = self._page
        if isinstance(output, Printed):
            return self._printed(*output)
        if isinstance(output, Drawing):
            download = self._downloads.offer("chart", "svg", svg.standalone(output))
            drawing = svg.inline(output, page.svg_prefix())
            return Fragment(page.part("drawing", svg=drawing, download=download), "")
        try:
            return self._displayed(output)
        except ValueError as error:
            page.fault(self._fence.line, str(error))
            return _NOTHING

    def _displayed(self, output: Displayed) -> Fragment:
        if _WIDGET in output.forms:
            raise ValueError(
                "a widget needs a running Python, which a page has not. Call its function with "
                "a few values instead, or add `hide-output`."
            )
        problems = []
        for kind, write in self._writers.items():
            if kind in output.forms:
                try:
                    return write(kind, without_reserved(output.forms[kind]), output)
                except ValueError as error:
                    problems.append(error)
        if problems:
            raise problems[0]
        for kind in output.forms:
            if not kind.startswith("text/"):
                raise ValueError(
                    f"a page can't show this output, which is {kind}. Display it as HTML, a "
                    "picture or text, or add `hide-output`."
                )
        return self._printed("value", output.forms.get("text/plain", ""))

    def _printed(self, stream: str, text: str) -> Fragment:
        text = without_reserved(text).rstrip("\n")
        html, text = (
            self._page.reused(terminal_text, text) if "\x1b" in text else terminal_text(text)
        )
        if not text.strip():
            return _NOTHING
        return Fragment(self._page.part("printed", text=Markup(html), stream=stream), text)

    def _json(self, _: str, text: str, __: Displayed) -> Fragment:
        return self._printed("json", json.dumps(json.loads(text), indent=2, ensure_ascii=False))

    def _picture(self, kind: str, content: str, output: Displayed) -> Fragment:
        if kind in PICTURES:
            address = self._downloads.offer("picture", PICTURES[kind], _decoded(content))
        else:
            if _SVG_NAMESPACE not in content:
                content = content.replace("<svg", f'<svg xmlns="{_SVG_NAMESPACE}"', 1)
            address = self._downloads.offer("picture", "svg", content.encode("utf-8", "replace"))
        options = {"alt": "Picture shown by the code"} | output.options
        return Fragment(self._page.part("shown_picture", address=address, options=options), "")

    def _interactive(self, kind: str, text: str, _: Displayed) -> Fragment:
        from engine.render.outputs.interactive import interactive

        chart = self._page.reused(interactive, kind, text)
        self._page.inventory.assets |= {chart.script, "outputs.js"}
        return Fragment(self._page.part("interactive", chart=chart), chart.title)

    def _text_with_formulas(self, kind: str, text: str, _: Displayed) -> Fragment:
        from engine.render.outputs.formulas import FORMULA_SLOT, with_formula_slots

        html, formulas = self._page.reused(with_formula_slots, kind, text)
        fence = self._fence
        typeset = [
            self._formulas.write(fence._replace(kind=form, text=latex)) for form, latex in formulas
        ]
        written = self._html(html, "prose")
        return Fragment(
            FORMULA_SLOT.sub(lambda slot: typeset[int(slot[1])].html, written.html),
            FORMULA_SLOT.sub(lambda slot: typeset[int(slot[1])].text, written.text),
        )

    def _html(self, markup: str, kind: str = "html") -> Fragment:
        from engine.render.outputs.html import OWN_ID, SLOT, fitted

        page = self._page
        output = page.reused(fitted, markup)
        if output.is_document:
            document = page.part("output_document", html=Markup(output.html))
            address = self._downloads.offer("output", "html", document.encode("utf-8", "replace"))
            page.inventory.assets.add("outputs.js")
            return Fragment(page.part("output_frame", address=address), output.text)
        if not output.html:
            return _NOTHING
        parts = output.html.split(SLOT)
        parts[1::2] = [escape(self._address(*output.addresses[int(n)])) for n in parts[1::2]]
        own_id = page.svg_prefix() if OWN_ID in output.html else ""
        html = Markup("".join(parts).replace(OWN_ID, own_id))
        rows = [[Cell(text) for text in row] for row in output.rows]
        shown = page.part(
            "output",
            html=html,
            id=own_id,
            kind=kind,
            has_own_colours=output.has_own_colours,
            download=self._downloads.offer("data", "csv", rows) if rows else "",
        )
        return Fragment(shown, output.text)

    def _address(self, typed: str, loads: bool) -> str:
        """Sound and pictures go into files, which keeps them out of the page's own weight."""
        if media := _MEDIA.match(typed):
            return self._downloads.offer("media", media[1], _decoded(typed[media.end() :]))
        return typed_address(self._page, typed, loads=loads)


def _decoded(content: str) -> bytes:
    try:
        return base64.b64decode(content)
    except binascii.Error:
        raise ValueError("this output's data is damaged. Display the file's bytes.") from None
