import json
import random
from importlib.util import find_spec

import pytest
from nbformat import v4

from engine.exchange.importers.quarto.pandoc import find_pandoc
from tests.support import require, snapshot
from tests.workflow.notebooks import attached, code, markdown, save


def imported(project, *cells):
    """What the import said. The lesson is then built, as the page `one`."""
    out = project.build("import", save(project.folder / "One.ipynb", *cells)).out
    project.build()
    return out


def texts(project, selector):
    return [element.text.strip() for element in project.page().main.select(selector)]


def test_shell_calls_go_a_timing_stays_and_both_attachments_show(project):
    out = imported(
        project,
        markdown("# Rain\n![first](attachment:image.png)", attachments=attached("image.png", b"1")),
        code("%matplotlib inline\n!pip install pandas\nx = 20"),
        code("%%time\ny = x + 1\ny * 2"),
        markdown("![second](attachment:image.png)", attachments=attached("image.png", b"2")),
    )
    assert "One.ipynb: cell 2, line 2: dropped !pip install pandas\n" in out
    assert "cell 3: kept this timing" in out
    assert texts(project, "h1") == ["Rain"]
    times, value = texts(project, "samp")
    assert "Wall time" in times
    assert value == "42"
    pictures = project.page().main.select("img")
    assert [(project.site / "one" / p["src"]).read_bytes() for p in pictures] == [b"1", b"2"]


def test_only_real_magics_are_dropped(project):
    source = '''
    from IPython.display import display
    text = """
    %kept
    !kept"""
    rest = (7
    % 4)
    if rest:
        !echo "unclosed \\
            more
    files = !ls
    len?
    quick = rest + 1
    get_ipython().run_line_magic("matplotlib", "inline")
    print(text.split(), quick, "```")
    '''
    imported(project, code(source), code("%load_ext autoreload"), code("%%capture\nprint('x')"))
    assert texts(project, "samp") == ["['%kept', '!kept'] 4 ```"]


def test_timings_run_and_find_their_data(project):
    (project.folder / "cups.txt").write_text("seven")
    imported(
        project,
        code("%time cups = open('cups.txt').read()"),
        code("if cups:\n    %timeit -n 1 -r 2 for letter in cups: pass"),
        code("best = %timeit -q -o -n 1 -r 3 len(cups)\nprint(cups, best.repeat)"),
    )
    once, repeated, last = texts(project, "samp")
    assert "Wall time" in once
    assert "of 2 runs" in repeated
    assert last == "seven 3"


def test_what_needs_an_extension_is_shown_as_typed(project):
    cells = ["%load_ext weigher", "size = 3\n%mprun -f brew brew(size)"]
    imported(project, *map(code, cells), code("size"))
    assert texts(project, "pre code")[:2] == cells
    assert texts(project, "samp") == ["3"]


def test_hide_input_is_a_fold_without_what_only_an_answer_needs(project):
    imported(
        project,
        code("def brew(): return 4\nsecret = 918", metadata={"tags": ["hide-input"]}),
        code("print(brew())", metadata={"tags": ["remove-input"]}),
        code("secret", metadata={"tags": ["solution"]}),
    )
    assert texts(project, "details code") == ["def brew(): return 4"]
    assert texts(project, "samp") == ["4"]
    assert "918" not in project.page().main.text
    assert "print" not in project.page().main.text


def test_runs_nothing(project):
    mark = project.folder / "mark"
    write = f"open({str(mark)!r}, 'w')"
    (project.folder / "helper.py").write_text(write)
    project.build("import", save(project.folder / "a.ipynb", code(f"import helper\n{write}")))
    assert not mark.exists()


def test_cells_that_cannot_run_are_shown(project):
    error = v4.new_output("error", ename="ZeroDivisionError", evalue="", traceback=[])
    out = imported(
        project,
        code("1 / 0", outputs=[error]),
        code("%%bash\nexit 3"),
        code("print 'old'"),
        code("names = !ls\nprint(names)"),
        v4.new_raw_cell("{{ raw }}"),
        code("print('shown')", metadata={"tags": ["remove-input"]}),
        markdown("Secret", metadata={"tags": ["remove-cell"]}),
    )
    first, raised, *rest = texts(project, "pre")
    assert (first, "ZeroDivisionError" in raised) == ("1 / 0", True)
    assert rest == [
        *("%%bash\nexit 3", "print 'old'", "names = !ls\nprint(names)", "{{ raw }}", "shown")
    ]
    assert all(f"cell {number}: " in out for number in (1, 2, 3, 4, 5, 7))
    assert "Secret" not in project.page().text


