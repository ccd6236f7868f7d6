"""`python run` fences."""

import io
import json
import os
import random
import re
import sys
import zipfile

import pytest

from engine.markup.fence_code import as_python, python_tree
from tests.support import read_page, snapshot

LESSON = """
    ```python run
    import matplotlib.pyplot as plt
    import pandas as pd
    prices = pd.read_csv("prices.csv")
    total = prices.price.sum() * factor
    print("<read>")
    prices
    ```

    First {{ total }}.

    ```python run hide-code
    total += 1
    plt.plot(prices.price)
    plt.xlabel("Item")
    plt.show()
    ```

    ```python run hide-output
    print("un" + "seen")
    ```

    Then {{ total }}.
"""
CODE = "@fixture\ndef factor():\n    return 2"


def fence(code, flags=""):
    return f"```python run {flags}\n{code}\n```\n\n"


def solution(text):
    return f"::: exercise\nTry it.\n\n::: solution\n{text}\n:::\n:::\n\n"


def printed(page):
    return [sample.text for sample in page.select("samp")]


def test_fences_show_what_a_notebook_would(project):
    project.write({"01-one/prices.csv": "item,price\ntea,1.5\njam,2.25\n"})
    run = project.lesson(LESSON, CODE, expected="total = 8.5").build()
    page = project.page().main
    assert [sample.text for sample in page.select("samp")] == ["<read>"]
    assert [cell.text for cell in page.select("tbody td, tbody th")] == [
        *("0", "tea", "1.50"),
        *("1", "jam", "2.25"),
    ]
    assert len(page.select("svg[role=img]")) == 1
    assert "First 7.5." in page.text
    assert "Then 8.5." in page.text
    assert "total += 1" not in page.text
    assert "unseen" not in page.text
    assert "Warning" not in run.out

    project.edit("01-one/lesson.md", "First", "A new line.\n\nFirst {{ prices.item[0] }}")
    assert project.build().ran == []
    project.edit("01-one/prices.csv", "1.5", "2.5")
    assert "total is 10.5" in project.fail()


def test_a_fence_never_runs_unseen(project):
    unseen = fence("total = 1000")
    assert project.lesson(f"<!--\n{unseen}-->").build().ran == []
    said = project.lesson(f"{{% if false %}}\n{unseen}{{% endif %}}").fail()
    assert "lesson.md:2: this fence is not on the page" in said


def test_a_traceback_points_into_the_lesson(project):
    text = "```python run\ndef f():\n    return 1 / 0\n```\n\nText.\n\n```python run\nf()\n```"
    said = project.lesson(text).fail()
    assert said.startswith("course/01-one/lesson.md:3: this fence raised ZeroDivisionError")
    assert "called from lesson.md:9" in said
    assert (
        "lesson.md:3: not valid Python" in project.lesson("\n.\n```python run\nx = (\n```").fail()
    )


def test_a_variable_that_is_no_plain_data_cannot_be_quoted(project):
    said = project.lesson("```python run\nthing = object()\n```\n\n{{ thing }}").fail()
    assert "lesson.md:5: thing (object) is" in said


SHOW = "from IPython.display import *\n"
FAULTS = {
    "nothing raises": (fence("1", "raises"), 1, "raised nothing"),
    "input": (fence("\n\nname = input('Who? ')"), 4, "Give the value in the code"),
    "exit": (fence("exit()"), 2, "called exit"),
    "under a magic": (fence("%%capture\nx = 1\nx / 0"), 4, "ZeroDivisionError"),
    "a failing repr": (fence("class A:\n  def _repr_html_(self): 1 / 0\nA()"), 3, "ZeroDivision"),
    "endless printing": (fence("while True: print('more')", "raises"), 2, "Print less"),
    "a frame": (fence(SHOW + "IFrame('https://example.org/v', 4, 3)"), 1, "{{ video("),
    "a far picture": (fence(SHOW + "Image(url='https://example.org/a.png')"), 1, "another host"),
    "a far font": (fence("%%html\n<style>@import '//example.org/f';</style>"), 1, "another host"),
    "a far script": (fence("%%html\n<script>load('//example.org/a.js')</script>"), 1, "another"),
    "a secret": (fence("1\n%env API_TOKEN=hf_" + "a1B2c3" * 6), 3, "secret"),
    "javascript": (fence(SHOW + "Javascript('alert(1)')"), 1, "can't show"),
    "a bad formula": (fence(SHOW + r"Math(r'\fraq12')"), 1, "Mend"),
    "a widget": (
        fence("display({'application/vnd.jupyter.widget-view+json': {}}, raw=True)"),
        1,
        "widget",
    ),
    "a deleted variable": (fence("x = 1") + fence("del x") + "{{ x }}", 9, "deleted x"),
    "now a function": (fence("x = 1") + fence("def x(): pass") + "{{ x }}", 9, "x (function)"),
}


