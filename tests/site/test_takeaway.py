"""The notebook runs on its own, and the student's copy holds nothing of a solution."""

import hashlib
import json
import os
import re
import subprocess
import sys
import zipfile

import nbformat
import pytest

from tests.site.sample import unpacked
from tests.support import read_page

RUN = """
import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], 4)
nbclient.execute(notebook, timeout=600)
nbformat.write(notebook, sys.argv[1])
"""


def execute(site, slug, folder):
    """The notebook's outputs, from a kernel that can't see the checkout."""
    name = slug.replace("/", "-")
    zipfile.ZipFile(site / slug / "lp-files" / f"{name}.zip").extractall(folder)
    path = folder / f"{name}.ipynb"
    nbformat.validate(json.loads(path.read_bytes()))
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    notebook = nbformat.read(path, 4)
    own_engine = "import engine, os\nassert engine.__file__.startswith(os.getcwd())"
    notebook.cells.insert(2, nbformat.v4.new_code_cell(own_engine))
    nbformat.write(notebook, path)
    command = [sys.executable, "-c", RUN, path]
    ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", ())]


def agreed(outputs):
    """How many values were compared with the page. All must agree."""
    printed = "".join(output.get("text", "") for output in outputs)
    counts = re.findall(r"(\d+) of (\d+) values agree", printed)
    assert all(same == compared for same, compared in counts), printed
    return sum(int(same) for same, _ in counts)


def test_a_built_in_notebook_gives_the_numbers_of_its_page(course_site, tmp_path):
    outputs = execute(course_site, "pipelines", tmp_path)
    page = read_page(course_site / "pipelines/index.html")
    assert agreed(outputs) > 60
    shown = [output.get("data", {}) for output in outputs]
    assert sum("image/svg+xml" in data for data in shown) == len(page.select("figure"))
    held_out = page.select_one("[data-result='leakage.rows[3].held_out']")["value"]
    assert any(held_out[:7] in data.get("text/plain", "") for data in shown)
    assert "scikit-learn==" in (tmp_path / "requirements.txt").read_text()


def test_settings_seeds_data_and_fences_carry_over(project, monkeypatch):
    code = """
    import random
    import numpy as np

    @experiment
    def lesson(prices, rain, snow, scale: int = 1):
        prices.append(100)
        sizes = len(rain.read_text()) + len(snow.read_text())
        return {"sum": scale * sum(prices) + sizes, "luck": np.random.rand() + random.random()}
    """
    text = """
    {{ lesson.sum }} {{ lesson.luck }}

    ```python run
    count = len(prices) + len(open("own.txt").read())
    ```

    {{ count }}
    """
    sha256 = hashlib.sha256(b"12345").hexdigest()
    project.lesson(text, code).write(
        {
            "course.toml": f"""
            public = ["prices.txt", "01-one/own.txt"]
            [data.rain]
            url = "http://127.0.0.1:9/rain.txt"
            sha256 = "{sha256}"
            [data.snow]
            url = "http://127.0.0.1:9/snow.txt"
            sha256 = "{"0" * 64}"
            practice = "fake:snow"
            """,
            "fixtures.py": """
            from engine import fixture

            @fixture
            def prices():
                return [int(line) for line in open("prices.txt")]
            """,
            "fake.py": "def snow(path):\n    path.write_text('123')",
            "prices.txt": "1\n2\n",
            "01-one/own.txt": "four",
        }
    )
    (project.folder / "renamed.txt").write_text("12345")
    monkeypatch.setenv("LESSONPROOF_DATA", str(project.folder))
    project.build("--offline", "--set", "scale=3", "--out", "site")
    assert (project.values()["lesson.sum"], project.values()["count"]) == ("317", "6")
    assert agreed(execute(project.site, "one", project.folder / "home")) == 3
    assert not any(content == b"12345" for content in unpacked(project.site).values())


