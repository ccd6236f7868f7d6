"""After any edits, an incremental build equals one from nothing, byte for byte."""

import contextlib
import multiprocessing
import shutil
import sqlite3
from typing import NamedTuple

import h5py
import pandas as pd
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from tests.support import Project, snapshot


class Construct(NamedTuple):
    """A lesson whose experiment returns NUMBER. An edit changes only the text that says so."""

    returns: str
    module: str = ""
    """What stands above the experiment."""
    tools: str = ""
    """A module beside it."""
    takes: str = ""
    data: str = ""
    """A file outside the course that holds the number. Its path is FILE."""


NUMBERS = range(1, 5)
GIVERS = "".join(f"def give_{n}():\n    return {n}\n" for n in NUMBERS)
ADDING = "def plus(n):\n    return lambda function: lambda: function() + n\n"
CONSTRUCTS = {
    # Constants
    "constant": Construct("SIZE", "SIZE = NUMBER"),
    "derived_constant": Construct("B", "A: int = NUMBER\nB, C = A * 1, 0"),
    "rebound_constant": Construct("SIZE", "SIZE = 0\nif True:\n    SIZE += NUMBER"),
    "imported_constant": Construct("tools.SIZE", "import tools", "SIZE = NUMBER"),
    # Decorators
    "decorator_argument": Construct("f()", f"{ADDING}@plus(NUMBER)\ndef f():\n    return 0"),
    "decorator_body": Construct(
        "f()",
        "from tools import fixed\n@fixed\ndef f():\n    return 0",
        "def fixed(function):\n    return lambda: NUMBER",
    ),
    "registering_decorator": Construct(
        "STEPS[0]()",
        "STEPS = []\ndef step(f):\n    STEPS.append(f)\n@step\ndef unnamed():\n    return NUMBER",
    ),
    # Default arguments
    "default": Construct("f()", "def f(n=NUMBER):\n    return n"),
    "named_default": Construct("f()", "SIZE = NUMBER\ndef f(*, n=SIZE):\n    return n"),
    # Classes
    "base_class": Construct(
        "len(Child())",
        "class Base:\n    def __len__(self):\n        return NUMBER\nclass Child(Base): ...",
    ),
    "class_field": Construct(
        "Box().n",
        "from dataclasses import dataclass\nN = NUMBER\n@dataclass\nclass Box:\n    n: int = N",
    ),
    "subclass_hook": Construct(
        "Base.last.n",
        "class Base:\n    def __init_subclass__(cls):\n        Base.last = cls\n"
        "class Unnamed(Base):\n    n = NUMBER",
    ),
    "method_handed_on": Construct(
        "thing.get()",
        "import tools\n@fixture\ndef thing():\n    return tools.Box()",
        "def size():\n    return NUMBER\nclass Box:\n    def get(self):\n        return size()",
        takes="thing",
    ),
    "function_handed_on": Construct(
        "thing['f']()",
        "def f():\n    return NUMBER\n@fixture\ndef thing():\n    return {'f': f}",
        takes="thing",
    ),
    # Aliases
    "alias": Construct("f()", f"{GIVERS}f = give_NUMBER"),
    "import_alias": Construct("f()", "from tools import give_NUMBER as f", GIVERS),
    "module_alias": Construct(
        "kit.f()", "import tools as t\nkit = t", "def f():\n    return NUMBER"
    ),
    "import_in_function": Construct(
        "f()", "def f():\n    from tools import SIZE as n\n    return n", "SIZE = NUMBER"
    ),
    # Star imports
    "star": Construct("f()", "from tools import *", "def f():\n    return NUMBER"),
    "star_list": Construct(
        "a + b + c + d",
        "a = b = c = d = 0\nfrom tools import *",
        "a, b, c, d = 1, 2, 3, 4\n__all__ = ['-abcd'[NUMBER]]",
    ),
    # Top-level effects
    "item_set": Construct("SIZES['n']", "SIZES = {}\nsame = SIZES\nsame['n'] = NUMBER"),
    "assigned_call": Construct(
        "SIZE", "def configure():\n    global SIZE\n    SIZE = NUMBER\nunused = configure()"
    ),
    "library_setting": Construct(
        "sys.getrecursionlimit() - 2000",
        "import sys\nimport tools",
        "import sys\nsys.setrecursionlimit(2000 + NUMBER)",
    ),
    "patched_module": Construct(
        "tools.f()", "import tools\ntools.SIZE = NUMBER", "SIZE = 0\ndef f():\n    return SIZE"
    ),
    # Names that are computed
    "by_getattr": Construct(
        "getattr(tools, 'FIT'.lower())()", "import tools", "def fit():\n    return NUMBER"
    ),
    "by_globals": Construct("globals()['FIT'.lower()]()", "def fit():\n    return NUMBER"),
    "by_eval": Construct("eval('FIT()'.lower())", "def fit():\n    return NUMBER"),
    "named_in_text": Construct(
        "len(pandas.DataFrame({'n': range(9)}).query(QUERY))",
        "import pandas\nLIMIT = NUMBER\nQUERY = 'n < @LIMIT'",
    ),
    # Native readers
    "native_sqlite": Construct(
        "sqlite3.connect(f'{FILE.as_uri()}?mode=ro', uri=True).execute('select n from t')"
        ".fetchone()[0]",
        "import sqlite3",
        data="x.db",
    ),
    "native_arrow": Construct(
        "ParquetFile(FILE).read()['n'][0].as_py()",
        "from pyarrow.parquet import ParquetFile",
        data="x.parquet",
    ),
    "native_polars": Construct(
        "polars.scan_parquet(FILE).collect().item()", "import polars", data="x.parquet"
    ),
    "native_duckdb": Construct(
        "duckdb.sql(f\"from '{FILE}'\").fetchall()[0][0]", "import duckdb", data="x.parquet"
    ),
    "native_h5py": Construct("int(h5py.File(FILE)['n'][()])", "import h5py", data="x.h5"),
    # Child processes
    "child_reads": Construct(
        "int(ProcessPoolExecutor(1).submit(FILE.read_text).result())",
        "from concurrent.futures import ProcessPoolExecutor",
        data="x.txt",
    ),
    "child_program": Construct(
        "int(subprocess.check_output([sys.executable, 'tools.py']))",
        "import subprocess, sys",
        "print(NUMBER)",
    ),
}


