"""Never stale, and no needless work: one input changes at a time."""

import os
import py_compile
import shutil

import pandas as pd
import pytest

from tests.support import Project, snapshot

HELPERS = """
    def summarise(path):
        with open(path) as file:
            numbers = [float(line) for line in file]
        return sum(numbers) / len(numbers)
"""
CODE = """
    import helpers

    @experiment
    def summary():
        return helpers.summarise("data.csv")
"""


@pytest.fixture
def built(project):
    project.lesson("It is {{ summary }}.", CODE)
    project.write({"helpers.py": HELPERS, "01-one/data.csv": "2\n4\n6\n"}).build()
    return project


def test_follows_data_then_helper_then_runs_nothing(built):
    assert built.values() == {"summary": "4"}
    built.edit("01-one/data.csv", "6", "12")
    assert "ran summary (data.csv changed)" in built.build().out
    assert built.values() == {"summary": "6"}
    built.edit("helpers.py", "sum(numbers) / len(numbers)", "max(numbers)")
    assert "ran summary (helpers.py changed)" in built.build().out
    assert built.values() == {"summary": "12"}
    assert built.build().ran == []


def test_an_edit_that_keeps_size_and_time_is_seen_past_a_bytecode_file(built):
    helpers = built.course / "helpers.py"
    py_compile.compile(helpers)
    before = helpers.stat()
    built.edit("helpers.py", "sum(numbers) /", "max(numbers) /")
    os.utime(helpers, ns=(before.st_atime_ns, before.st_mtime_ns))
    built.build()
    assert built.values() == {"summary": "2"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("01-one/lesson.md", "Now it is {{ summary }}."),
        ("01-one/expected.toml", "summary = 4"),
        ("01-one/photo.png", "not really"),
        ("01-one/charts.py", "UNRELATED = 1"),
        ("course.toml", 'title = "Renamed"'),
        (".hidden/data.csv", "1"),
        ("env/pyvenv.cfg", "home = here"),
        ("02-other/lesson.md", "Another."),
    ],
)
def test_what_is_no_input_reruns_nothing(built, name, content):
    assert built.write({name: content}).build().ran == []


def test_a_comment_reruns_nothing_but_reaches_the_listing(built):
    built.write({"01-one/lesson.md": '{{ listing("helpers.summarise") }}'}).build()
    built.edit("helpers.py", "as file:", "as file:  # one number a line")
    assert built.build().ran == []
    assert "# one number a line" in built.page().pre.text


def test_restyling_a_chart_refits_nothing(built):
    charts = """
        from engine import chart

        @chart(alt="One bar")
        def bar(ax, summary):
            ax.bar(["mean"], [summary], color="C0")
    """
    built.write({"01-one/charts.py": charts, "01-one/lesson.md": '{{ chart("bar") }}'}).build()
    built.edit("01-one/charts.py", "C0", "C1")
    assert built.build().ran == ["bar"]


def test_a_file_that_is_only_tested_for_counts(project):
    code = """
        from pathlib import Path

        @experiment
        def flagged():
            return int(Path("../flags/on").exists())
    """
    project.lesson("{{ flagged }}", code).build()
    project.write({"flags/on": ""}).build()
    assert project.values() == {"flagged": "1"}


def test_files_outside_the_course_count_however_they_are_read(project):
    code = """
        import glob
        import pyarrow.parquet

        @experiment
        def total():
            notes = [int(open(name).read()) for name in glob.glob("../../notes/*")]
            return sum(notes) + pyarrow.parquet.read_table("../../t.parquet").num_rows
    """
    notes = project.folder / "notes"
    notes.mkdir()
    project.lesson("{{ total }}", code)
    seen = []
    for name, number, rows in [("a", 10, 1), ("a", 20, 1), ("b", 5, 1), ("b", 5, 3)]:
        (notes / name).write_text(str(number))
        pd.DataFrame({"x": range(rows)}).to_parquet(project.folder / "t.parquet")
        project.build()
        seen.append(project.values()["total"])
    assert seen == ["11", "21", "26", "28"]


def test_a_fixtures_outside_file_reaches_what_takes_it(project):
    code = """
        @fixture
        def text():
            return open("../../" + "outside").read()

        @experiment
        def length(text):
            return len(text)
    """
    outside = project.folder / "outside"
    outside.write_text("abc")
    project.lesson("{{ length }}", code).build()
    outside.write_text("abcde")
    assert "outside changed" in project.build().out
    assert project.values() == {"length": "5"}


@pytest.mark.parametrize(
    "load",
    [
        "import importlib; tools = importlib.import_module('lib.tools')",
        "import sys; sys.path.append('../lib'); import tools",
        "from lib import tools",
    ],
)
def test_every_way_of_importing_is_followed(project, load):
    code = f"@experiment\ndef answer():\n    {load}\n    return tools.ANSWER\n"
    project.lesson("{{ answer }}", code).write({"lib/tools.py": "ANSWER = 1"}).build()
    project.write({"lib/tools.py": "ANSWER = 2"}).build()
    assert project.values() == {"answer": "2"}


