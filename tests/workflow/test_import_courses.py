"""Importing whole courses, MyST, Jupytext, and the notebooks of Otter and nbgrader."""

import random
import string
import sys
import textwrap
import tomllib

import pytest
from nbformat import v4

from tests.importing import import_extra, published  # noqa: F401
from tests.support import snapshot
from tests.workflow.notebooks import code, markdown, save

raw = v4.new_raw_cell


def source(project, files):
    """A list is the cells of a notebook."""
    for name, content in files.items():
        path = project.folder / "old" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            save(path, *content)
        else:
            path.write_text(textwrap.dedent(content).lstrip("\n"), "utf-8")
    return project.folder / "old"


def imported(project, name, content, **others):
    out = project.build("import", source(project, {name: content, **others}) / name).out
    project.build()
    return out


def assert_hidden(project, count):
    """The source says `secret1`, `secret2` and so on."""
    assert not any(f"secret{n}" in published(project) for n in range(1, count + 1))
    project.build("--edition", "self-study", "--out", "full")
    text = project.page(site="full").text
    assert [n for n in range(1, count + 1) if f"secret{n}" not in text] == []


def texts(project, selector, name="one"):
    return [" ".join(each.text.split()) for each in project.page(name).main.select(selector)]


def links(project, name):
    return {link.text: link["href"] for link in project.page(name).main.select("p a[href]")}


def lessons(project):
    found = project.course.rglob("lesson.md")
    return sorted(file.parent.relative_to(project.course).as_posix() for file in found)


def test_otter_keeps_the_task_the_starting_code_and_the_open_tests(project):
    function = '''
    def area(r):
        # BEGIN SOLUTION NO PROMPT
        return len("secret2")
        # END SOLUTION
        """ # BEGIN PROMPT
        return "fill me"
        """; # END PROMPT
    long = len([
        "secret3",
    ]) # SOLUTION
    '''
    config = '""" # BEGIN TEST CONFIG\nhidden: true\n""" # END TEST CONFIG\n"secret5"'
    cells = [
        raw("# ASSIGNMENT CONFIG\ngenerate: {token: hush}"),
        code("import otter\ngrader = otter.Notebook()\nside = 3"),
        *(raw("# BEGIN QUESTION\nname: q1"), markdown("Find the area.")),
        *(raw("# BEGIN SOLUTION"), markdown("It is secret1."), code(function)),
        markdown("```otter\n# END SOLUTION\n```"),
        *(raw("# BEGIN TESTS"), code("area(side) > 0"), code("# HIDDEN\n'secret4'"), code(config)),
        *(raw("# END TESTS"), raw("# END QUESTION"), code("print(area(side) * 1111)")),
        code("# HIDDEN\n'secret6'"),
    ]
    assert "one.ipynb: cell 6: students won't see" in imported(project, "one.ipynb", cells)
    assert texts(project, "pre") == [
        *("side = 3", 'def area(r): return "fill me" long = ...'),
        *("area(side) > 0", "print(area(side) * 1111)"),
    ]
    assert "Find the area." in texts(project, "p")
    assert_hidden(project, 6)
    assert "7777" in project.page(site="full").text
    assert "hush" not in project.page(site="full").text


def test_nbgrader_keeps_the_task_the_starting_code_and_the_open_tests(project):
    def graded(**flags):
        return {"nbgrader": {"grade_id": "a", **flags}}

    answer = "def f():\n    ### BEGIN SOLUTION\n    return 'secret1'\n    ### END SOLUTION"
    tests = "assert f()\n### BEGIN HIDDEN TESTS\nassert f() != 'secret2'\n### END HIDDEN TESTS"
    task = "Explain.\n\n=== BEGIN MARK SCHEME ===\nsecret3\n=== END MARK SCHEME ===\n\nBriefly."
    cells = [
        code(answer, metadata=graded(solution=True)),
        code(tests, metadata=graded(grade=True)),
        markdown(task, metadata=graded(task=True)),
        markdown("secret4", metadata=graded(solution=True, grade=True)),
        code("x = 1\n### BEGIN SOLUTION\nnever_ended = 'secret5'"),
        code("### BEGIN SOLUTON\ny = 'secret6'\n### END SOLUTION"),
    ]
    imported(project, "one.ipynb", cells)
    assert texts(project, "pre") == ["def f(): ...", "assert f()", "x = 1 ..."]
    assert {"Explain.", "Briefly."} <= {*texts(project, "p")}
    assert_hidden(project, 6)