def test_what_cannot_be_run_or_shown_is_a_fault_at_its_line(project):
    for number, (text, _, _) in enumerate(FAULTS.values(), 10):
        project.lesson(text, name=f"{number}-case{number}")
    project.lesson(fence(SHOW + "Javascript('1')", "hide-output"), name="99-hidden")
    said = project.fail().splitlines()
    for number, (name, (_, line, words)) in enumerate(FAULTS.items(), 10):
        own = [fault for fault in said if f"case{number}/lesson.md:" in fault]
        assert f"lesson.md:{line}: " in own[0], name
        assert words in own[0], name
    assert not any("99-hidden" in fault for fault in said)


def test_magics_reach_fixtures_and_modules_and_a_prose_edit_loads_no_ipython(project, monkeypatch):
    home = project.folder / "home"
    profile = home / ".ipython" / "profile_default"
    (profile / "startup").mkdir(parents=True)
    (profile / "startup" / "00.py").write_text("print('from the profile')")
    (profile / "ipython_config.py").write_text("raise SystemExit")
    monkeypatch.setenv("HOME", str(home))
    before = snapshot(home)
    project.write({"01-one/helper.py": "STEP = 10"})
    text = fence("%%capture\nimport helper") + fence("%time total = factor + helper.STEP")
    text += fence("def twice(n):\n    'Doubles it.'\ntwice?") + solution(fence("%time total"))
    project.lesson(text + "Total {{ total }}.", CODE).build()
    assert "Total 12." in project.page().text
    assert "Wall time" in printed(project.page())[0]
    assert "Doubles it." in printed(project.page())[1]
    assert snapshot(home) == before

    project.edit("01-one/lesson.md", "Total", "In all")
    out, imports = project.start(python=["-X", "importtime"]).communicate()
    assert "0 computed" in out
    assert "engine.render.article" in imports
    assert "IPython" not in imports
    project.edit("01-one/helper.py", "10", "20")
    project.build()
    assert "In all 22." in project.page().text


def test_a_course_with_no_fences_has_no_ipython_and_none_of_their_assets(project):
    code = "import sys\n@experiment\ndef loaded():\n    return str('IPython' in sys.modules)"
    project.lesson("Loaded: {{ loaded }}.", code).build()
    assert "Loaded: False." in project.page().text
    assert not [name for name in snapshot(project.site) if re.search("outputs|libraries", name)]


def test_any_fence_reads_as_python_with_its_lines_in_place():
    lines = [
        "x = 1",
        "%time y = f(x)",
        "!ls {x} it's",
        "z = !ls (",
        "x?",
        "??x",
        "if x:",
        "    %pwd",
    ]
    lines += ["s = '''", "'''", "(a", "% b)", "%%time", "%%bash", "!a \\", "", "%timeit -n 3 g()"]
    chance = random.Random(0)
    for _ in range(500):
        code = "\n".join(chance.choices(lines, k=chance.randint(1, 6)))
        python_tree(code)
        assert as_python(code).count("\n") == code.count("\n")
    untouched = "s = '''\n%time x\n'''\n(a\n% b)"
    assert as_python(untouched) == untouched
    assert as_python("if x:\n    %timeit -n 3 -q g(y)") == "if x:\n    g(y)"