def test_an_environment_variable_that_the_code_names_counts(project, monkeypatch):
    code = "import os\n@experiment\ndef size():\n    return int(os.environ.get('SIZE', 1))\n"
    project.lesson("{{ size }}", code).build()
    monkeypatch.setenv("SIZE", "7")
    assert "$SIZE changed" in project.build().out
    assert project.values() == {"size": "7"}


def test_a_new_library_version_reruns_what_loaded_it(built, monkeypatch):
    packages = built.folder / "site-packages"
    for name, code in [("tool", "import inner"), ("inner", "")]:
        (packages / f"{name}-1.0.dist-info").mkdir(parents=True)
        (packages / f"{name}.py").write_text(code)
    monkeypatch.syspath_prepend(packages)
    monkeypatch.setenv("PYTHONPATH", str(packages))
    built.lesson("{{ n }}", "import tool\n@experiment\ndef n():\n    return 1", name="02-two")
    built.build()
    for name in ("tool", "inner"):
        (packages / f"{name}-1.0.dist-info").rename(packages / f"{name}-1.1.dist-info")
        run = built.build()
        assert run.ran == ["n"]
        assert f"(library {name} changed)" in run.out


def test_an_experiment_that_writes_a_file_settles(project):
    code = "@experiment\ndef n():\n    open('out.csv', 'w').write('1')\n    return 1\n"
    project.lesson("{{ n }}", code).build()
    project.build()
    assert project.build().ran == []


def test_a_copied_course_keeps_its_cache_and_deleting_it_changes_nothing(built, tmp_path_factory):
    copy = Project(tmp_path_factory.mktemp("copy"))
    shutil.copytree(built.course, copy.course, dirs_exist_ok=True)
    assert copy.build().ran == []
    shutil.rmtree(copy.course / ".lessonproof")
    assert copy.build().ran == ["summary"]
    assert snapshot(copy.site) == snapshot(built.site)


def test_fresh_reruns_everything(built):
    assert built.build("--fresh").ran == ["summary"]


def test_results_not_in_use_are_pruned_to_the_stated_size(project):
    code = "@experiment\ndef big(n=0):\n    return str(n) * 400_000\n"
    project.lesson("Text.", code).write({"course.toml": "cache_limit_mb = 1"})
    for n in range(4):
        project.build("--set", f"n={n}")
    assert project.build("--set", "n=2").ran == []
    assert project.build("--set", "n=1").ran == ["big"]


def imported_by(process):
    _, report = process.communicate()
    assert process.returncode == 0, report
    return {line.split("|")[-1].strip().split(".")[0] for line in report.splitlines()}


def test_a_prose_edit_imports_no_science_and_an_unchanged_build_no_renderer(built):
    built.start().communicate()
    built.edit("01-one/lesson.md", "It is", "We find")
    edited = imported_by(built.start(python=["-X", "importtime"]))
    assert "jinja2" in edited
    assert not edited & {"numpy", "pandas", "matplotlib", "sklearn"}
    assert not imported_by(built.start(python=["-X", "importtime"])) & {"jinja2", "markdown"}


@pytest.mark.parametrize(
    "path", ['"../02-two/t.parquet"', 'Path("../02-two") / ("t." + "parquet")']
)
def test_a_table_in_another_lessons_folder_counts(project, path):
    imports = "from pathlib import Path\nimport pandas as pd\n"
    code = f"{imports}@experiment\ndef x():\n    return pd.read_parquet({path}).x.sum()"
    project.lesson("{{ x }}", code).lesson("Text.", name="02-two")
    for number in (1, 9):
        pd.DataFrame({"x": [number]}).to_parquet(project.course / "02-two" / "t.parquet")
        project.build()
        assert project.values() == {"x": str(number)}
    assert project.lesson("Other text.", name="02-two").build().ran == []


def test_a_file_that_an_experiment_writes_follows_its_settings(project):
    code = "@experiment\ndef n(seed=0):\n    open('n.svg', 'w').write(str(seed))\n    return seed"
    project.lesson("{{ n }} ![N](n.svg)", code)
    for seed in "1212":
        project.build("--set", f"seed={seed}", "--out", "site")
        assert (project.site / "one" / "n.svg").read_text() == seed


def test_the_builds_own_log_may_lie_in_the_course(built):
    with (built.course / "output.txt").open("w") as log:
        built.lesson("Text.", CODE + "\n    @experiment\n    def more(summary):\n        return 1")
        assert built.start(stdout=log).wait() == 0
