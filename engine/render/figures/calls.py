"""The calls that put a table, a chart, an explorer, a listing, a video or a reference on a page."""

import re
from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from engine.faults import suggest
from engine.markup.placeholders import PLACEHOLDER
from engine.render.figures import svg, tables
from engine.render.figures.downloads import Downloads
from engine.render.figures.fences import code_block
from engine.render.figures.table_html import write_caption, write_table
from engine.render.jinja import Missing
from engine.render.model import Step, Target
from engine.render.page import Embedded, Fragment, Page
from engine.render.references import References
from engine.render.values.traced import SHOWN
from engine.run.plain import Unquotable
from engine.run.scope import search_of


class Figures:
    """Each call returns a placeholder, or a Missing that is reported at the call's line."""

    def __init__(self, page: Page, references: References, downloads: Downloads) -> None:
        self._page, self._references, self._downloads = page, references, downloads

    def calls(self) -> dict[str, Callable[..., Any]]:
        calls = (self.table, self.chart, self.explorer, self.listing, self.video, self.ref)
        return {call.__name__: call for call in calls}

    def table(
        self, data: Any, columns: Any = None, formats: Any = None, caption: Any = "", id: str = ""
    ) -> Markup | Missing:
        if isinstance(data, Missing | Unquotable):
            return data if isinstance(data, Missing) else Missing(data.reason)
        try:
            table = tables.arrange(data, columns, formats)
        except ValueError as error:
            return Missing(str(error))
        caption, id = str(caption), str(id)

        def write(embedded: Embedded) -> Fragment:
            labels = (column.label for column in table.columns if isinstance(columns, dict))
            self._note_typed(embedded, caption, *labels)
            target = self._numbered("Table", id) if caption or id else None
            page = self._page
            return write_table(page, table, self._downloads, embedded.expression, target, caption)

        return self._page.embed(Embedded(write), block=True)

    def chart(self, name: Any, caption: Any = "", id: str = "") -> Markup | Missing:
        return self._figure(name, str(caption), str(id))

    def explorer(
        self, kind: str, result: Any, chart: Any, caption: Any = "", id: str = "", **options: Any
    ) -> Markup | Missing:
        from engine.render.figures.explorers import explorer_input

        if isinstance(result, Missing):
            return result
        try:
            data = explorer_input(self._page.templates, kind, result, options)
        except ValueError as error:
            return Missing(str(error))
        return self._figure(chart, str(caption), str(id), {"kind": kind, "data": data})

    def listing(self, name: Any) -> Markup | Missing:
        page, results = self._page, self._page.results
        if not isinstance(name, str):
            return Missing('listing takes a name in quotes. Write listing("name").')
        module_name, _, function = name.rpartition(".")
        search = search_of(page.course, page.lesson)
        if module_name:
            candidates = [results.modules.find(module_name, search)]
        elif name in results.plan.scope:
            candidates = [results.plan.scope[name].module]
        else:
            candidates = [
                results.modules.find(n, search) for files in search for n in files.modules
            ]
        modules = [module for module in candidates if module]
        module = next((module for module in modules if module.definition(function)), None)
        if module is None:
            known = [defined for module in modules for defined, _, _ in module.scan.spans]
            advice = suggest(function, known, "There are")
            return Missing(f'no function or class named "{name}". {advice}')
        code, whole_name = module.definition(function) or "", f"{module.name}.{function}"

        def write(_: Embedded) -> Fragment:
            if page.anonymous:
                return code_block(page, code, "python")
            page.inventory.steps.append(Step("listing", whole_name))
            return code_block(page, code, "python", "listing", whole_name)

        return page.embed(Embedded(write), block=True)

    def video(self, address: Any, title: Any = "") -> Markup | Missing:
        from engine.render.figures.video import video_of

        try:
            video = video_of(str(address))
        except ValueError as error:
            return Missing(str(error))

        def write(embedded: Embedded) -> Fragment:
            page = self._page
            page.inventory.assets.update(("textbook.css", "video.js"))
            shown = write_caption(page, str(title), embedded.expression)
            return Fragment(page.part("video", video=video, title=Markup(shown.html)), shown.text)

        return self._page.embed(Embedded(write), block=True)

    def ref(self, name: Any) -> Markup | Missing:
        if not isinstance(name, str):
            return Missing('ref takes a name in quotes. Write ref("name").')

        def write(embedded: Embedded) -> Fragment:
            line = embedded.expression.line if embedded.expression else self._page.line
            embedded.text = self._references.to(name, line)
            return Fragment(embedded.text, embedded.text)

        return self._page.embed(Embedded(write))

    def _figure(
        self, name: Any, caption: str, id: str, explorer: dict[str, str] | None = None
    ) -> Markup | Missing:
        page, plan = self._page, self._page.results.plan
        if not isinstance(name, str):
            return Missing('a chart is named in quotes. Write chart("name").')
        node = plan.nodes.get(name)
        if node is None or node.kind != "chart":
            charts = [n for n, d in plan.scope.items() if d.definition.kind == "chart"]
            return Missing(f'no chart named "{name}". {suggest(name, charts, "The charts are")}')

        def write(embedded: Embedded) -> Fragment:
            self._note_typed(embedded, caption)
            target = self._numbered("Figure", id or name)
            if not page.anonymous:
                page.inventory.use([name])
            if explorer and embedded.expression:
                page.inventory.explorers.add(explorer["kind"])
                page.use(embedded.expression.roots)
            drawing = page.results.of_course.plain(node)
            described = write_caption(page, caption, embedded.expression)
            html = page.part(
                "figure",
                svg=svg.inline(drawing, page.svg_prefix()),
                download=self._downloads.offer(target.anchor, "svg", svg.standalone(drawing)),
                name="" if page.anonymous else name,
                label=target.label,
                anchor=page.id(target.anchor),
                caption=Markup(described.html),
                explorer=explorer,
            )
            return Fragment(html, f" {target.label}. {described.text} ")

        return page.embed(Embedded(write), block=True)

    def _numbered(self, kind: str, name: str) -> Target:
        page, number = self._page, self._references.count(kind)
        anchor = page.anchor(f"{kind} {number if page.anonymous or not name else name}")
        target = Target(f"{kind} {number}", anchor, str(number))
        self._references.add(name, target, may_repeat=True)
        return target

    def _note_typed(self, embedded: Embedded, *texts: str) -> None:
        """For the check of typed numbers. A result's own text is not typed."""
        for text in texts:
            own = PLACEHOLDER.sub(" ", SHOWN.sub(" ", text)).strip()
            files = self._page.lesson.text.files if re.search(r"\d", own) else ()
            if embedded.expression and any(own[:30] in file.text for file in files):
                self._page.constants.append((embedded.expression.line, own))
