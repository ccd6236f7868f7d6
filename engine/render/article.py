"""Render one lesson: mask, Jinja, layout, Markdown, and the pieces back in."""

import re

from markupsafe import escape

from engine.course.markers import LOST_LINE, NEW_LINE, without_markers
from engine.course.structure import slug_title
from engine.faults import CourseError, Fault
from engine.render import prose
from engine.render.blocks import Blocks
from engine.render.figures.downloads import with_csv
from engine.render.figures.fences import fence_replacements, refuse_unseen_runs
from engine.render.layout import Leaf, lay_out
from engine.render.links import Links
from engine.render.masking import ANCHOR, Masked, mask
from engine.render.model import Article, Claim, Heading
from engine.render.page import Page
from engine.render.pieces import TOKEN
from engine.render.provenance import shown_values, sources, steps
from engine.render.site import search
from engine.render.site.relocation import for_whole_course, from_top

_HEADING = re.compile(r"<h([1-6])>(.*)</h\1>", re.DOTALL)
_LAST_PIECE = re.compile(rf" ?({TOKEN.pattern})$")
_ID = re.compile(r"""<[a-zA-Z][^<>]*?\s(?:id|name)=["']([^"'<>]+)""")
_EXPLORER = re.compile(r'<figure [^<>]*?data-explorer="([^"]+)"')
_LOST_LINE = re.compile(f"{LOST_LINE}?")


def render_article(page: Page) -> tuple[Article, Masked]:
    """Faults that leave the rest of the page readable collect in `page.faults`."""
    lesson = page.lesson
    fences = fence_replacements(page)
    masked = mask(lesson.text.body, fences, page.pieces, lesson.file, page.faults)
    text, claims = _run_jinja(page, masked) if masked.needs_jinja else (masked.template, [])
    refuse_unseen_runs(page, fences, text)
    try:
        root = lay_out(_LOST_LINE.sub("", text).replace(NEW_LINE, "\n"))
    except ValueError as error:
        raise CourseError(*page.faults, Fault(lesson.file, 1, str(error))) from None
    leaves = list(root.leaves())
    footnotes = prose.convert(leaves)
    links = Links(page)
    for leaf in leaves:
        leaf.html = with_csv(page, links.rewrite(leaf.html))
    heading, outline = _headings(page, leaves)
    blocks = Blocks(page)
    html = without_markers(page.pieces.expand(str(blocks.inside(root)) + links.rewrite(footnotes)))
    title = lesson.front_matter.title or page.pieces.text_of(heading) or _default_title(page)
    data_sets = {node.name: node.kind for node in page.plan.all_nodes if node.data_file}
    terms = tuple(term._replace(html=from_top(term.html, lesson)) for term in blocks.terms)
    sections = search.sections(html)
    article = Article(
        slug=lesson.slug,
        page=lesson.page,
        title=title,
        heading=page.pieces.expand(heading) or str(escape(title)),
        summary=lesson.front_matter.summary,
        html=html,
        outline=outline,
        anchors=(*_ID.findall(html), *(entry.anchor for entry in outline)),
        links=tuple(links.found),
        terms=terms,
        sources=sources(page),
        claims=tuple(claims),
        files=page.files,
        practice=tuple(sorted(name for name, kind in data_sets.items() if kind == "practice")),
        data_sets=tuple(sorted(data_sets)),
        minutes=search.reading_minutes(sections),
        explorers=tuple(sorted(set(_EXPLORER.findall(html)))),
        search=search.entry(lesson, title, sections, terms),
        printed=for_whole_course(html, lesson, page.course.slugs),
        steps=steps(html) if page.plan.all_nodes or "data-listing" in html else (),
        values=shown_values(html),
        used=(
            *(source.name for source in sources(page)),
            *(step for step in re.findall(r'data-chart="(\w+)"', html)),
        ),
    )
    return article, masked


def _run_jinja(page: Page, masked: Masked) -> tuple[str, list[Claim]]:
    from engine.render.figures.calls import Figures
    from engine.render.quoting import Quoting

    figures = Figures(page)
    quoting = Quoting(page, masked, figures.calls())
    text = quoting.run()
    figures.resolve_references()
    return text, quoting.claims


def _default_title(page: Page) -> str:
    return slug_title(page.lesson.slug) or page.course.config.title


def _headings(page: Page, leaves: list[Leaf]) -> tuple[str, tuple[Heading, ...]]:
    """Give each heading its anchor. An opening `# Heading` is taken out, as the page's title."""
    pieces = page.pieces
    title = ""
    outline: list[Heading] = []
    for leaf in leaves:
        found = None if leaf.raw else _HEADING.fullmatch(leaf.html)
        if not found:
            continue
        level, inner = int(found[1]), found[2]
        last = _LAST_PIECE.search(inner)
        if last and (chosen := ANCHOR.fullmatch(pieces.expand(last[1]))):
            inner, anchor = inner[: last.start()], page.anchor(chosen[1], exact=True)
        else:
            # Without its values, so that links to it survive new numbers.
            anchor = page.anchor(pieces.text_of(inner, values=False))
        if level == 1 and not outline:
            title, leaf.html = inner, ""
        else:
            leaf.html = f'<h{level} id="{anchor}">{inner}</h{level}>'
        outline.append(Heading(level, anchor, pieces.text_of(inner)))
    return title, tuple(outline)
