"""Quarto projects, imported and then built."""

import json
import os
import random

import pytest

from engine.exchange.importers.quarto.pandoc import find_pandoc
from tests.importing import PICTURE, import_extra, imported, published  # noqa: F401
from tests.support import require

BOOK = "project: {type: book}\nbook:\n  title: Tides\n  chapters: [index.qmd, one.qmd]\n"


@pytest.fixture(autouse=True)
def pandoc():
    require(find_pandoc(), "needs Quarto, or Pandoc 3.1.1 or later")


def chapter(project, text, config=BOOK, **files):
    files = {name.replace("_dot_", "."): content for name, content in files.items()}
    book = {"_quarto.yml": config, "index.qmd": "# Welcome\n", "one.qmd": text}
    return imported(project, book | files)


def test_a_book_keeps_its_order_parts_and_references(project):
    files = {
        "_quarto.yml": """
            book:
              title: Tides
              chapters:
                - index.qmd
                - part: Causes
                  chapters: [sun.qmd, moon.qmd]
              appendices: [units.qmd]
            bibliography: works.bib
            """,
        "works.bib": "@book{ebb, author={Ida Marsh}, title={Ebb}, year={1990}, publisher={Quay}}",
        "index.qmd": "# Welcome\n\nStart at [the sun](sun.qmd).",
        "sun.qmd": """
            # The sun {#sec-sun}

            See @fig-moon, @Tbl-heights, @eq-pull, @thm-twice and @sec-phases [@ebb, p. 4].
            """,
        "moon.qmd": """
            ---
            title: "The *moon*"
            ---
            ## Phases {#sec-phases}

            ![A full moon](/moon.svg){#fig-moon width=40%}

            +-------+--------+
            | Place | Height |
            +=======+========+
            | Quay  | high   |
            +-------+--------+

            : Heights of the water {#tbl-heights}

            $$
            F = m a
            $$ {#eq-pull}

            ::: {#thm-twice}
            ## Twice a day
            There are two tides.^[Mostly.]
            :::
            """,
        "units.qmd": "# Units",
        "moon.svg": PICTURE,
    }
    imported(project, files)

    folders = sorted(path.parent.name for path in project.course.glob("*/lesson.md"))
    assert folders == ["01-sun", "02-moon", "03-units"]
    home = project.page("").get_text()
    assert "Causes" in home
    assert "Appendices" in home
    sun, moon = project.page("sun").main, project.page("moon").main
    targets = [link["href"].partition("#")[2] for link in sun.select("p a[href*='moon/']")]
    assert len(targets) == 5
    assert all(moon.find(id=target) for target in targets)
    assert "Marsh 1990, p. 4" in sun.text
    assert moon.h1.text.endswith("The moon")
    for words in ("A full moon", "Heights of the water", "Twice a day", "Mostly."):
        assert words in moon.text
    assert [cell.text for cell in moon.select("tbody td, tbody th")] == ["Quay", "high"]


def test_a_website_has_sections_drafts_and_folder_options(project):
    files = {
        "_quarto.yml": """
            website:
              drafts: [weeks/late.qmd]
              navbar:
                left: [{href: plan.qmd, text: Plan}, {href: "https://example.org"}]
              sidebar:
                contents:
                  - section: Weeks
                    contents: weeks/*.qmd
            """,
        "index.qmd": "Read the [rules](rules.qmd).",
        "plan.qmd": "# Plan",
        "rules.qmd": "# Rules",
        "exam.qmd": "# Exam\n\nUNLISTED",
        "weeks/_metadata.yml": "execute: {echo: false}",
        "weeks/a.qmd": "---\ntitle: Second\norder: 2\n---\n```{python}\nprint(6 * 7)\n```",
        "weeks/b.qmd": "---\ntitle: First\norder: 1\n---\nText.",
        "weeks/late.qmd": "# Late\n\nUNFINISHED",
    }
    summary = imported(project, files)

    sections = sorted(path.parent.name for path in project.course.glob("01-weeks/*/lesson.md"))
    assert sections == ["01-b", "02-a", "03-late"]
    assert "42" in project.page("weeks/a").main.text
    assert "6 * 7" not in project.page("weeks/a").main.text
    assert "Rules" in project.page("rules").h1.text
    assert "exam.qmd" in summary
    assert "UNLISTED" not in published(project)
    assert "UNFINISHED" not in published(project)


