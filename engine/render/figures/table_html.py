"""Write out a table of results, and the plain text of its caption and headings."""

from markupsafe import Markup

from engine.markup.expressions import Expression
from engine.render.figures.downloads import Cell, Downloads, numeric_columns, value_cell
from engine.render.figures.tables import Table
from engine.render.model import Target
from engine.render.page import Fragment, Page
from engine.render.values.traced import SHOWN, Shown


def write_table(
    page: Page,
    table: Table,
    downloads: Downloads,
    expression: Expression | None,
    target: Target | None = None,
    caption: str = "",
) -> Fragment:
    described = write_caption(page, caption, expression)
    labels = [write_caption(page, column.label, expression) for column in table.columns]
    written = [[_cell(page, cell, expression) for cell in row] for row in table.rows]
    rows = [[cell for _, cell in row] for row in written]
    numeric = numeric_columns(rows)
    html = page.part(
        "table",
        columns=[
            column._replace(label=Markup(label.html), numeric=column.numeric or position in numeric)
            for position, (column, label) in enumerate(zip(table.columns, labels, strict=True))
        ],
        rows=[[html for html, _ in row] for row in written],
        label=target.label if target else "",
        anchor=page.id(target.anchor) if target else "",
        caption=Markup(described.html),
    )
    rows.insert(0, [Cell(label.text.strip()) for label in labels])
    words = [f"{target.label}." if target else "", described.text]
    words += [cell.text for row in rows for cell in row]
    if any(rows):
        html = Markup(downloads.framed(html, rows, target.anchor if target else ""))
    return Fragment(html, " ".join(words))


def write_caption(page: Page, text: str, expression: Expression | None) -> Fragment:
    """Plain text, with any formatted values that were joined into it."""
    parts = SHOWN.split(text)
    written = [page.place(parts[0])]
    for value, words, path, after in zip(*[iter(parts[1:])] * 4, strict=True):
        shown = Shown(value, words, path or "computed in a caption")
        written += [
            Fragment(page.quote(shown, expression, traced=bool(path)), words),
            page.place(after),
        ]
    return Fragment(*map("".join, zip(*written, strict=True)))


def _cell(page: Page, values: list[Shown], expression: Expression | None) -> tuple[Markup, Cell]:
    html, cells = [], []
    for shown in values:
        if shown.value == shown.text and not shown.path:
            text = write_caption(page, shown.text, expression)
            html.append(Markup(text.html))
            cells.append(Cell(text.text.strip()))
        else:
            named = shown._replace(path=shown.path or "computed in a table")
            html.append(page.quote(named, expression, traced=bool(shown.path)))
            cells.append(value_cell(page, shown))
    whole = cells[0] if len(cells) == 1 else Cell(", ".join(cell.text for cell in cells))
    return Markup(", ").join(html), whole
