"""Numbers and references, theorems, citations, pictures, tabs, shared text and own blocks."""

import importlib.util
import json

import pytest

from tests.support import Project, read_page, require, snapshot

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
BIBLIOGRAPHY = """
@article{ho, author = {Ho, Tin Kam}, title = {Random decision forests}, year = 1995}
@book{pair, author = {Breiman, Leo and Friedman, Jerome}, title = {Trees}, year = 1984}
@book{unread, author = {Quinlan, Ross}, title = {Programs}, year = 1993}
"""
FIRST = r"""
# Areas

Ahead: \eqref{circle}, $\ref{square}$, {{ ref("circle") }}, {{ ref("dot") }}, {{ ref("big") }},
{{ ref("small") }}, {{ ref("proofs") }} and {{ ref("volumes:cube") }}.

$$\newcommand{\area}[1]{A_{#1}}$$

\begin{equation} \area{s} = a^2 \label{square} \end{equation}

$$ \area{c} = \pi r^2 \in \R \label{circle} $$

![A *dot*](dot.svg){#dot width=50%}

## On proofs {#proofs}

::: lemma {#small}
Known [see @ho, p. 4; @pair], as @ho said.
:::

::: theorem Big one {#big}
True.
:::

::: proof
By {{ ref("small") }}.
:::

::: tabs
::: tab Left
West.
:::
::: tab Right
::: details More
East.
:::
:::
:::

::: lab Weigh {#weighing}
Coins.
:::

{{ video("https://youtu.be/abcdefghijk", title="Circles <b>") }}

| Cell |
|---|
| {{ ref("big") }} |
"""
SECOND = "# Volumes\n\n$$ V = a^3 \\label{cube} $$\n\nUnlike {{ ref('areas:big') }}.\n"
LAB = '<aside id="{{ anchor }}">Lab {{ number }}: {{ title }}{{ body }}</aside>'
FILES = {
    "course.toml": "bibliography = 'refs.bib'\n[math.macros]\nR = '\\mathbb{R}'",
    "refs.bib": BIBLIOGRAPHY,
    "01-areas/lesson.md": FIRST,
    "01-areas/dot.svg": PICTURE,
    "02-volumes/lesson.md": SECOND,
    "templates/blocks/lab.html": LAB,
}


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("book")).write(FILES)
    project.build("check")
    project.build()
    return project


def test_a_reference_shows_the_number_of_what_it_leads_to(book):
    page = book.page("areas").article
    *local, other = page.p.select("a")
    assert [link.text for link in local] == [
        *("(2)", "1", "Equation (2)", "Figure 1", "Theorem 1", "Lemma 1", "On proofs")
    ]
    targets = [page.find(id=link["href"][1:]).text for link in local]
    assert ["π" in targets[0], "π" in targets[1]] == [True, False]
    assert all(link.text in text for link, text in zip(local[3:], targets[3:], strict=True))
    assert other.text == "Equation (1) of Volumes"
    address, _, anchor = other["href"].partition("#")
    assert address == "../volumes/index.html"
    assert "V" in book.page("volumes").find(id=anchor).text
    assert "Theorem 1" in (book.site / "areas/lp-files/data.csv").read_text()


def test_macros_of_the_lesson_and_of_the_course(book):
    formula = book.page("areas").select(".formula")[1]
    assert formula.text.replace(" ", "").startswith("Ac=πr2∈ℝ")


def test_citations_and_their_list(book):
    page = book.page("areas").article
    lemma = " ".join(page.find(id="small").select("p")[-1].text.split())
    assert lemma == "Known (see Ho 1995, p. 4; Breiman and Friedman 1984), as Ho (1995) said."
    works = page.select(".references li")
    assert ["Breiman" in works[0].text, "Ho" in works[1].text, len(works)] == [True, True, 2]
    assert {link["href"][1:] for link in page.select("a.citation")} == {w["id"] for w in works}
    assert not book.page("volumes").select(".references")


def test_a_picture_tabs_a_video_and_a_block_of_the_course(book):
    page = book.page("areas").article
    figure = page.find(id="dot")
    assert (figure.figcaption.text, figure.figcaption.em.text) == ("Figure 1. A dot", "dot")
    assert (figure.img["alt"], figure.img["style"]) == ("A dot", "width:50%")
    assert [title.text for title in page.select(".tabs > section > .title")] == ["Left", "Right"]
    assert "East." in page.select_one(".tabs details").text
    assert page.select_one(".video b").text == "Circles <b>"
    assert not page.select("iframe")
    assert page.find(id="weighing").text.split() == ["Lab", "1:", "WeighCoins."]