def test_what_may_be_an_answer_is_hidden(project):
    cells = [
        code("def double(n):\n    pass"),
        code("def double(n):\n    return 2 * n  # secret1", metadata={"tags": ["Solution"]}),
        code("assert double(2) == 4"),
        markdown("**Answer:** secret2\n\nAnd secret3."),
        markdown("First public.\n\n<details><summary>Show the answer</summary>\n\nsecret4"),
        markdown("secret5\n\n</details>"),
        code("# Solution\n'secret6'"),
        markdown("- Why? *Answer*: secret9\n- How?\n  Solution: secret10"),
        markdown("## Solution to exercise 2\n\nsecret7\n\n### Why\n\nsecret8"),
        markdown("## Solution methods\n\nSecond public. The answer: it depends."),
    ]
    imported(project, "one.ipynb", cells)
    assert {"First public.", "Second public. The answer: it depends."} <= {*texts(project, "p")}
    assert texts(project, "li") == ["Why?", "How?"]
    assert_hidden(project, 10)


def test_copied_modules_and_linked_data_stay_back_until_they_are_listed(project):
    cells = [
        code("import config\nfrom solutions import f\nprint(f() + len(config.KEY))"),
        markdown('Get [the rows](rows.csv), or <a href="rows.csv">these</a>.'),
        markdown("[Marked](answers.pdf)"),
    ]
    others = {
        "config.py": "KEY = 'canary1'",
        "solutions.py": "def f():\n    return len('canary2')",
        "rows.csv": "canary3",
        "answers.pdf": "canary4",
    }
    assert 'public = ["01-one/rows.csv"]' in imported(project, "one.ipynb", cells, **others)
    assert "canary" not in published(project)
    assert "Get the rows, or these." in texts(project, "p")
    assert "the rows" not in links(project, "one")
    assert "these" not in links(project, "one")

    project.edit("course.toml", "private", 'public = ["*.csv", "*/config.py"]\nprivate')
    project.build()
    assert [f"canary{n}" in published(project) for n in (1, 2, 3)] == [True, False, True]
    assert links(project, "one")["the rows"] == "rows.csv"

    (project.course / "01-one").rename(project.course / "02-one")
    assert "the private file 01-one/solutions.py is not there" in project.fail()


@pytest.mark.parametrize(
    "reading",
    [
        "where = '{up}data/'\nopen(where + 'n.txt').read()",
        "name = 'n'\nopen(f'{up}data/{{name}}.txt').read()",
        "import os\nopen(os.path.join('{up}', 'data', 'n.txt')).read()",
        "from pathlib import Path\nfolder = Path('{up}') / 'data'\n(folder / 'n.txt').read_text()",
        "import glob\nopen(glob.glob('{up}data/*.txt')[0]).read()",
    ],
)
def test_shared_data_is_copied_once_and_an_edit_reruns_its_readers(project, reading):
    files = {
        "data/n.txt": "seven",
        "book/top.ipynb": [code(reading.format(up="../"))],
        "book/deep/er/a.ipynb": [code(reading.format(up="../../../"))],
        "book/deep/er/b.ipynb": [code("{'data': 1}")],
    }
    project.build("import", source(project, files) / "book")
    project.build()
    assert texts(project, "samp", "top") == texts(project, "samp", "er/a") == ["'seven'"]
    (copy,) = project.course.rglob("n.txt")
    copy.write_text("eight")
    project.build()
    assert texts(project, "samp", "top") == texts(project, "samp", "er/a") == ["'eight'"]
    assert not [*project.site.rglob("n.txt")]