@pytest.mark.parametrize(
    "text",
    [
        "{{ name }} and {% if x %} and {# note #} and {{{ three }}}",
        "{% raw %} and {{ never closed",
        "::: solution",
        "It costs $3 and earns $45, or $ 5 and $ 6.",
    ],
)
def test_text_stays_text(project, text):
    imported(project, markdown(text), markdown(f"<div>\n{text}\n</div>"))
    assert project.page().main.text.count(text) == 2


def test_code_in_markdown_is_fenced_and_never_runs(project):
    source = """
    Indented:

        a = {{ 1 }}

          b

    - An item

          c = 3
      and `{{ span }}`

    >     quoted

    ```python run
    raise SystemExit
    ```

    ~~~
    never closed
    """
    imported(project, markdown(source), markdown("After."))
    shown = ["a = {{ 1 }}\n\n  b", "c = 3", "quoted", "raise SystemExit", "never closed"]
    assert texts(project, "pre") == shown
    assert texts(project, "li pre") + texts(project, "blockquote pre") == ["c = 3", "quoted"]
    assert "{{ span }}" in texts(project, "li code")
    assert "After." in texts(project, "p")


@pytest.mark.parametrize(
    "formula",
    [
        r"$\frac{{n}}{2}$",
        "$ x^2 $",
        "$$\na = 1\n\n    + b\n$$",
        r"\\(x\\)",
        r"\[ x^2 \]",
        r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}",
        r"\begin{eqnarray} a &=& 1 \\ b &=& 2 \end{eqnarray}",
    ],
)
def test_math_as_jupyter_takes_it(project, formula):
    imported(project, markdown(f"Before {formula} after \\[1\\]."))
    assert len(texts(project, "math")) == 1
    assert "after [1]." in project.page().main.text
    assert not {"$", "\\"} & {*"".join(texts(project, "p"))}


def test_a_formula_that_would_fail_the_build_is_shown_as_code(project):
    assert "cell 1: a formula is shown as code" in imported(project, markdown(r"So $\nope{x}$."))
    assert texts(project, "p code") == [r"\nope{x}"]


def test_pictures_and_links(project):
    (project.folder / "my plot.png").write_bytes(b"local")
    source = """
    ![far](https://example.org/a.png) <img src="//example.org/b.png" alt="tag"> ![by name][c]
    [![badge](https://example.org/d.svg)](https://example.org/open)
    ![near](my%20plot.png) <img src="my plot.png" width=50> ![inline](data:image/png;base64,eA==)
    ![lost](lost.png) [next](two.ipynb) [down](#The-End) [nowhere](#nowhere) x[0][1]
    <iframe src="https://example.org/film"></iframe><script>alert(1)</script>

    [c]: https://example.org/c.png
    """
    out = imported(project, markdown(source), markdown("## The End"))
    paragraph = project.page().main.select_one("p:has(img)")
    assert {link.text: link["href"] for link in paragraph.select("a")} == {
        "far": "https://example.org/a.png",
        "tag": "//example.org/b.png",
        "by name": "https://example.org/c.png",
        "badge": "https://example.org/open",
        "down": "#the-end",
    }
    assert project.page().main.select('a[href="https://example.org/film"]')
    shown = [(project.site / "one" / p["src"]).read_bytes() for p in paragraph.select("img")]
    assert shown == [b"local", b"local", b"x"]
    assert "lost next down nowhere x[0][1]" in paragraph.text
    for dropped in ("lost.png", "two.ipynb", "#nowhere", "film is now", "<script>", "a.png is now"):
        assert dropped in out


def test_data_and_modules_beside_the_notebook_come_along_unpublished(project):
    (project.folder / "data").mkdir()
    (project.folder / "data/n.txt").write_text("7")
    (project.folder / ".token").write_text("secret")
    (project.folder / "helper.py").write_text("def n():\n    return open('data/n.txt').read()")
    out = imported(project, code("from helper import n\nhidden = '.token', 'data/'\nprint(n())"))
    assert texts(project, "samp") == ["7"]
    assert "did not copy .token" in out
    assert sorted(snapshot(project.course / "01-one")) == ["data/n.txt", "helper.py", "lesson.md"]
    assert not [*project.site.rglob("n.txt")]


