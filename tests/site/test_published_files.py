"""Students get the files, data sets and libraries behind what they are shown, and no others."""

import hashlib

import pytest

from tests.site.sample import unpacked

TEXT = "The size is {{ size }}.\n\n::: solution\nIt is {{ answer }}.\n:::"
SIZE = "@experiment\ndef size():\n    return len(open('open.txt').read())\n"
ANSWER = "@experiment\ndef answer():\n    return len({})\n"
FILES = {
    "01-one/open.txt": "four",
    "01-one/okapi.csv": "okapi bytes",
    "01-one/okapi.png": "okapi bytes",
    "01-one/keys/okapi.txt": "okapi bytes",
    "01-one/keys/open.txt": "okapi bytes",
}
CODE = {
    "a table": SIZE + ANSWER.format("open('okapi.csv').read()"),
    "a picture": SIZE + ANSWER.format("open('okapi.png').read()"),
    "a constant": "KEY = 'okapi.png'\n" + SIZE + ANSWER.format("open(KEY).read()"),
    "on loading": "KEY = open('okapi.csv').read()\n" + SIZE + ANSWER.format("KEY"),
    "on loading, by a pattern": "import glob\nKEY = [open(p).read() for p in glob.glob('keys/*')]\n"
    + SIZE
    + ANSWER.format("KEY"),
    "on loading, in a thread": "from concurrent.futures import ThreadPoolExecutor\n"
    "KEY = ThreadPoolExecutor().submit(open, 'okapi.csv').result().read()\n"
    + SIZE
    + ANSWER.format("KEY"),
    "on loading, by a call": "KEY = []\ndef load():\n    KEY.extend(open('okapi.csv'))\nload()\n"
    + SIZE
    + ANSWER.format("KEY"),
    "on loading, beside a public file": "with open('open.txt') as file:\n    TEXT = file.read()\n"
    "with open('okapi.csv') as file:\n    KEY = file.read()\n"
    "@experiment\ndef size():\n    return len(TEXT)\n" + ANSWER.format("KEY"),
    "a namesake in a folder": SIZE.replace("return", "kind = 'keys'\n    return")
    + ANSWER.format("open('keys/open.txt').read()"),
}


def traces(site):
    files = unpacked(site).items()
    return {name for name, content in files if b"okapi" in name.encode() + content}


@pytest.mark.parametrize("code", CODE.values(), ids=CODE)
def test_a_file_that_only_a_solution_opens_is_in_no_student_file(project, code):
    project.lesson(TEXT, code).write(FILES | {"course.toml": 'public = ["01-one"]'}).build()
    assert traces(project.site) == set()
    files = unpacked(project.site)
    assert files["one/lp-files/one.zip/course/01-one/open.txt"] == b"four"
    assert all(b"01-one/open.txt" in files[f"{page}/index.html"] for page in ("one", "checks"))
    project.build("--edition", "instructor")
    assert traces(project.folder / "site-instructor")


def test_a_moved_line_does_not_move_a_file_to_the_public_code(project):
    project.lesson(TEXT, CODE["on loading"]).write(FILES).build()
    project.edit("01-one/experiments.py", "KEY = ", "# One.\n\n\nKEY = ")
    assert project.build().ran == []
    assert traces(project.site) == set()


@pytest.mark.parametrize(
    "read", ["open(NAMES[str({!r})]).read()", "range(os.stat(NAMES[{!r}]).st_size)"]
)
def test_a_table_of_names_hands_out_only_the_file_that_was_read(project, read):
    code = "import os\nNAMES = {'a': 'open.txt', 'b': 'keys/okapi.txt'}\n"
    code += SIZE.replace("open('open.txt').read()", read.format("a"))
    code += ANSWER.format(read.format("b"))
    project.lesson(TEXT, code).write(FILES | {"course.toml": 'public = ["*.txt"]'}).build()
    assert traces(project.site) == {"one/lp-files/one.zip/course/01-one/experiments.py"}
    assert "one/lp-files/one.zip/course/01-one/open.txt" in unpacked(project.site)


