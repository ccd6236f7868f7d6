"""What a fence computes reaches the page unchanged: in tables, quotations and solutions."""

import os
import sys

import pytest

INSTRUCTOR = ("--edition", "instructor", "--out", "site")


def fence(code):
    return f"```python run\n{code}\n```\n\n"


def solution(code):
    return f"::: exercise\nTry.\n\n::: solution\n{fence(code)}:::\n:::\n\n"


def lesson(project, *parts):
    return project.lesson("# One\n\n" + "".join(parts))


def printed(project):
    return [pre.text.strip() for pre in project.page().main.select("pre") if not pre.code]


GROUPS = "import pandas as pd\nd = pd.DataFrame({'g': list('aab'), 'h': [0, 1, 1]})\n"


@pytest.mark.parametrize(
    ("code", "rows"),
    [
        ("d.groupby('g')['g'].count()", ["a 2", "b 1"]),
        ("d.groupby('g')[['g']].count()", ["a 2", "b 1"]),
        ("d.groupby(['g', 'h'])[['g']].count()", ["a 0 1", "a 1 1", "b 1 1"]),
        ("d.h.value_counts().sort_index()", ["0 1", "1 2"]),
        ("d.set_index('g', drop=False)", ["a 0", "a 1", "b 1"]),
        ("d.set_index('g').h", ["a 0", "a 1", "b 1"]),
    ],
)
def test_a_table_keeps_its_row_labels(project, code, rows):
    lesson(project, fence(f"{GROUPS}t = {code}"), "{{ table(t) }}").build()
    shown = project.page().main.select("tbody tr")
    assert [row.get_text(" ", strip=True) for row in shown] == rows


def test_a_table_of_a_polars_frame(project):
    pytest.importorskip("polars")
    code = "import polars as pl\nt = pl.DataFrame({'tea': ['green'], 'cups': [3]})"
    lesson(project, fence(code), "{{ table(t) }}").build()
    assert project.page().main.table.get_text(" ", strip=True) == "tea cups green 3"


def test_a_repeated_column_is_named_as_the_fault(project):
    lesson(project, fence(GROUPS + "t = d[['g', 'g']]"), "{{ table(t) }}")
    assert "two columns with one name" in project.fail()


@pytest.mark.parametrize(
    ("code", "follows_the_theme"),
    [
        ("plt.bar([1, 2], [1, 2])", True),
        ("plt.pie([1, 2], autopct='%d')", False),
        ("plt.scatter([1, 2], [1, 2], c=['black', 'white'])", False),
    ],
)
def test_a_chart_keeps_colours_that_the_dark_theme_would_spoil(project, code, follows_the_theme):
    lesson(project, fence(f"import matplotlib.pyplot as plt\n{code}")).build()
    assert ("var(--chart-" in str(project.page().select_one("svg.chart"))) == follows_the_theme


def test_a_chart_holds_no_path_and_no_handle(project):
    code = """\
import os
from sklearn.metrics import ConfusionMatrixDisplay
shown = ConfusionMatrixDisplay.from_predictions([0, 1], [0, 1])
shown.ax_.set_title(os.getcwd())
shown"""
    lesson(project, fence(code)).build()
    chart = str(project.page().select_one("svg.chart"))
    assert f"…/course{os.sep}01-one" in chart
    assert str(project.folder) not in chart
    assert "; ," not in chart
    assert printed(project) == []


def test_a_module_that_a_fence_writes_is_imported_as_written(project):
    text = fence("%%writefile rates.py\nrate = 1") + fence("from rates import rate") + "{{ rate }}"
    lesson(project, text).build()
    project.edit("01-one/lesson.md", "rate = 1", "rate = 2")
    project.build()
    assert project.values() == {"rate": "2"}


CHANCE = """\
import collections, os
import numpy as np
drawn = int.from_bytes(os.urandom(6))
class Box:
    size = drawn
def make(value):
    return lambda: value
closure = make(drawn)
def default(value=drawn):
    return value
counts = collections.defaultdict(lambda: 0, a=drawn)
"""


def test_a_solution_has_the_pages_classes_and_closures(project):
    show = "print(Box.size, closure(), default(), counts['a'])"
    lesson(project, fence(CHANCE + show), solution("Box.size = 0"), solution(show))
    project.build(*INSTRUCTOR)
    page, answer = printed(project)
    assert answer == page


def test_a_fence_that_works_only_once_can_have_a_solution(project):
    code = "import os\nos.mkdir('made')\ndef double(n):\n    return 2 * n"
    lesson(project, fence(code), solution("print(double(4))")).build(*INSTRUCTOR)
    assert printed(project) == ["8"]


def test_the_page_cannot_quote_what_only_a_solution_made(project):
    lesson(project, fence("x = 1"), solution("hidden = 3"), "{{ hidden }}")
    assert "hidden" in project.fail(*INSTRUCTOR)


@pytest.mark.parametrize(
    "text",
    [
        "{% for i in range(2) %}\n" + fence("x += 1") + "{% endfor %}\n",
        "{% macro m() %}\n"
        + fence("x += 1")
        + "{% endmacro %}\n\n"
        + fence("x *= 9")
        + "{{ m() }}",
    ],
)
def test_fences_are_not_shown_where_they_would_give_other_values(project, text):
    lesson(project, fence("x = 1"), text, "\n\n{{ x }}")
    assert "lesson.md:" in project.fail()


def test_random_numbers_do_not_depend_on_what_an_import_draws(project, monkeypatch):
    code = "import scipy.stats, numpy as np\nprint(np.random.default_rng().random())"
    lesson(project, fence(code)).build()
    first = printed(project)
    monkeypatch.setenv("LESSONPROOF_START_METHOD", "spawn")
    assert project.start("--fresh").communicate()[1] == ""
    assert printed(project) == first


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_child_processes_draw_different_numbers(project):
    code = """\
import multiprocessing, numpy as np
def draw():
    print(np.random.default_rng().random())
for _ in range(2):
    child = multiprocessing.get_context("fork").Process(target=draw)
    child.start()
    child.join()
draw()"""
    lesson(project, fence(code)).build()
    assert len(set(printed(project)[0].split())) == 3