def test_cell_options_are_obeyed(project):
    summary = chapter(
        project,
        """
        # One

        ```{python}
        #| include: false
        depth = 12345.678
        print("from" + "setup")
        ```
        ```{python}
        #| eval: false
        raise SystemExit("disabled")
        ```

        ```{python echo=FALSE}
        print("only" + "output")
        ```

        ```{python}
        #| output: false
        print("only" + "code")
        ```

        ```{python}
        #| code-fold: true
        print("below" + "fold")
        ```

        ```{python}
        #| error: true
        1 / 0
        ```

        ```{python}
        #| output: asis
        #| echo: false
        print("**bold** words")
        ```

        ```{r}
        mean(tides)
        ```

        ```{python}
        #| warning: false
        import warnings
        warnings.warn("stale" + "news")
        ```

        It is `{python} f"{depth:.1f}"` deep.
        """,
    )

    page = project.page().main
    for shown in ('SystemExit("disabled")', "onlyoutput", '"only" + "code"', "ZeroDivisionError"):
        assert shown in page.text
    for hidden in ("fromsetup", "depth =", '"only" + "output"', "onlycode", "stalenews", "#|"):
        assert hidden not in page.text
    assert '"below" + "fold"' in page.select_one("details.fold").text
    assert "belowfold" in page.text
    assert "belowfold" not in page.select_one("details.fold").text
    assert page.find("strong", string="bold")
    assert '"setup"' not in published(project)
    assert "It is 12345.7 deep." in page.text
    assert "mean(tides)" in page.text
    assert "one.qmd:38: this r cell is shown, and not run" in summary


@pytest.mark.parametrize("profile", ["", "profile: {default: solutions}"])
def test_no_form_of_hidden_content_reaches_students(project, profile):
    hiding = [
        "{.content-hidden}",
        "hidden",
        '{.content-visible when-profile="solutions"}',
        '{.content-visible unless-profile="student"}',
        '{.content-hidden when-profile="exam"}',
        '{.content-hidden unless-meta="show.answers"}',
        '{.content-hidden when-meta="hide_solutions"}',
        '{.content-visible when-format="html" when-profile="week9"}',
        "{.solution}",
        "{#sol-first}",
        '{.callout-tip collapse="true" title="Solution"}',
        "notes",
    ]
    showing = [
        '{.content-visible unless-profile="solutions"}',
        '{.content-hidden when-profile="instructor"}',
        '{.content-visible when-profile="student"}',
        '{.content-hidden when-format="pdf"}',
        '{.content-visible when-meta="extras"}',
    ]
    secrets = [f"Text.\n::: {div}\nSECRET{n}.\n:::" for n, div in enumerate(hiding)]
    secrets += [
        "It is [SECRET]{.content-hidden} so.",
        "```{python}\n#| include: false\nkey = 'SECRET'\n```",
        "```{.python .content-hidden}\nSECRET\n```",
        "```{python}\n#| label: tide-solution\nprint('SECRET')\n```",
        "::: panel-tabset\n## Task\nTry.\n\n## Answer\nSECRET\n:::",
        "<details><summary>Solution</summary>\n\nSECRET\n\n</details>",
        "::: {.callout-note}\n## Answer\nLook.[^a]\n:::\n\n[^a]: SECRET",
        "## Worked {.solution}\n\nSECRET\n\n### Deeper\n\nSECRET\n\n## Next",
    ]
    open_text = [f"::: {div}\nOPEN{n}.\n:::" for n, div in enumerate(showing)]
    front = "---\ntitle: One\nextras: true\nshow: {answers: true}\nhide_solutions: false\n---"
    chapter(project, "\n\n".join([front, *secrets, *open_text]), BOOK + profile)

    assert "SECRET" not in published(project)
    assert project.page().main.text.count("OPEN") == len(showing)
    project.build("--edition", "instructor", "--out", "key")
    assert (
        project.page(site="key").main.text.count("SECRET") == "".join(secrets).count("SECRET") + 1
    )