def test_the_comparison_notices_a_number_that_differs(sample, tmp_path):
    zipfile.ZipFile(sample.site / "marks/lp-files/marks.zip").extractall(tmp_path)
    script = """
from engine.companion import Companion
lesson = Companion()
marks = lesson.run("experiments.marks", bonus=2)
table = lesson.compare(exam=lesson.run("experiments.exam", marks=marks))
print(list(table.index[table.same == False]))
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert b"['exam.mean']" in ran.stdout, ran.stderr


def test_data_goes_in_only_where_it_is_public(project):
    code = "@experiment\ndef size():\n    return len(open('marks.csv').read())"
    project.lesson("{{ size }}", code).write({"01-one/marks.csv": "Ada,17"}).build()
    files = unpacked(project.site)
    assert not any(b"Ada,17" in content for content in files.values())
    assert (
        b"ask the course's author for: course/01-one/marks.csv"
        in files["one/lp-files/one.zip/README.md"]
    )
    project.write({"course.toml": 'public = ["01-one/marks.csv"]'}).build()
    project.write({"01-one/marks.csv": "Ada,18"}).build()
    assert unpacked(project.site)["one/lp-files/one.zip/course/01-one/marks.csv"] == b"Ada,18"


def test_a_course_can_keep_its_code_to_itself(project):
    project.lesson("{{ one }}", "HIDDEN = 1\n@experiment\ndef one():\n    return 1")
    project.build("--edition", "self-study", "--out", "site")
    assert any(b"HIDDEN" in content for content in unpacked(project.site).values())
    project.write({"course.toml": "notebooks = false"})
    project.build("--edition", "self-study", "--out", "site")
    assert not any(b"HIDDEN" in content for content in unpacked(project.site).values())
    assert not project.page().select("a[href$='.zip']")
    assert "true or false" in project.write({"course.toml": 'notebooks = "no"'}).fail()


def test_a_public_link_to_a_file_outside_is_a_fault(project):
    (project.folder / "outside.csv").write_text("private")
    project.lesson("{{ one }}", "@experiment\ndef one():\n    return 1")
    project.write({"course.toml": 'public = ["*.csv"]'})
    try:
        (project.course / "link.csv").symlink_to(project.folder / "outside.csv")
    except OSError:
        pytest.skip("needs symbolic links")
    assert "symbolic link" in project.fail()


SECRET_TEXT = """
The total is {{ total }}.

```python run
import helpers
helpers.plain()
```

::: exercise Double it
What is twice the total?

::: solution
Zebra words: {{ zebra_answer.value }} and {{ zebra_shared }}.

{{ table(zebra_answer, caption="Zebra table") }}

{{ chart("zebra_chart") }}

{{ listing("helpers.zebra_listed") }}

{{ listing("zebra_tried") }}

::: definition Zebra term
Striped.
:::

```python
zebra_fence = 1
```
:::
:::

::: quiz graded
How many?

answer: {{ zebra_key }}
> Zebra reason.
:::
"""
SECRET_CODE = """
import helpers
from helpers import plain, zebra_helper
import zebra_module
import sklearn  # for zebra_answer

# The zebra constant.
ZEBRA_FACTOR = 987654321
TABLE = {}
TABLE["one"] = 1
ZEBRA_TABLE = {}
ZEBRA_TABLE["zebra entry"] = 2

@experiment
def total(base):
    return base + plain() + helpers.other() + TABLE["one"] + len(open("data.txt").read())

# How the zebra is found.
@experiment
def zebra_answer(total, zebra_setting: int = 2):
    text = open("zebra.txt").read() + open("zebra/data.txt").read()
    assert sklearn and ZEBRA_TABLE and zebra_module.STRIPES
    return {"value": ZEBRA_FACTOR * zebra_helper(), "text": text}

@experiment
def zebra_key():
    return 987654321

@chart(alt="A zebra")
def zebra_chart(ax):
    ax.plot([1, 2])

if __name__ == "__main__":
    print(zebra_answer(1))
"""
SECRET_FILES = {
    "course.toml": 'public = ["*"]',
    "fixtures.py": '''
    """The base, and the zebra."""
    from engine import experiment, fixture

    @fixture
    def base():
        return 10

    @experiment
    def zebra_shared(base):
        return base
    ''',
    "helpers.py": """
    # Kept with its function.
    def plain():
        return 1

    def other():
        return 2

    def zebra_helper():
        return 1

    def zebra_listed():
        return 3

    def zebra_tried():
        return 4

    print(zebra_listed())
    zebra_tried()
    """,
    "zebra_module.py": "STRIPES = 9",
    "01-one/data.txt": "four",
    "01-one/zebra.txt": "zebra data",
    "01-one/zebra/data.txt": "more zebra data",
    "01-one/expected.toml": '"zebra_answer.value" = 987654321\ntotal = 18',
    "02-two/lesson.md": "{{ two }}",
    "02-two/experiments.py": "from engine import experiment\n@experiment\ndef two(base): return 2",
}


def test_the_student_edition_leaves_no_trace_of_a_solution(project):
    def traces():
        pattern = re.compile(rb"zebra|987,?654,?321|scikit-learn==", re.IGNORECASE)
        files = unpacked(project.site).items()
        return {name for name, content in files if pattern.search(name.encode() + content)}

    project.lesson(SECRET_TEXT, SECRET_CODE).write(SECRET_FILES)
    project.build("--edition", "instructor", "--out", "site")
    assert {"one/index.html", "glossary.html", "one/lp-files/one.zip/one.ipynb"} <= traces()
    assert "two/lp-files/two.zip/course/fixtures.py" in traces()
    project.build()
    assert traces() == set()
    assert not project.page().select("[data-answer], .answer, .solution")
    assert agreed(execute(project.site, "one", project.folder / "home")) == 1
    assert "# Kept with its function." in (project.folder / "home/course/helpers.py").read_text()