def test_output_tells_nothing_of_the_machine_and_stays_in_its_place(project):
    project.write({"01-one/helper.py": "def fail():\n    open(__file__ + '.gone')"})
    html = (
        "<style>p, #a {color: red} body {margin: 9em} @media print {h1 {top: 0}}</style>"
        "</div></article><p id=a>unique words<div><label for=a>open"
    )
    text = (
        fence("import os, json, helper\nprint(os.getcwd(), json, object(), 'at 0xff')")
        + fence("os.system('echo from a program');")
        + fence("helper.fail()", "raises")
        + fence(f"%%html\n{html}") * 2
        + fence("%%html\n<p>scripted</p><script>document.body.remove()</script>")
        + "The end."
    )
    project.lesson(text).lesson(fence(f"%%html\n{html}"), name="02-two").build()
    first, program, error = (text.replace(os.sep, "/") for text in printed(project.page()))
    assert first.startswith("…/course/01-one <module 'json'")
    assert first.endswith("<object object> at 0xff")
    assert program == "from a program"
    assert 'File "…/course/01-one/helper.py", line 2, in fail' in error
    for content in snapshot(project.site).values():
        assert str(project.folder).encode() not in content
        assert sys.base_prefix.encode() + b"/lib" not in content

    whole = read_page(project.site / "print.html")
    ids = [element["id"] for element in whole.select("[id]")]
    assert len(ids) == len(set(ids))
    assert whole.find("p", string="The end.").parent.name == "article"
    for style in whole.select("article style"):
        own = style.parent["id"]
        assert style.string == (
            f"#{own} p,#{own} #{own}-0{{color: red}}@media print {{#{own} h1{{top: 0}}}}"
        )
        assert style.parent.label["for"] == style.parent.p["id"] == f"{own}-0"
    assert "body.remove" not in str(whole)
    assert whole.iframe["sandbox"] == ["allow-scripts"]
    assert "body.remove" in (project.site / whole.iframe["src"]).read_text("utf-8")
    assert "scripted" in (project.site / "lp-assets/search-index.js").read_text("utf-8")

    (archive,) = project.site.glob("one/**/*.zip")
    packed = zipfile.ZipFile(io.BytesIO(archive.read_bytes()))
    notebook = json.loads(packed.read(next(n for n in packed.namelist() if n.endswith(".ipynb"))))
    tagged = [cell["source"] for cell in notebook["cells"] if cell["metadata"].get("tags")]
    assert tagged == [["helper.fail()"]]


def test_a_variable_is_quoted_as_it_stood_however_it_changed(project):
    text = fence("x = 1\nitems = [1]\nalias = items\ndef grow():\n    items[0] += 10") + "A{{ x }} "
    text += "\n\n{% for _ in [1] %}\n" + fence("x = 2") + "{% endfor %}\n\nB{{ x }}\n\n"
    text += fence("alias[0] = 5") + "C{{ items[0] }}\n\n" + fence("grow()") + "D{{ alias[0] }}\n\n"
    text += fence("globals()['x' * 1] = 3") + "E{{ x }}\n\n" + fence("del x")
    project.lesson(text).build()
    assert re.findall(r"\b[A-E]\d+", project.page().text) == ["A1", "B2", "C5", "D15", "E3"]


