"""The calls that put a table, a chart, an explorer or a listing on a page, and `ref`."""

import re
from collections.abc import Callable
from typing import Any

from markupsafe import Markup, escape

from engine.faults import suggest
from engine.render.figures import svg, tables
from engine.render.figures.downloads import offer, with_csv
from engine.render.figures.explorers import explorer_input
from engine.render.figures.highlighting import highlighted
from engine.render.jinja import Missing
from engine.render.page import Page
from engine.render.pieces import TOKEN
from engine.render.values.traced import SHOWN, Shown
from engine.run.plain import Unquotable
from engine.run.scope import search_of


class Figures:
    """Each call returns a piece's token, or a Missing that is reported at the call's line."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._counts = {"Figure": 0, "Table": 0}
        self._targets: dict[str, tuple[str, str]] = {}
        self._references: list[tuple[str, str]] = []

    def calls(self) -> dict[str, Callable[..., Any]]:
        return {
            call.__name__: call
            for call in (self.table, self.chart, self.explorer, self.listing, self.ref)
        }

    def table(
        self, data: Any, columns: Any = None, formats: Any = None, caption: Any = "", id: str = ""
    ) -> Markup | Missing:
        if isinstance(data, Missing | Unquotable):
            return data if isinstance(data, Missing) else Missing(data.reason)
        try:
            table = tables.arrange(data, columns, formats)
        except ValueError as error:
            return Missing(str(error))
        label, anchor = self._numbered("Table", id) if caption or id else ("", "")
        markup = self._page.part(
            "table",
            columns=[
                column._replace(label=self._caption(column.label, typed=isinstance(columns, dict)))
                for column in table.columns
            ],
            rows=[[Markup(", ").join(map(self._cell, cell)) for cell in row] for row in table.rows],
            label=label,
            anchor=anchor,
            caption=self._caption(caption),
        )
        return Markup(self._page.pieces.add(with_csv(self._page, markup, anchor), block=True))

    def chart(self, name: Any, caption: Any = "", id: str = "") -> Markup | Missing:
        return self._figure(name, caption, id, explorer=None)

    def explorer(
        self, kind: str, result: Any, chart: Any, caption: Any = "", id: str = "", **options: Any
    ) -> Markup | Missing:
        if isinstance(result, Missing):
            return result
        try:
            data = explorer_input(self._page.templates, kind, result, options)
        except ValueError as error:
            return Missing(str(error))
        return self._figure(chart, caption, id, {"kind": kind, "data": data})

    def listing(self, name: Any) -> Markup | Missing:
        page = self._page
        if not isinstance(name, str):
            return Missing('listing takes a name in quotes. Write listing("name").')
        module_name, _, function = name.rpartition(".")
        search = search_of(page.course, page.lesson)
        if module_name:
            candidates = [page.modules.find(module_name, search)]
        elif name in page.plan.scope:
            candidates = [page.plan.scope[name].module]
        else:
            candidates = [page.modules.find(n, search) for files in search for n in files.modules]
        known = []
        for module in filter(None, candidates):
            if code := module.definition(function):
                return self._block(
                    "listing",
                    code=highlighted(code, "python"),
                    name=f"{module.name}.{function}",
                    language="python",
                )
            known += [defined for defined, _, _ in module.scan.spans]
        return Missing(
            f'no function or class named "{name}". {suggest(function, known, "There are")}'
        )

    def ref(self, name: Any) -> Markup | Missing:
        if not isinstance(name, str):
            return Missing('ref takes a name in quotes. Write ref("name").')
        token = self._page.pieces.add("")
        self._references.append((token, name))
        return Markup(token)

    def resolve_references(self) -> None:
        """Afterwards, because a reference may come before its figure."""
        page = self._page
        for token, name in self._references:
            if name in self._targets:
                label, anchor = self._targets[name]
                page.pieces.replace(token, f'<a href="#{escape(anchor)}">{label}</a>', label)
            else:
                advice = suggest(name, self._targets, "This page has")
                line = page.line_of(f'ref("{name}"', f"ref('{name}'")
                page.fault(line, f'no figure or table named "{name}". {advice}')

    def _figure(self, name: Any, caption: Any, id: str, explorer: Any) -> Markup | Missing:
        page = self._page
        node = page.plan.nodes.get(name) if isinstance(name, str) else None
        if node is None or node.kind != "chart":
            if not isinstance(name, str):
                return Missing('a chart is named in quotes. Write chart("name").')
            charts = [n for n, d in page.plan.scope.items() if d.definition.kind == "chart"]
            return Missing(f'no chart named "{name}". {suggest(name, charts, "The charts are")}')
        label, anchor = self._numbered("Figure", id or name)
        drawing = page.results.plain(node)
        return self._block(
            "figure",
            svg=svg.inline(drawing, page.anchor(f"lp-{page.lesson.slug}-svg")),
            download=offer(page, anchor, "svg", svg.standalone(drawing)),
            name=name,
            label=label,
            anchor=anchor,
            caption=self._caption(caption),
            explorer=explorer,
        )

    def _numbered(self, kind: str, name: str) -> tuple[str, str]:
        self._counts[kind] += 1
        target = (
            f"{kind} {self._counts[kind]}",
            self._page.anchor(f"{kind} {name or self._counts[kind]}"),
        )
        self._targets.setdefault(name, target)
        return target

    def _cell(self, shown: Shown) -> Markup:
        if shown.value == shown.text and not shown.path:
            return self._caption(shown.text, typed=False)
        return Markup(self._page.quote(shown._replace(path=shown.path or "computed in a table")))

    def _caption(self, caption: Any, *, typed: bool = True) -> Markup:
        """Plain text, with any formatted values that were joined into it."""
        page, text = self._page, str(caption)
        own = TOKEN.sub(" ", SHOWN.sub(" ", text)).strip()
        if typed and re.search(r"\d", own) and (line := page.line_of(own[:30], default=0)):
            page.constants.append((line, own))

        def piece(found: Any) -> str:
            shown = Shown(*found.groups())
            return page.quote(shown._replace(path=shown.path or "computed in a caption"))

        return escape(SHOWN.sub(piece, text))

    def _block(self, template: str, /, **context: object) -> Markup:
        return Markup(self._page.pieces.add(self._page.part(template, **context), block=True))