def write_construct(project, name, number):
    construct = CONSTRUCTS[name]
    code = (
        f"{construct.module}\n"
        f"@experiment\ndef {name}({construct.takes}):\n    return {construct.returns}\n"
    )
    if construct.data:
        write_data(project.folder / "data" / name / construct.data, number)
        path = f"Path(__file__).parents[2] / 'data' / {name!r} / {construct.data!r}"
        code = f"from pathlib import Path\nFILE = {path}\n{code}"
    project.lesson(f"{{{{ {name} }}}}", code.replace("NUMBER", str(number)), name=name)
    if construct.tools:
        project.write({f"{name}/tools.py": construct.tools.replace("NUMBER", str(number))})


def write_data(path, number):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame = pd.DataFrame({"n": [number]})
    match path.suffix:
        case ".parquet":
            frame.to_parquet(path)
        case ".db":
            with contextlib.closing(sqlite3.connect(path)) as database:
                frame.to_sql("t", database, if_exists="replace")
        case ".h5":
            with h5py.File(path, "w") as file:
                file["n"] = number
        case ".txt":
            path.write_text(str(number))


LESSON = """
    # Lesson {name}

    The total is {{{{ total.sum }}}} from {{{{ total.files }}}} files, and the base {{{{ base }}}}.

    {{% claim total.sum > 20 %}}It is large.{{% else %}}It is small.{{% endclaim %}}

    {{{{ listing("total") }}}}
"""
EXPERIMENTS = """
    from pathlib import Path

    import helpers
    from engine import experiment

    @experiment
    def total(numbers, weight: int = 1):
        own = [int(path.read_text()) for path in sorted(Path().glob("*.csv"))]
        return {"sum": helpers.combine(numbers + own) * weight + 0, "files": len(own)}
"""
FIXTURES = """
    from engine import experiment, fixture

    @fixture
    def numbers(count: int = 2):
        return [int(open("shared.txt").read())] * count

    @experiment
    def base(numbers):
        return sum(numbers)
"""


class Author:
    def __init__(self, project):
        self.project = project
        self.arguments = []
        project.write({"fixtures.py": FIXTURES, "shared.txt": "3"})
        self.helper(None, 0)
        self.add(None, 0)
        self.add(None, 1)

    def folders(self):
        return sorted(path.parent for path in self.project.course.glob("[0-9]*/lesson.md"))

    def prose(self, folder, n):
        with (folder / "lesson.md").open("a") as file:
            file.write(f"\n## Heading {n}\n\nA sentence.\n")

    def code(self, folder, n):
        (folder / "experiments.py").unlink()
        self.project.write({f"{folder.name}/experiments.py": EXPERIMENTS.replace("+ 0", f"+ {n}")})

    def comment(self, folder, n):
        self.project.edit(f"{folder.name}/experiments.py", "    return", f"    # {n}\n    return")

    def helper(self, _, n):
        self.project.write({"helpers.py": f"def combine(xs):\n    return sum(xs) + {n}\n"})

    def shadow_helper(self, folder, n):
        if (folder / "helpers.py").exists():
            (folder / "helpers.py").unlink()
        else:
            (folder / "helpers.py").write_text(f"def combine(xs):\n    return max(xs) * {n}\n")

    def data(self, folder, n):
        (folder / f"data{n % 2}.csv").write_text(str(n))

    def shared_data(self, _, n):
        self.project.write({"shared.txt": str(n)})

    def delete_data(self, folder, n):
        (folder / f"data{n % 2}.csv").unlink(missing_ok=True)

    def setting(self, _, n):
        self.arguments = ["--set", f"{'weight' if n % 2 else 'count'}={n}"] if n else []

    def title(self, _, n):
        self.project.write({"course.toml": f'title = "Course {n}"'})

    def pin(self, folder, n):
        (folder / "expected.toml").write_text(f'"total.files" = {{ value = 0, within = {n + 2} }}')

    def rename(self, folder, n):
        if not list(self.project.course.glob(f"*-moved{n}")):
            folder.rename(folder.with_name(f"{n}-moved{n}"))

    def add(self, _, n):
        files = {"lesson.md": LESSON.format(name=n), "experiments.py": EXPERIMENTS}
        self.project.write({f"{n}-lesson{n}/{name}": text for name, text in files.items()})

    def delete(self, folder, _):
        if len(self.folders()) > 1:
            shutil.rmtree(folder)