def test_solutions_and_what_needs_them_stay_out_of_the_student_edition(project):
    out = imported(
        project,
        code("x = 2"),
        code("def f(n):\n    ### BEGIN SOLUTION\n    return 'first secret'\n    ### END SOLUTION"),
        code("y = f(x)\nprint('second secret')"),
        markdown("third secret", metadata={"tags": ["solution"]}),
        code("x = 'fourth secret'", metadata={"nbgrader": {"solution": True}}),
        code("for y in [x]:\n    print(y)"),
        markdown("## Answers"),
    )
    assert "cell 3: students won't see this cell, as it uses f" in out
    assert "cell 7: students won't see this" in out
    assert texts(project, "samp") == ["2"]
    assert not any(b"secret" in content for content in snapshot(project.site).values())
    project.build("--edition", "self-study", "--out", "site")
    assert all(f"{n} secret" in project.page().text for n in ("first", "second", "third", "fourth"))


def test_never_overwrites(project):
    notebook = save(project.folder / "One.ipynb", markdown("New."))
    before = snapshot(project.lesson("Mine.").course)
    assert 'the name "one" is taken' in project.fail("import", notebook)
    assert snapshot(project.course) == before
    project.build("import", notebook, "--name", "Другой урок")
    assert "title: Другой урок" in (project.course / "02-другой-урок/lesson.md").read_text("utf-8")


def test_an_old_format_with_a_byte_order_mark(project):
    cells = [
        {"cell_type": "heading", "level": 1, "source": ["Größe"], "metadata": {}},
        {"cell_type": "code", "input": ["1 + 1"], "outputs": [], "language": "python"},
    ]
    old = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": cells}]}
    (project.folder / "one.ipynb").write_text(json.dumps(old, ensure_ascii=False), "utf-8-sig")
    project.build("import", "one.ipynb")
    project.build()
    assert texts(project, "h1") + texts(project, "samp") == ["Größe", "2"]


@pytest.mark.parametrize(
    "content",
    [
        *(b"", b"<html>", b"\xff\x00\x81", b"[]", b"{}", b'{"nbformat": 99}', b'{"nbformat": 4'),
        b'{"nbformat": 4, "metadata": {}, "cells": [{"metadata": {}, "source": 3}]}',
    ],
)
def test_a_corrupt_notebook_is_refused(project, content):
    (project.folder / "bad.ipynb").write_bytes(content)
    assert "bad.ipynb:1: this is not a whole Jupyter notebook" in project.fail(
        "import", "bad.ipynb"
    )
    assert not [*project.course.iterdir()]


def test_other_refusals(project):
    in_r = save(project.folder / "r.ipynb", code("x <- 1"), language="R")
    assert "written in R" in project.fail("import", in_r)
    assert "is empty" in project.fail("import", save(project.folder / "e.ipynb", code("")))
    assert "no such file" in project.fail("import", "missing.ipynb")


PIECES = [
    *("{{", "}}", "{%", "{#", "#}", ":::", "`", "```", "~~~", "$", "$$", "\\", "\\(", "\\)", "\\["),
    *("\n", "\n\n", " ", "    ", "\t", "> ", "- ", "1. ", "# ", "---", "x", "x^2", "|", "[", "]"),
    *("](a)", "![", "<!--", "-->", "<div>", "<pre>", "</pre>", "\\val{x}", "[a]: b"),
]


def test_any_markdown_builds(project):
    """All in one course, as a build for each would take minutes."""
    reads_quarto = find_spec("pathspec") and find_pandoc()
    require(reads_quarto, "some of its text reads as Quarto: needs the import extra and Pandoc")
    chance = random.Random(0)
    for number in range(100):
        sources = ("".join(chance.choices(PIECES, k=chance.randint(1, 12))) for _ in range(3))
        cells = [*map(v4.new_markdown_cell, sources), markdown("Last words.")]
        project.build("import", save(project.folder / f"n{number}.ipynb", *cells))
    project.build()
    for number in range(100):
        page = (project.site / f"n{number}/index.html").read_text("utf-8")
        assert "Last words." in page, number