def test_only_a_page_that_needs_a_script_loads_it(book):
    def scripts(page):
        return {script["src"].rpartition("/")[2] for script in page.select("script[src]")}

    assert scripts(book.page("areas")) - scripts(book.page("volumes")) == {"tabs.js", "video.js"}


def test_every_link_of_the_printed_course_stays_on_it(book):
    page = read_page(book.site / "print.html")
    ids = [element["id"] for element in page.select("[id]")]
    links = [link["href"] for link in page.select("article a:not([download], .video a)")]
    assert len(ids) == len(set(ids))
    assert len(links) > 10
    assert {link.removeprefix("#") for link in links} <= set(ids)


def test_search_has_the_words_and_no_latex(book):
    index = (book.site / "lp-assets/search-index.js").read_text("utf-8")
    text = json.dumps(json.loads(index.partition("=")[2].rstrip(";\n")))
    assert all(words in text for words in ("By Lemma 1", "East.", "Random decision forests"))
    assert "\\\\" not in text


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("02-volumes/lesson.md", "$$ V", "$$ x \\label{x} $$\n\n$$ V"),
        ("02-volumes/lesson.md", "# Volumes", "# Solids"),
        ("01-areas/lesson.md", "::: theorem Big", "::: theorem\nFirst.\n:::\n::: theorem Big"),
        ("refs.bib", "1995", "1996"),
        ("course.toml", "mathbb", "mathcal"),
        ("templates/blocks/lab.html", "Lab", "Trial"),
    ],
)
def test_a_rebuild_follows_what_a_page_takes_from_elsewhere(project, name, old, new):
    project.write(FILES).build()
    before = snapshot(project.site)
    project.edit(name, old, new)
    project.build()
    project.build("--fresh", "--out", "fresh")
    assert before != snapshot(project.site) == snapshot(project.folder / "fresh")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("$\\eqref{cirle}$\n\n$$a \\label{circle}$$", 'Did you mean "circle"?'),
        ("$$a \\label{x}$$ $$b \\label{x}$$", "already names Equation (1)"),
        ("{{ ref('volumes:cub') }}", 'Did you mean "cube"?'),
        ("{{ ref('volume:cube') }}", 'Did you mean "volumes"?'),
        ("{{ ref('later:x') }}", "draft"),
        ("[@hoo]", 'Did you mean "ho"?'),
        ("![A](dot.svg){#a widht=5}", 'Did you mean "width"?'),
        ("::: tab Alone\nText.\n:::", "::: tabs"),
        ("{% if false %}$\\nope$ {% endif %}", "LaTeX"),
        ("{% include 'none.md' %}", 'no file "none.md"'),
        ("{% include '../03-later/lesson.md' %}", "is a lesson"),
        ("{% include '../../outside.md' %}", "outside the course"),
    ],
)
def test_a_fault_at_its_line(project, text, advice):
    changed = {"01-areas/lesson.md": f"# Areas\n\n{text}", "02-volumes/lesson.md": SECOND[:40]}
    project.write(FILES | changed | {"03-later/lesson.md": "---\ndraft: true\n---\n"})
    (project.folder / "outside.md").write_text("Private.")
    said = project.fail()
    assert said.startswith("course/01-areas/lesson.md:3: "), said
    assert advice in said


def test_answers_move_no_number_of_the_page(project):
    lemma = "::: lemma {#NAME}\n$$a \\label{e-NAME}$$\n:::\n"
    inside, after = lemma.replace("NAME", "inside"), lemma.replace("NAME", "after")
    text = f"::: solution\n{inside}{{{{ ref('inside') }}}} \\ref{{e-inside}}\n:::\n{after}"
    project.lesson(text + "{{ ref('after') }} \\ref{e-after}").build()
    project.build("--edition", "instructor")
    pages = project.page(), project.page("one", "site-instructor")
    assert [[link.text for link in page.select("article a")] for page in pages] == [
        ["Lemma 1", "1"],
        ["Lemma S1", "S1", "Lemma 1", "1"],
    ]