def test_nothing_is_read_from_outside_the_project(project):
    (project.folder / "far.txt").write_text("canary")
    text = "```{include} ../far.txt\n```\n\n[far](../far.txt)\n\n```{code-cell}\n'../far.txt'\n```"
    out = imported(project, "one.md", text)
    assert all(f"one.md:{line}: " in out for line in (1, 4, 7))
    assert not any(b"canary" in content for content in snapshot(project.course).values())


def test_a_folder_keeps_its_order_and_a_bad_file_leaves_the_others(project):
    files = {
        "README.md": "# Welcome\n\nSee [ten](10-last.ipynb#The-End) and [types](02.01-types.html).",
        "10-last.ipynb": [markdown("# Last\n## The End")],
        "10-last.py": "# %%\n1",
        "02.00-arrays.md": "# Arrays",
        "02.01-types.py": "# %% [markdown]\n# # Types\n\n# %%\n6 * 7\n\n# %%\n# !ls\n1",
        "3-broken.ipynb": "{",
        "4-homework_solutions.md": "# Homework\n\ncanary",
        "helper.py": "x = 1",
    }
    project.write({"course.toml": '# Mine.\ntitle = "Kept"\n'})
    assert "3-broken.ipynb:1: " in project.fail("import", source(project, files))
    assert lessons(project) == [
        "01-arrays",
        "01-arrays/01-types",
        "02-homework_solutions",
        "03-last",
    ]
    project.build()
    assert {"ten": "last/index.html#the-end", "types": "arrays/types/index.html"}.items() <= links(
        project, ""
    ).items()
    assert texts(project, "samp", "arrays/types") == ["42", "1"]
    assert "canary" not in published(project)
    assert (project.course / "course.toml").read_text() == '# Mine.\ntitle = "Kept"\n'


def test_several_files_link_to_each_other_and_a_second_import_changes_nothing(project):
    old = source(project, {"b.md": "[on](a.ipynb)", "a.ipynb": [markdown("# A")]})
    project.build("import", old / "b.md", old / "a.ipynb")
    before = snapshot(project.course)
    assert "is taken" in project.fail("import", old / "b.md", old / "a.ipynb")
    assert "--name names one" in project.fail("import", old, "--name", "x")
    assert snapshot(project.course) == before
    project.build()
    assert (lessons(project), links(project, "b")["on"]) == (["01-b", "02-a"], "../a/index.html")


OLD_BOOK = {
    "_config.yml": r"""
    title: Rivers
    bibtex_bibfiles: [refs.bib]
    sphinx: {config: {mathjax3_config: {tex: {macros: {norm: ['\lVert #1 \rVert', 1]}}}}}
    """,
    "_toc.yml": """
    format: jb-book
    root: intro
    parts:
    - caption: Flow
      chapters:
      - file: z
        sections:
        - file: y
          sections:
          - {file: x, sections: [file: w]}
    - caption: Floods
      chapters: [{file: a, title: Short}]
    """,
}
NEW_BOOK = {
    "myst.yml": r"""
    project:
      title: Rivers
      math: {'\norm': '\lVert #1 \rVert'}
      toc:
      - file: intro.md
      - title: Flow
        children:
        - file: z.md
          children:
          - file: y.md
            children:
            - {file: x.md, children: [file: w.md]}
      - {title: Floods, children: [{file: a.md, title: Short}]}
    """
}


