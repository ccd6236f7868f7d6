"""Where a page's numbers came from."""

import html
import re

from engine.render.model import Source, Step
from engine.render.page import WORD, Page
from engine.render.site.search import plain_text, without_unread
from engine.run.keys import relative_path
from engine.run.published_files import files_behind

_NAMING = re.compile(r"\{%-?\s*+(?:set\s([\w\s,]++)=|for\s([\w\s,]+?)\sin\s)(.*?)%\}", re.DOTALL)
_VALUE = re.compile(r'<data value="([^"]*)" data-result="([^"]*)">')
_STEP = re.compile(
    r'<h2 id="[^"]*">(?=(?P<heading>(?>(?:[^<]++|<(?!/?h2))*))</h2>)'
    r'|<section class="exercise"[^<>]*>(?=(?P<exercise>.*?)</section>)'
    r'|<(?:data [^<>]*? data-result|figure [^<>]*? data-chart)="\W*(?P<result>\w+)'
    r'|<div class="listing" data-listing="(?P<listing>[\w.]+)"',
    re.DOTALL,
)


def sources(page: Page) -> tuple[Source, ...]:
    """Of the results that the page quotes, and of no others."""
    fences = page.plan.fences or page.plan.fences_with_answers
    if not (page.quoted or fences):
        return ()
    stands_for = _aliases(page)
    words = dict.fromkeys(WORD.findall(" ".join(page.quoted)))
    names = dict.fromkeys(name for word in words for name in (word, *stands_for.get(word, ())))
    nodes = {name: page.node(name) for name in names}
    nodes.setdefault("output", fences)  # The paths in a table that a fence shows start so.
    found = []
    for name, node in nodes.items():
        if node is None or node.code is None:
            continue
        files = files_behind(page.course, page.plan, page.results, node)
        in_fence = node.kind == "cells"
        found.append(
            Source(
                name=name,
                file=relative_path(str(node.file), page.course.root),
                line=node.line,
                code="" if in_fence else node.code.module.definition(name) or "",
                settings=node.reach.settings,
                data=(*node.reach.data_sets, *files),
                aliases=tuple(word for word in words if name in stands_for.get(word, ())),
            )
        )
    return tuple(found)


def shown_values(markup: str) -> tuple[tuple[str, str], ...]:
    values = {html.unescape(path): html.unescape(value) for value, path in _VALUE.findall(markup)}
    return tuple(values.items())


def steps(markup: str) -> tuple[Step, ...]:
    found: dict[Step, None] = {}
    # An opening paragraph previews results that belong under later headings.
    start = max(0, markup.find("<h2 id="))
    for part in _STEP.finditer(markup):
        kind = str(part.lastgroup)
        paragraphs = map(plain_text, without_unread(part[kind]).split("</p>"))
        text = "\n\n".join(filter(None, paragraphs))
        if kind != "result" or part.start() > start:
            found[Step(kind, text)] = None
    return tuple(found)


def _aliases(page: Page) -> dict[str, list[str]]:
    """The results behind each name that `set` or `for` makes."""
    stands_for: dict[str, list[str]] = {}
    for assigned, looped, expression in _NAMING.findall(page.lesson.text.body):
        words = WORD.findall(expression)
        behind = [n for word in words for n in (word, *stands_for.get(word, ())) if page.node(n)]
        for alias in WORD.findall(assigned or looped):
            stands_for[alias] = list(dict.fromkeys([*stands_for.get(alias, ()), *behind]))
    return stands_for
