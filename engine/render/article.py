"""Render one lesson: run its Jinja, parse the output, write the tree, and gather what it placed."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from markupsafe import escape

from engine.course.structure import slug_title
from engine.faults import CourseError, Fault
from engine.markup.edition_text import EditionText
from engine.markup.grammar import Parsed, parse_output
from engine.markup.placeholders import FORMULA, PLACEHOLDER, without_reserved
from engine.markup.tree import NOTHING
from engine.render.blocks import Blocks
from engine.render.citations import Citations
from engine.render.embedding import TypedSpans
from engine.render.figures.downloads import Downloads
from engine.render.footnotes import MOST_MARKS
from engine.render.formulas import PageFormulas
from engine.render.jinja_output import Output, read_output
from engine.render.links import for_own_page, for_top_page
from engine.render.model import Article, Claim, Elsewhere, Step
from engine.render.page import Embedded, Fragment, Page
from engine.render.prose import Prose
from engine.render.provenance import sources
from engine.render.references import References
from engine.render.site import search
from engine.render.tags import Tags

if TYPE_CHECKING:
    from engine.markup.bibliography import Work
    from engine.markup.expressions import Expression

_BLOCK_MARKS = re.compile(r"^[\s>]*(?::{3,}\s*\w*|#{1,6}\s|[-*+]\s(?:\[.\])?)", re.MULTILINE)


def render_article(
    page: Page,
    text: EditionText,
    works: Callable[[], "Mapping[str, Work]"],
    find_elsewhere: Callable[[str], Elsewhere],
) -> Article:
    """Faults that leave the rest of the page readable collect in `page.faults`."""
    references, downloads = References(page, find_elsewhere), Downloads(page)
    formulas, tags = PageFormulas(page, references), Tags(page, downloads)
    spans = TypedSpans(page, text.template.embedded, formulas, tags, downloads)
    output, made = _run_jinja(page, text, formulas, references, downloads)
    page.lines = output.lines
    parsed = _parse(page, output, from_jinja=text.expressions is not None)
    citations = Citations(page, works)
    prose = Prose(page, output.text, parsed, tags, references, citations)
    blocks = Blocks(page, prose, tags, references, downloads)
    html = blocks.write_page(parsed.tree) + str(citations.list_of_works())
    claims = tuple(_listed_claims(page, output, made, prose))
    article = _article(page, references, downloads, blocks.title, html, claims)
    spans.check_unwritten()
    return article


def _run_jinja(
    page: Page,
    text: EditionText,
    formulas: PageFormulas,
    references: References,
    downloads: Downloads,
) -> tuple[Output, "list[tuple[Claim, Expression]]"]:
    if text.expressions is None:
        return Output(text.template.texts[0][1], text.template.lines, []), []
    from engine.render.figures.calls import Figures
    from engine.render.quoting import Quoting

    calls = Figures(page, references, downloads).calls()
    quoting = Quoting(page, text.template, text.expressions, formulas, calls)

    def unmet_mark(number: int) -> str:
        """Practice data need not bear a claim out."""
        if any(claim.holds or claim.has_else for claim, _ in quoting.claims[number : number + 1]):
            return ""
        return str(page.embed(Embedded(lambda _: Fragment(page.part("unmet_claim").strip(), ""))))

    return read_output(quoting.run(), unmet_mark), quoting.claims


def _parse(page: Page, output: Output, *, from_jinja: bool) -> Parsed:
    try:
        if output.text.count("[^") + output.text.count("^[") > MOST_MARKS:
            problem = f"over {MOST_MARKS:,} footnote marks. Split the lesson."
            raise CourseError(Fault(None, 1, problem))
        return parse_output(output.text, page.lesson.file, output.lines, from_jinja=from_jinja)
    except CourseError as error:
        for fault in error.faults:
            in_branch = from_jinja and ":::" in fault.message
            advice = " Put both its ::: lines in the same Jinja branch." if in_branch else ""
            page.fault(fault.line, fault.message + advice)
        raise CourseError(*page.faults) from None


def _listed_claims(
    page: Page, output: Output, made: "list[tuple[Claim, Expression]]", prose: Prose
) -> Iterator[Claim]:
    for number, row, markdown in output.claims:
        only_an_answer = NOTHING in markdown and not markdown.replace(NOTHING, "").strip(" \t\n>")
        unlisted = only_an_answer or any(row in rows for rows in page.inventory.unlisted_rows)
        if number < len(made) and not unlisted:
            claim, expression = made[number]
            page.use(expression.roots)
            paragraphs = _BLOCK_MARKS.sub("", markdown).split("\n\n")
            yield claim._replace(sentence=" ".join(filter(None, map(prose.plain, paragraphs))))


def _article(
    page: Page,
    references: References,
    downloads: Downloads,
    heading: str,
    html: str,
    claims: tuple[Claim, ...],
) -> Article:
    lesson, inventory = page.lesson, page.inventory

    def finish(text: str) -> str:
        return without_reserved(PLACEHOLDER.sub("", references.in_text(text)))

    html = references.in_html(html)
    outline = tuple(entry._replace(text=finish(entry.text)) for entry in inventory.outline)
    own_title = outline[0].text if heading else slug_title(lesson.slug)
    title = lesson.front_matter.title or own_title or page.course.config.title
    data_sets = {node.name: node.kind for node in page.published_nodes() if node.data_file}
    sections = search.sections(inventory.sections, inventory.terms, references.in_text)
    return Article(
        slug=lesson.slug,
        page=lesson.page,
        title=title,
        heading=for_own_page(references.in_html(heading), lesson) or str(escape(title)),
        summary=lesson.front_matter.summary,
        html=for_own_page(html, lesson),
        outline=outline,
        anchors=tuple(inventory.anchors),
        links=tuple(inventory.links),
        terms=tuple(
            term._replace(
                name=finish(term.name),
                html=for_top_page(references.in_html(term.html), lesson),
                text="",
            )
            for term in inventory.terms
        ),
        sources=sources(page),
        claims=tuple(claim._replace(sentence=finish(claim.sentence)) for claim in claims),
        files=downloads.files(finish),
        practice=tuple(sorted(name for name, kind in data_sets.items() if kind == "practice")),
        data_sets=tuple(sorted(data_sets)),
        minutes=search.reading_minutes(sections[len(sections) - len(inventory.sections) :]),
        explorers=tuple(sorted(inventory.explorers)),
        assets=tuple(sorted(inventory.assets)),
        search=search.entry(lesson, title, sections),
        printed=for_top_page(html, lesson, page.course.slugs),
        steps=_steps(inventory.steps, finish),
        values=tuple(dict.fromkeys((shown.path, shown.value) for shown in inventory.values)),
        value_texts=tuple((shown.path, shown.value, shown.text) for shown in inventory.values),
        used=tuple(inventory.used),
        targets={name: t._replace(label=finish(t.label)) for name, t in references.all().items()},
        elsewhere=references.elsewhere,
    )


def _steps(steps: list[Step], finish: Callable[[str], str]) -> tuple[Step, ...]:
    # An opening paragraph previews results that belong under later headings.
    start = next((n for n, step in enumerate(steps) if step.kind == "heading"), 0)
    kept = (step for n, step in enumerate(steps) if step.kind != "result" or n >= start)
    return tuple(
        dict.fromkeys(Step(kind, finish(text.replace(FORMULA, "$"))) for kind, text in kept)
    )
