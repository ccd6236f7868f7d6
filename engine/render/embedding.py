"""How each span that the author typed is written out: code, formulas and the rest."""

from collections.abc import Sequence

from markupsafe import escape

from engine.markup.spans import Span
from engine.render.figures.downloads import Downloads
from engine.render.figures.fences import code_block, write_fence
from engine.render.formulas import PageFormulas
from engine.render.page import Embedded, Fragment, Page
from engine.render.tags import Tags


class TypedSpans:
    def __init__(
        self,
        page: Page,
        spans: Sequence[Span],
        formulas: PageFormulas,
        tags: Tags,
        downloads: Downloads,
    ) -> None:
        self._page, self._formulas, self._tags, self._downloads = page, formulas, tags, downloads
        self._spans = spans
        self._written: set[Span] = set()
        for span in spans:
            page.embed(Embedded(self._write, _as_text(span), span))
            if span.kind == "attributes" and span.text.startswith("{#"):
                page.chosen_anchors.add(span.text[2:-1].partition(" ")[0])

    def check_unwritten(self) -> None:
        unwritten = [span for span in self._spans if span not in self._written]
        self._formulas.check_unwritten(unwritten)
        for span in unwritten:
            # A fence runs before Jinja does, so it would change the numbers unseen.
            if span.runs:
                problem = "this fence is not on the page, as in a branch not taken, yet would run."
                self._page.fault(span.line, f"{problem} Drop `run`.")

    def _write(self, embedded: Embedded) -> Fragment:
        page, span = self._page, embedded.span
        assert span
        self._written.add(span)
        match span.kind:
            case "code":
                code = embedded.text.replace("\\|", "|") if page.in_table else embedded.text
                return Fragment(f"<code>{escape(code)}</code>", code)
            case "math" | "display_math" | "reference":
                return self._formulas.write(span)
            case "fence":
                return write_fence(page, span, self._downloads, self._formulas)
            case "indented_code":
                return code_block(page, span.text, "")
            case "verbatim":
                row, written = page.row, self._tags.write(span.text)
                page.row = row
                return written
            case "line_break":
                return Fragment("<br>", " ")
            case "attributes":
                problem = (
                    f"{span.text} belongs at the end of a heading or of a block's first line, or "
                    "right after a picture. In a formula, write \\label{name}."
                )
                page.fault(span.line, problem)
        return Fragment(str(escape(span.text)), span.text)


def _as_text(span: Span) -> str:
    if span.kind == "code":
        code = " ".join(
            line.lstrip(" \t") if n else line for n, line in enumerate(span.text.split("\n"))
        )
        return code[1:-1] if code[0] == code[-1] == " " and code.strip() else code
    return {"line_break": " ", "fence": "", "indented_code": "", "verbatim": ""}.get(
        span.kind, span.text
    )