def test_each_fence_looks_at_a_bounded_number_of_variables(project):
    start = (
        "import dataclasses\n_looks = [0]\n@dataclasses.dataclass\nclass Box:\n    n: int\n"
        "    def __getstate__(self):\n        _looks[0] += 1\n        return vars(self)\n"
        "old = [1]\nhidden = iter([old])"
    )
    text = fence(start)
    for n in range(200):
        text += fence(f"box{n} = Box({n})" + "\nprint(_looks[0])" * (n % 50 == 49))
    text += fence("next(hidden).append(2)") + "Now.\n\n" + fence("1") + "Last {{ old | length }}."
    project.lesson(text).build()
    _, second, third, fourth = map(int, printed(project.page())[:4])
    assert fourth - third == third - second
    assert "Last 2." in project.page().text
    project.edit("01-one/lesson.md", "Now.", "{{ old[0] }}")
    assert "old was changed through another name" in project.fail()


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_a_solution_sees_the_pages_own_values(project, monkeypatch, start_method):
    if start_method == "spawn":
        monkeypatch.setenv("LESSONPROOF_START_METHOD", start_method)
    start = "import os, random, time\nrng = random.Random(1)\nkept = {'a': 1}\nrate = 3"
    first = "print(rng.random(), random.random())\ndel kept['a']\nrate = 4\nmine = 'carried'"
    drawn = "sample = [rng.random(), random.random(), time.time(), os.urandom(4).hex(), kept['a']]"
    secret = "display({'image/png': b'SECRET picture'}, raw=True)\nanswer = 7 * 191"
    text = fence(start) + solution(fence(first) + "Own {{ rate }}.")
    text += fence(f"{drawn}\ndef get(): return sample\nprint(sample, rate)")
    text += solution(fence("print(get(), rate)") + fence(f"print(mine)\n{secret}") + "{{ answer }}")
    project.lesson(text + "Page {{ rate }}.").build("--edition", "instructor", "--out", "all")
    page = project.page(site="all")
    _, on_the_page, in_solution, carried = printed(page)
    assert (in_solution, carried) == (on_the_page, "carried")
    assert "Own 4." in page.text
    assert "Page 3." in page.text
    assert b"SECRET picture" in snapshot(project.folder / "all").values()

    assert project.run("accept", "--pin", "--edition", "instructor").status == 0
    assert "answer" in (project.course / "01-one/expected.toml").read_text("utf-8")
    project.build("--edition", "student")
    assert printed(project.page()) == [on_the_page]
    published = b"".join(snapshot(project.site).values())
    assert not re.search(b"SECRET|carried|1,?337", published)


LABELS = {
    "$x$": True,
    r"$\sigma = 2$": True,
    "$k=$3": True,
    "$ a^2 $ and $b$": True,
    "$3 to $45": False,
    "$5-$10": False,
    "Cost ($) and price ($)": False,
    "US$ or CA$": False,
    "$$": False,
    "$5_off_$10": False,
    "$a_b_c$": False,
}
DRAW = f"""
import numpy as np

def losses(ax):
    ax.semilogy([0.69, 0.4, 0.25])

def chances(ax):
    ax.plot([0.01, 0.5, 0.99])
    ax.set_yscale("logit")

def labels(ax):
    ax.barh({list(LABELS)!r}, 1)

def dense(ax):
    ax.scatter(*np.random.rand(2, 100_000), c=np.random.rand(100_000), s=4)
"""


def test_charts_and_fences_label_axes_typeset_formulas_and_stay_small(project):
    names = re.findall(r"def (\w+)", DRAW)
    text = "".join(f'{{{{ chart("{name}") }}}}\n\n' for name in names)
    text += fence(f"import matplotlib.pyplot as plt\n{DRAW}")
    text += "".join(fence(f"{name}(plt.gca())") for name in names)
    text += fence("plt.style.use('ggplot')") + fence("plt.plot([1, 2])")
    project.lesson(text, DRAW.replace("def ", "@chart(alt='A chart')\ndef ")).build()
    *charts, styled = project.page().select("svg.chart")
    for losses, chances, labels, dense in (charts[:4], charts[4:]):
        ticks = {"".join(label.text.split()) for label in losses.select("text")}
        assert {"0.3", "0.4", "0.6"} <= ticks or {"3×10−1", "4×10−1", "6×10−1"} <= ticks
        assert "var(--chart-c0)" in str(losses)
        assert chances.select("tspan")
        assert not re.search(r"[$\\]", chances.text)
        as_typed = {label.text for label in labels.select("text")}
        assert {label: label not in as_typed for label in LABELS} == LABELS
        assert len(str(dense)) < 500_000
        assert dense.select("image")
        assert dense.select("text")
    assert "#e24a33" in str(styled)
    assert "color-scheme:light" in styled["style"]
    assert printed(project.page()) == []


def test_show_puts_a_figure_on_the_page_and_opens_no_window(project):
    own_back_end = "import matplotlib\nmatplotlib.use('agg')\nimport matplotlib.pyplot as plt"
    text = fence("import PIL.Image\nPIL.Image.new('L', (2, 2)).show()")
    text += fence(f"{own_back_end}\nplt.plot([1, 2])\nplt.gcf().show()")
    project.lesson(text).build()
    shown = project.page().select(".cell > :not(.listing)")
    assert [output["class"] for output in shown] == [["shown-picture"], ["drawing"]]