@pytest.mark.parametrize("book", [OLD_BOOK, NEW_BOOK])
def test_a_book_keeps_its_shape_and_its_references(project, book):
    pages = {
        **{f"{name}.md": f"# Page {name}" for name in ("intro", "y", "x", "w", "unlisted")},
        "z.md": "# Page z\n\n(Sec:Speed)=\n## Speed\n\n$$ \\norm{v} $$ (eq:V)",
        "a.md": "# A\n\n{ref}`sec:speed`, {eq}`eq:V`, [so](#eq:V), {doc}`w`, {cite:t}`ito,none`",
        "refs.bib": "@book{ito, author={K. Ito}, title={Rain}, year=1999}\n",
    }
    out = project.build("import", source(project, book | pages)).out
    assert "a.md:3: none is now text" in out
    assert lessons(project) == ["01-z", "01-z/01-y", "01-z/01-y/01-x", "01-z/01-y/02-w", "02-a"]
    settings = tomllib.loads((project.course / "course.toml").read_text())
    assert settings["title"] == "Rivers"
    assert [[*part.values()] for part in settings["parts"]] == [["Flow", ["z"]], ["Floods", ["a"]]]
    project.build()
    found = links(project, "a")
    assert found["Speed"] == "../z/index.html#sec-speed"
    assert found["Page w"] == "../z/y/w/index.html"
    assert [*found.values()].count("../z/index.html#equation-eq-v") == 2
    assert "Ito (1999) (none)" in project.page("a").main.text
    assert project.page("a").title.text.startswith("Short")
    assert texts(project, "h1", "") == ["Page intro"]
    before = snapshot(project.course)
    assert "is taken" in project.fail("import", project.folder / "old")
    assert snapshot(project.course) == before


def test_myst_solutions_are_hidden_however_they_are_written(project):
    text = """
    # One
    ```{exercise-start} Count
    :label: count
    ```
    ```{code-cell}
    n = 2
    ```
    ```{exercise-end}
    ```
    ```{solution-start} count
    :label: sol
    :class: dropdown
    ```
    secret1
    ```{code-cell}
    m = n * len("secret2")
    ```
    ```{solution-end}
    ```
    See {ref}`count` and {ref}`sol`.

    :::{solution} count
    ```{code-cell}
    print(m, "secret3")
    ```
    :::
    ```{dropdown} Click for the answer
    secret4
    ```
    ```{only} instructor
    secret5
    ```
    +++ {"tags": ["solution"]}
    secret6
    +++
    Public.
    ````{note}
    ```{solution-start} count
    ```
    secret7
    ````
    secret8
    """
    assert "never ends" in imported(project, "one.md", text)
    assert {"See Exercise 1 and the solution.", "Public."} <= {*texts(project, "p")}
    assert texts(project, ".exercise pre") == ["n = 2"]
    assert_hidden(project, 8)


def test_myst_directives_and_roles(project):
    text = r"""
    ---
    myst: {substitutions: {town: "**Ely**", loop: "{{ loop }}"}}
    ---
    # One
    % A remark.

    In {{ town }}, {numref}`Fig. %s <map>`, {prf:ref}`big`, {term}`weir`, {eq}`sum`, {{ loop }}.
    See {numref}`depths`.

    ```{figure} map.*
    :name: map
    :width: 50%

    The *map*: of $x$.
    ```
    ```{math}
    :label: sum
    a &= b \\
      &= c
    ```
    ```{prf:theorem} Size
    :label: big
    It is big.
    ```
    ::::{tab-set}
    :::{tab-item} <b>Left
    ```{hint} Look up.
    ```
    :::
    :::{tab-item} Right
    ```{include} part.md
    :start-after: from here
    ```
    :::
    ::::
    ```{list-table} Depths
    :header-rows: 1
    :name: depths
    * - River
      - Depth
    * - Cam | Granta
      - $|d|$
    ```
    ```{glossary}
    Weir
      A low dam.
    ```
    ```{code-cell}
    :tags: [remove-cell]
    from myst_nb import glue
    depth = 2 / 3
    glue("depth", depth, display=False)
    ```
    It is {glue:text}`depth:.2f`, or {eval}`round(depth * 30)`.

    ```{code-cell}
    :tags: [raises-exception]
    3 * * 4
    ```
    ```{odd} x
    Kept.
    ```
    """
    others = {"map.png": "map", "part.md": "Not this.\n% from here\nIncluded."}
    out = imported(project, "one.md", text, **others)
    assert "one.md:60: dropped the directive odd" in out
    paragraphs = texts(project, "p")
    assert "In Ely, Figure 1, Theorem 1, weir, (1), {{ loop }}. See Table 1." in paragraphs
    assert {
        "Table 1. Depths",
        "Look up.",
        "Included.",
        "A low dam.",
        "It is 0.67, or 20.",
        "Kept.",
    } <= {*paragraphs}
    assert texts(project, "th") + texts(project, "td")[:1] == ["River", "Depth", "Cam | Granta"]
    assert texts(project, "figcaption em") == ["map"]
    page = project.page().main.text
    assert "SyntaxError" in page
    assert not any(words in page for words in ("A remark", "Not this", "glue", "{ref", ":label"))