def test_an_experiment_gets_the_files_of_both_its_readers(project):
    code = "import os\n" + SIZE.replace("return", "os.stat('more.txt')\n    return")
    files = {"01-one/more.txt": "more", "course.toml": 'public = ["*.txt"]'}
    project.lesson("{{ size }}", code).write(FILES | files).build()
    assert unpacked(project.site)["one/lp-files/one.zip/course/01-one/more.txt"] == b"more"


@pytest.mark.parametrize(
    "path",
    ["'raw/{}.db'", "str(RAW / '{}.db')", "os.path.join(FOLDER, '{}.db')", "in_raw('{}.db')"],
)
def test_a_reader_that_nothing_sees_gets_the_file_that_its_code_names(project, path):
    code = f"""
    import os
    from pathlib import Path

    FOLDER = "raw"
    RAW = Path(__file__).parent / FOLDER

    def in_raw(name):
        return RAW / name

    @experiment
    def size():
        return os.stat({path.format("open")}).st_size

    @experiment
    def answer():
        return os.stat({path.format("okapi")}).st_size
    """
    files = {"01-one/raw/open.db": "four", "01-one/raw/okapi.db": "okapi"}
    project.lesson(TEXT, code).write(files | {"course.toml": 'public = ["*.db"]'}).build()
    assert unpacked(project.site)["one/lp-files/one.zip/course/01-one/raw/open.db"] == b"four"
    assert traces(project.site) == set()


def test_what_a_draft_takes_from_the_shared_fixtures_stays_out(project):
    fixtures = """
    from engine import fixture

    EXAM = open("okapi.csv").read()

    @fixture
    def base():
        return 4

    @fixture
    def exam():
        return EXAM + open("okapi.png").read()
    """
    project.lesson("{{ size }}", "@experiment\ndef size(base):\n    return base")
    draft = "---\ndraft: true\n---\n{{ hard }}"
    project.lesson(draft, "@experiment\ndef hard(exam):\n    return exam", name="02-two")
    files = {"fixtures.py": fixtures, "okapi.csv": "a", "okapi.png": "b"}
    project.write(files | {"course.toml": 'public = ["*"]'}).build()
    assert traces(project.site) == set()


def test_what_runs_but_is_not_shown_is_not_told_of(project, monkeypatch):
    code = """
    import tomlkit

    @experiment
    def size():
        return 4

    @experiment
    def answer():
        return 5

    @experiment
    def spare(okapi_data, okapi_seed: int = 1):
        return len(tomlkit.dumps({}) + okapi_data.read_text() + open("okapi.csv").read())
    """
    sha256 = hashlib.sha256(b"12").hexdigest()
    config = f'[data.okapi_data]\nurl = "http://127.0.0.1:9/a.txt"\nsha256 = "{sha256}"'
    (project.folder / "a.txt").write_text("12")
    monkeypatch.setenv("LESSONPROOF_DATA", str(project.folder))
    project.lesson(TEXT, code).write(FILES | {"course.toml": config})
    assert "spare" in project.build("--set", "okapi_seed=2", "--out", "site").ran
    assert traces(project.site) == set()
    assert not any(b"tomlkit" in content for content in unpacked(project.site).values())
    project.build("--set", "okapi_seed=2", "--edition", "instructor", "--out", "key")
    told = project.page("checks", "key").text
    assert all(word in told for word in ("tomlkit", "okapi_data", "okapi.csv", "okapi_seed=2"))


@pytest.mark.parametrize("edition", ["student", "self-study"])
def test_each_zip_has_the_libraries_and_engine_modules_of_its_own_lesson(project, edition):
    code = "@experiment\ndef {0}():\n    import {1}\n    return 1"
    project.lesson("{{ a }}", code.format("a", "tomlkit"))
    project.lesson("{{ b }}", code.format("b", "fasteners, engine.ml.gini"), name="02-two")
    project.build("--edition", edition, "--out", "site")
    files = unpacked(project.site)
    one, two = (files[f"{n}/lp-files/{n}.zip/requirements.txt"] for n in ("one", "two"))
    assert (b"tomlkit==" in one, b"fasteners==" in one) == (True, False)
    assert (b"tomlkit==" in two, b"fasteners==" in two) == (False, True)
    assert "two/lp-files/two.zip/engine/ml/gini.py" in files