KINDS = [name for name in vars(Author) if not name.startswith("_") and name != "folders"]
EDITS = st.tuples(st.sampled_from(KINDS), st.integers(0, 3), st.integers(0, 9))
CONSTRUCT_EDITS = st.tuples(st.sampled_from(list(CONSTRUCTS)), st.just(0), st.sampled_from(NUMBERS))


@pytest.fixture(scope="module", params=["fork", "spawn"])
def start_method(request):
    if request.param not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system can't {request.param}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LESSONPROOF_START_METHOD", request.param)
        yield request.param


def assert_equals_a_fresh_build(project, folder, *arguments):
    no_output = shutil.ignore_patterns(".lessonproof", "site")
    shutil.copytree(project.folder, folder, ignore=no_output, dirs_exist_ok=True)
    fresh = Project(folder)
    fresh.build("--out", "site", *arguments)
    assert snapshot(project.site) == snapshot(fresh.site)


@pytest.fixture(scope="module")
def every_construct(start_method, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("constructs"))
    for name in CONSTRUCTS:
        write_construct(project, name, 1)
    project.build()
    return project


@pytest.mark.parametrize("name", CONSTRUCTS)
def test_an_edit_to_each_construct_moves_its_number(every_construct, name):
    project = every_construct
    assert project.values(name) == {name: "1"}
    write_construct(project, name, 3)
    ran = project.build().ran
    assert project.values(name) == {name: "3"}
    # So no other construct is right merely because it always reruns. A program has to.
    assert set(ran) <= {name, CONSTRUCTS[name].takes, "child_program"}


def test_all_those_edits_leave_the_site_of_a_fresh_build(every_construct, tmp_path):
    assert_equals_a_fresh_build(every_construct, tmp_path)


def nothing(*_, **__):
    return ()


USED_CODE = "engine.run.used_code._CautiousReach"
BREAKAGES = {
    "item_set": ("engine.run.effects.Effects.found_in", nothing),
    "registering_decorator": ("engine.run.effects.Effects._decorates", nothing),
    "subclass_hook": ("engine.run.effects.Effects._may_register", nothing),
    "assigned_call": ("engine.run.effects.Effects._acts", nothing),
    "constant": ("engine.run.name_index.NameIndex.makers", nothing),
    "by_getattr": (f"{USED_CODE}._use_as_a_value", nothing),
    "by_globals": ("engine.run.reach._BY_NAME", ()),
    "named_in_text": (f"{USED_CODE}._follow_unspelled", nothing),
    "method_handed_on": ("engine.run.recording._code_used", lambda *_: ([], [])),
    "native_polars": ("engine.run.recording._path_reads", nothing),
    "child_reads": ("engine.run.recording._path_reads", nothing),
}


@pytest.mark.parametrize("name", BREAKAGES)
def test_the_comparison_fails_when_the_analysis_is_broken(project, monkeypatch, name):
    monkeypatch.setattr(*BREAKAGES[name])
    write_construct(project, name, 1)
    project.build()
    write_construct(project, name, 3)
    project.build()
    assert project.values(name) == {name: "1"}
    with pytest.raises(AssertionError):
        assert_equals_a_fresh_build(project, project.folder.with_name(f"fresh-{name}"))


# Shrinking would take minutes of builds, and the lists are short already.
@settings(max_examples=3, phases=[Phase.explicit, Phase.generate])
@given(st.lists(EDITS | CONSTRUCT_EDITS, min_size=4, max_size=6))
@example([(kind, 0, 5) for kind in KINDS])
def test_each_incremental_build_equals_a_fresh_one(start_method, tmp_path_factory, edits):
    project = Project(tmp_path_factory.mktemp("edited"))
    author = Author(project)
    for name in CONSTRUCTS.keys() & {kind for kind, _, _ in edits}:
        write_construct(project, name, 2)
    project.build()
    for kind, choice, number in edits:
        if kind in CONSTRUCTS:
            write_construct(project, kind, number)
        else:
            folders = author.folders()
            getattr(author, kind)(folders[choice % len(folders)], number)
        project.build("--out", "site", *author.arguments)
        fresh = tmp_path_factory.mktemp("fresh")
        assert_equals_a_fresh_build(project, fresh, "--jobs", "1", *author.arguments)