def test_a_hidden_cell_that_only_an_answer_needs_is_part_of_the_answer(project):
    text = """
        # One

        ```{python}
        #| include: false
        half = "SECRET"
        given = 7
        worked = half * given
        ```

        Take `{python} given`.

        ::: solution
        It is `{python} worked`.
        :::
        """
    chapter(project, text)

    assert "SECRET" not in published(project)
    assert "Take 7." in project.page().main.text
    project.build("--edition", "instructor", "--out", "key")
    assert "SECRET" * 7 in project.page(site="key").main.text


def test_content_for_print_is_dropped_but_its_cells_and_hidden_macros_work(project):
    summary = chapter(
        project,
        r"""
        # One

        ::: {.content-visible when-format="pdf"}
        ON PAPER

        ```{python}
        width = 77
        ```
        :::

        ::: hidden
        $$\newcommand{\tide}{\mathbf{T}}$$
        :::

        So $\tide$ is `{python} width`.
        """,
    )

    assert "ON PAPER" not in published(project)
    assert "is 77." in project.page().main.text
    assert project.page().main.find("math")
    assert "one.qmd:4: dropped content" in summary


def test_callouts_tabs_shortcodes_and_text_that_looks_like_our_syntax(project, monkeypatch):
    monkeypatch.setenv("TIDE_TOKEN", "PRIVATE")
    summary = chapter(
        project,
        """
        # One

        {{< include _shared.qmd >}}

        ::: {.callout-warning title="Mind $x$"}
        Wet {{< var place.name >}}, {{< env TIDE_TOKEN >}} H~2~O, {{ braces }}, @handle, $5 or $6.
        :::

        ::: panel-tabset
        ## Ebb
        Out.

        ## Flood
        In.
        :::

        {{< video https://www.youtube.com/watch?v=a_b_c_d_e_f title="Waves" >}}

        ````markdown
        ```{{python}}
        {{{< var kept >}}}
        ```
        ````

        - [x] done
        """,
        _shared_dot_qmd="Shared *words*.\n\n{{< nonsense >}}\n",
        _variables_dot_yml="place: {name: quay}",
    )

    page = project.page().main
    assert "Wet quay, H2O, {{ braces }}, @handle, $5 or $6." in " ".join(page.text.split())
    assert page.select_one(".warning math")
    assert page.find("em", string="words")
    assert "Flood" in page.select_one(".tabs").text
    assert page.select_one("a[href*='a_b_c_d_e_f']")
    assert "```{python}\n{{< var kept >}}" in page.text
    assert page.select_one("input[checked]")
    assert "PRIVATE" not in published(project)
    assert "_shared.qmd:3: dropped the shortcode" in summary


def test_comments_and_line_breaks_leave_the_text_after_them_whole(project):
    text = """
        # One

        <!-- Not this term.
        print("OLD")
        ``` -->

        Type `<!--` to begin one.

        ```{python}
        print(6 * 7)
        ```

        \\
        A **wide** *high_water* mark [https://example.org/a] <!-- x -->
        """
    chapter(project, text)

    page = project.page().main
    assert "42" in page.text
    assert "OLD" not in published(project)
    assert "A wide high_water mark [https://example.org/a]" in page.text
    assert page.select_one("a[href='https://example.org/a']")


def test_a_notebook_with_quarto_options(project):
    def cell(kind, text):
        code = {"outputs": [], "execution_count": None} if kind == "code" else {}
        return {"cell_type": kind, "metadata": {}, "source": text, **code}

    cells = [
        cell("raw", "---\ntitle: Waves\nexecute: {echo: false}\n---"),
        cell("code", "#| eval: false\nraise SystemExit"),
        cell("code", "print(6 * 7)"),
        cell("markdown", "::: {.content-hidden}"),
        cell("code", "print('SECRET')"),
        cell("markdown", ":::"),
        cell("code", "### BEGIN SOLUTION\nx = 'SECRET'\n### END SOLUTION"),
    ]
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
    imported(project, {"waves.ipynb": json.dumps(notebook)}, "waves.ipynb")

    page = project.page("waves").main
    assert "Waves" in page.h1.text
    assert "42" in page.text
    assert "6 * 7" not in page.text
    assert "SECRET" not in published(project)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# One\n\n{{< include one.qmd >}}\n", "one.qmd:3: one.qmd includes itself"),
        ("# One\n\n::: {.solution title=two words}\nSECRET\n:::\n", "one.qmd:3: this ::: opens no"),
        ("# One\n\n```{python}\n#| eval: [\nx\n```\n", "one.qmd:4: this is not valid YAML"),
    ],
)
def test_a_file_that_cannot_be_read_leaves_the_others_imported(project, text, expected):
    old = project.folder / "old"
    old.mkdir()
    (old / "one.qmd").write_text(text)
    (old / "two.qmd").write_text("# Two")

    assert expected in project.fail("import", old / "one.qmd", old / "two.qmd")
    assert [path.parent.name[3:] for path in project.course.glob("*/lesson.md")] == ["two"]


