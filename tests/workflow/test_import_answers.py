"""Answers that no grading tool has marked, in the forms that instructors give them."""

from nbformat import v4

from tests.importing import import_extra, imported, published  # noqa: F401
from tests.workflow.notebooks import save


def cell(text, **metadata):
    return v4.new_code_cell(text, metadata=metadata)


def import_notebook(project, *cells):
    save(project.folder / "one.ipynb", v4.new_markdown_cell("# One"), *cells)
    project.build("import", project.folder / "one.ipynb")
    project.build()


def assert_only_for_instructors(project, *words):
    assert [word for word in words if word in published(project)] == []
    project.build("--edition", "self-study", "--out", "full")
    full = "".join(page.read_text("utf-8") for page in (project.folder / "full").rglob("*.html"))
    assert [word for word in words if word not in full] == []


def test_a_file_is_hidden_by_the_words_of_its_name(project):
    hidden = ["Lab2-KEY", "lab3Solutions", "hwsolutions", "instructor/lab4", "quiz_key"]
    shown = ["01-key-ideas", "primary-key", "resolution", "question-answering", "solar"]
    files = {f"{name}.md": f"# Page\n\nhidden{n}x" for n, name in enumerate(hidden)}
    files |= {f"{name}.md": f"# Page\n\nshown{n}x" for n, name in enumerate(shown)}
    imported(project, files)
    assert all(f"shown{n}x" in published(project) for n in range(len(shown)))
    assert_only_for_instructors(project, *(f"hidden{n}x" for n in range(len(hidden))))


def test_tags_titles_and_loaded_files_mark_a_cell(project):
    import_notebook(
        project,
        cell("'apricot'", tags=["solution1"]),
        cell("'berry'", tags=["modelAnswer"]),
        cell('#@title Solution { display-mode: "form" }\n"cherry"'),
        cell("# to_remove solution\n'damson'"),
        cell("# %load solutions/first.py\n'elder'"),
        cell("'guava'", title="Solution"),
        v4.new_markdown_cell('<div style="display: none">\n\nlemon\n\n</div>'),
        cell("# %load helpers.py\n'mango'"),
    )
    assert "mango" in published(project)
    assert_only_for_instructors(
        project, "apricot", "berry", "cherry", "damson", "elder", "guava", "lemon"
    )


def test_the_exercise_extension_keeps_its_task(project):
    marks = {"solution2": "hidden"}
    task = v4.new_markdown_cell("Name a fruit.", metadata={**marks, "solution2_first": True})
    import_notebook(project, task, cell("'quince'", **marks))
    assert "Name a fruit." in published(project)
    assert_only_for_instructors(project, "quince")


def test_otter_ignores_the_whole_of_a_cell_that_starts_with_the_mark(project):
    bounds = map(v4.new_raw_cell, ("# BEGIN QUESTION\nname: q", "# END QUESTION"))
    import_notebook(project, *bounds, cell("# IGNORE\n'quince'"), cell("'mango'  # ignore it"))
    assert "quince" not in published(project)
    assert "mango" in published(project)


def test_an_included_file_of_answers_is_hidden(project):
    page = """
        # One

        ```{literalinclude} solutions/sum.py
        ```

        ```{include} _answer.md
        ```

        ```{literalinclude} start.py
        ```
        """
    files = {"solutions/sum.py": "apricot", "_answer.md": "berry\n\n- cherry", "start.py": "mango"}
    imported(project, {"one.md": page, **files}, "one.md")
    assert "mango" in published(project)
    assert_only_for_instructors(project, "apricot", "berry", "cherry")


def test_a_page_of_answers_is_shown_only_if_the_contents_name_it(project):
    files = {
        "_toc.yml": "root: index\nchapters: [{file: worked-solutions}, {glob: 'hw*'}]",
        "index.md": "# Home",
        "worked-solutions.md": "# Worked\n\nmango",
        "hw1-solutions.md": "# Week one\n\nquince",
    }
    assert "worked-solutions.md:1: students will see" in imported(project, files)
    assert "mango" in published(project)
    assert_only_for_instructors(project, "quince")


def test_mkdocs_hides_pages_and_snippets_of_answers(project):
    files = {
        "mkdocs.yml": "markdown_extensions: [pymdownx.snippets, pymdownx.superfences]",
        "docs/index.md": "# Home",
        "docs/one.md": '# One\n\n```python\n--8<-- "solutions/sum.py"\n```\n\nmango',
        "docs/one-answers.md": "# Week one\n\nquince",
        "solutions/sum.py": "damson = 1",
    }
    imported(project, files)
    assert "mango" in published(project)
    assert_only_for_instructors(project, "quince", "damson")