def test_a_chosen_name_wins_and_a_heading_reads_rightly_in_the_outline(project):
    text = "## Mean\n\n::: theorem {#mean}\nA.\n:::\n\n## On {{ ref('mean') }} in $\\mathbb{R}$"
    project.lesson(text).write({"templates/parts/theorem.html": "<div>{{ body }}</div>"}).build()
    page = project.page()
    assert page.find(id="mean").find_next("div").text == "A."
    assert [link.text for link in page.select(".outline a")] == ["Mean", "On Theorem 1 in ℝ"]


def test_a_negative_value_is_bracketed_where_a_formula_would_misread_it(project):
    text = "$\\val{n}^2$ $2\\val{n}$ $x - \\val{n}$ $x = \\val{n}$ $\\approx \\val{n}$"
    project.lesson(text, "@experiment\ndef n():\n    return -3").build()
    shown = [math.text for math in project.page().select("math")]
    assert shown == ["(-3)2", "2(-3)", "x−(-3)", "x=-3", "≈-3"]


SHARED = {
    "01-one/lesson.md": """
        {% import "shared/macros.md" as macros %}
        1. First
           {% include "shared/setup.md" %}
        2. {{ macros.twice(size) }}

        ```python run
        size += 1
        ```

        Now {{ size }}.
        """,
    "shared/setup.md": """
        ```python run
        size = 20
        ```

        ::: solution
        Marzipan.
        :::

        ![A dot](dot.svg)
        """,
    "shared/macros.md": "{% macro twice(n) %}Twice is **{{ 2 * n }}**.{% endmacro %}",
    "shared/dot.svg": PICTURE,
}


def test_shared_text_is_part_of_the_lesson(project):
    project.write(SHARED).build()
    page = project.page().article
    first, second = page.select("ol > li")
    assert (first.pre.text, first.img["src"]) == ("size = 20", "../shared/dot.svg")
    assert (second.text.strip(), page.select("p")[-1].text) == ("Twice is 40.", "Now 21.")
    assert not any(b"Marzipan" in content for content in snapshot(project.site).values())
    project.edit("shared/setup.md", "20", "30")
    project.edit("shared/macros.md", "2 *", "3 *")
    project.build()
    assert project.page().select("article li")[1].strong.text == "90"


@pytest.mark.parametrize(
    ("name", "old", "new", "place"),
    [
        ("setup", "size = 20", "size = 1 / 0", "setup.md:2: "),
        ("setup", "size = 20", "size = (", "setup.md:2: "),
        ("setup", "dot.svg", "gone.svg", "setup.md:9: "),
        ("setup", "Marzipan", "{{ szie }}", "setup.md:6: "),
        ("setup", "![A dot]", "{% if %}![A dot]", "setup.md:9: "),
        ("setup", "![A dot]", "It is 0.75. ![A dot]", "setup.md:9: typed"),
        ("setup", "![A dot]", "{% include 'setup.md' %}![A dot]", "setup.md:9: these files"),
        ("setup", "![A dot]", ":::\n![A dot]", "setup.md:9: this :::"),
        ("macros", "2 * n", "n / 0", "macros.md:1: "),
    ],
)
def test_a_fault_in_shared_text_names_that_file(project, name, old, new, place):
    project.write(SHARED).edit(f"shared/{name}.md", old, new)
    assert project.fail("check").startswith(f"course/shared/{place}")


def test_a_diagram_is_drawn_once(project):
    require(importlib.util.find_spec("mermaidx"), "needs the diagrams extra")
    drew = []
    for words in ("Before", "After"):
        project.lesson(f"{words}.\n\n```mermaid\nflowchart LR\n  rows --> model\n```")
        drew.append("tinycss2" in project.start(python=("-X", "importtime")).communicate()[1])
        assert words in project.page().article.p.text
        assert "model" in project.page().select_one("article svg").text
    assert drew == [True, False]


def test_a_lesson_pays_for_no_library_that_it_does_not_use(project):
    project.write(FILES | {"01-areas/lesson.md": "Plain.", "02-volumes/lesson.md": "Text."})
    _, imports = project.start(python=("-X", "importtime")).communicate()
    assert "markdown_it" in imports
    assert not [name for name in ("pybtex", "mermaidx", "IPython") if name in imports]