def test_only_myst_and_jupytext_need_the_extra(project, monkeypatch):
    for name in [*sys.modules, "myst_parser", "jupytext"]:
        if name.startswith(("myst_parser", "jupytext")):
            monkeypatch.setitem(sys.modules, name, None)
        elif name.startswith("engine.exchange.importers.myst."):
            monkeypatch.delitem(sys.modules, name)
    files = {"a.ipynb": [markdown("`{x}` and `{y}`")], "b.md": "{ref}`x`", "c.py": "# %%\n1"}
    assert project.fail("import", source(project, files)).count(".[import]") == 2
    assert lessons(project) == ["01-a"]


def test_any_text_is_shown_as_it_was(project):
    chance = random.Random(0)
    words = ["draft: true", "@fig-a", "\\begin{x}", "!!! note", "{ref}", "(a)=", "[^1]", "--8<--"]
    pieces = [*string.punctuation, *words, "a", "b", "1", " ", " ", "{{", ":::", "&amp;", "\n"]
    typed = [f"{''.join(chance.choices(pieces, k=8))}".strip() + "." for _ in range(400)]
    escaped = ("".join(f"&#{ord(c)};" for c in text) for text in typed)
    imported(project, "one.md", "\n\n".join(escaped))
    assert texts(project, "p")[-400:] == [" ".join(text.split()) for text in typed]


def test_check_suggests_a_variable_only_where_the_match_is_telling(project):
    cells = [
        code("far = 0.731"),
        *(code(f"step = {n}") for n in range(2)),
        code("mean = 4.127\nrate = 0.5\nsize = 100\nrows = 347\na = b = c = 0.25\nages = [31, 45]"),
        markdown("So 4.13 for 347 rows. Not 0.5, 100, 0.25, 45 or 0.731."),
    ]
    imported(project, "one.ipynb", cells)
    said = project.fail("check")
    assert "matches {{ mean | number(2) }}" in said
    assert "matches {{ rows }}" in said
    assert (said.count("It matches"), said.count(": typed number")) == (2, 5)


def test_a_saved_error_that_does_not_come_again_stops_nothing(project):
    error = v4.new_output("error", ename="KeyError", evalue="'port'", traceback=[])
    cells = [
        code("ship = {'port': 1}"),
        v4.new_code_cell("del ship['port']", outputs=[error]),
        v4.new_code_cell("ship['port']", outputs=[error]),
    ]
    imported(project, "one.ipynb", cells)
    assert project.page().main.text.count("KeyError") == 1


def test_the_summary_names_files_that_the_contents_miss_or_leave_out(project):
    toc = "root: index\nchapters: [{file: one}, {file: gone}]"
    files = {"_toc.yml": toc, "index.md": "# Home", "one.md": "# One", "spare.md": "# Spare"}
    run = project.run("import", source(project, files))
    assert "gone: there is no such file" in run.err
    assert "spare.md: no lesson" in run.out
    assert "one.md" not in run.out


def test_the_summary_names_lessons_of_a_kind_that_is_not_read(project):
    run = project.build("import", source(project, {"one.md": "# One", "two.rst": "Two\n==="}))
    assert "two.rst: left out" in run.out


def test_a_course_with_no_title_is_named_after_its_folder(project):
    old = source(project, {"tea-stats/a.md": "# A\n\nOne.\n", "tea-stats/b.md": "# B\n"})
    project.build("import", old / "tea-stats")
    project.build()
    assert project.page("a").select_one("a.name").text == "Tea stats"


def test_utf16_with_no_byte_order_mark_is_refused(project):
    (project.folder / "one.md").write_text("# One\n\nWords.\n", "utf-16-le")
    assert "Save it as UTF-8" in project.run("import", project.folder / "one.md").err