def test_notes_name_the_right_line_whatever_comes_before(project):
    pieces = [
        "Some *words* and $x^2$,\nover two lines.",
        "- one\n- two\n\n  more",
        "| a | b |\n|---|---|\n| c | d |\n\n: Words",
        "::: callout-note\n## Words\nSome words.\n:::",
        "```python\nwords = 1\n```",
        "<!-- some words -->",
        "[Some words](https://example.org/words)^[Some words.]",
        "Raw \\dropme{} words.",
    ]
    text = "\n\n".join(["# One", *random.Random(4).choices(pieces, k=120)])
    summary = chapter(project, text)

    lines = [n for n, line in enumerate(text.split("\n"), 1) if "dropme" in line]
    assert lines
    assert all(f"one.qmd:{line}: dropped raw tex" in summary for line in lines)


def test_without_pandoc_the_fault_says_what_to_install(project, tmp_path):
    (tmp_path / "one.qmd").write_text("# One\n")
    command = project.start(
        "import", tmp_path / "one.qmd", env=os.environ | {"PATH": str(tmp_path)}
    )
    assert "needs Pandoc" in command.communicate()[1]
    assert command.returncode == 1


def test_an_answer_is_hidden_in_a_tight_tab_a_named_fold_and_an_included_file(project):
    page = """
        # One

        ::: panel-tabset
        ## Task
        Name a fruit.
        ## Answer
        apricot
        :::

        ```{python}
        #| code-fold: true
        #| code-summary: Show the solution
        "berry"
        ```

        {{< include _solution.qmd >}}

        The end.
        """
    imported(project, {"one.qmd": page, "_solution.qmd": "cherry"}, "one.qmd")
    words = ("Name a fruit.", "apricot", "berry", "cherry", "The end.")
    assert [word for word in words if word in published(project)] == ["Name a fruit.", "The end."]


def test_backslash_escapes_in_prose_and_tables_stay(project):
    text = (
        "# One\n\nEnd with \\n here.\n\n| Sign | Means |\n|---|---|\n| \\d  | digit (not \\D) |\n"
    )
    chapter(project, text)
    main = project.page("one").main
    assert "End with \\n here." in main.text
    assert [cell.text for cell in main.select("tbody td, tbody th")] == ["\\d", "digit (not \\D)"]


def test_a_notebook_keeps_a_list_that_follows_a_line_of_text(project):
    text = "# One\n\nPack:\n- a rope\n- a map"
    cell = {"cell_type": "markdown", "metadata": {}, "source": text}
    notebook = json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]})
    book = BOOK.replace("one.qmd", "one.ipynb")
    imported(project, {"_quarto.yml": book, "index.qmd": "# Welcome", "one.ipynb": notebook})
    assert {"a rope", "a map"} <= {item.text for item in project.page("one").main.select("li")}


def test_errors_that_the_whole_book_allows_are_shown(project):
    text = "# One\n\n```{python}\n6 * 7\n```\n\n```{python}\n1 / 0\n```\n"
    chapter(project, text, BOOK + "execute: {error: true}\n")
    assert "ZeroDivisionError" in project.page("one").main.text


def test_the_page_of_references_says_where_they_are(project):
    chapter(project, "# References\n\n::: {#refs}\n:::\n")
    assert "works that it cites" in project.page("one").main.text
