"""Where a page's numbers came from."""

from engine.render.model import Source
from engine.render.page import Page
from engine.run.keys import relative_path
from engine.run.published_files import files_behind


def sources(page: Page) -> tuple[Source, ...]:
    """Of the results that the page quotes, and of no others."""
    results, quoted = page.results, page.inventory.quoted
    nodes = {name: results.node(name) for name in quoted}
    found = []
    for name, node in nodes.items():
        if node is None or node.code is None:
            continue
        file, line, code = node.file, node.line, node.code.module.definition(name) or ""
        if node.kind == "cells":
            (file, line), code = page.lesson.text.place(line), ""
        files = files_behind(page.course, results.plan, results.of_course, node)
        found.append(
            Source(
                name=name,
                file=relative_path(str(file), page.course.root),
                line=line,
                code=code,
                settings=node.reach.settings,
                data=(*node.reach.data_sets, *files),
                aliases=tuple(quoted.get(name, ())),
            )
        )
    return tuple(found)
