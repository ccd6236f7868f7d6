"""Where rerunning little meets never being stale."""

import sys
import zipfile

import pandas as pd
import pytest

ONE = "@experiment\ndef n():\n    return 1\n"


@pytest.mark.parametrize(
    ("added", "said"),
    [
        ("LIMIT = MISSPELT", "NameError"),
        ("import math\ndef unused(x=math.misspelt): ...", "AttributeError"),
        ("from math import misspelt", "ImportError"),
        ("def unused():\n    break", "'break' outside loop"),
        ("from helpers import gone", "ImportError"),
    ],
)
def test_code_that_no_node_reaches_still_fails_as_from_nothing(project, added, said):
    code = f"import helpers\n{ONE}"
    project.lesson("{{ n }}", code).write({"helpers.py": ""}).build()
    assert said in project.lesson("{{ n }}", code + added).fail()
    assert project.lesson("{{ n }}", code).build().ran == []


@pytest.mark.parametrize(
    "added",
    [
        "import math\ndef unused(x: math.inf) -> list[int]: ...",
        "from dataclasses import dataclass\n@dataclass\nclass Unused:\n    n: int = 1",
        "from pathlib import Path\nHERE = Path(__file__).resolve().parent",
        "if __name__ == '__main__':\n    print(n())",
    ],
)
def test_code_that_no_node_reaches_reruns_nothing(project, added):
    project.lesson("{{ n }}", ONE).build()
    assert project.lesson("{{ n }}", ONE + added).build().ran == []


def test_an_array_that_several_values_hold_is_kept_once(project):
    code = """
        import numpy as np

        @fixture
        def big():
            return np.random.default_rng(0).random(1_000_000)

        @fixture
        def labelled(big, label=0):
            return {"label": label, "rows": big}

        @experiment
        def n(labelled):
            labelled["rows"][0] = 5  # A loaded array can be changed.
            return len(labelled["rows"])
    """
    project.lesson("{{ n }}", code)
    for label in range(3):
        project.build("--set", f"label={label}")
    files = (project.course / ".lessonproof").rglob("*")
    assert 8e6 < sum(path.stat().st_size for path in files) < 10e6


@pytest.mark.parametrize(
    ("file", "path"),
    [
        ("01-one/t.xlsx", "'t.' + 'xlsx'"),
        ("../far/t.xlsx", "Path(__file__).parents[2] / 'far' / ('t.' + 'xlsx')"),
        ("../far/t1.xlsx", "f'../../far/t{1}' + '.xlsx'"),
    ],
)
def test_a_native_reader_that_no_hook_knows_stays_current(project, file, path):
    pytest.importorskip("python_calamine", reason="needs the ml extra")
    code = f"""
        from pathlib import Path
        from python_calamine import CalamineWorkbook

        @experiment
        def n():
            return int(CalamineWorkbook.from_path({path}).get_sheet_by_index(0).to_python()[1][0])
    """
    project.lesson("{{ n }}", code).write({file: b""})
    for number in (2, 7):
        pd.DataFrame({"n": [number]}).to_excel(project.course / file, index=False)
        project.build()
        assert project.values() == {"n": str(number)}
    project.build()
    assert project.lesson("Now {{ n }}").build().ran == []


def test_lessons_with_the_same_code_keep_their_own_results(project):
    digits = "open('../01-one/n.txt').read() + open('n.txt').read()"
    code = f"@experiment\ndef n():\n    return int({digits})"
    for name in ("01-one", "02-two"):
        project.lesson("{{ n }}", code, name=name).write({f"{name}/n.txt": "1"})
    project.build()
    project.write({"01-one/n.txt": "2"}).build()
    assert (project.values("one"), project.values("two")) == ({"n": "22"}, {"n": "21"})


def test_a_number_taken_from_the_folders_name_follows_it(project):
    code = "from pathlib import Path\n@experiment\ndef n():\n    return int(Path.cwd().name[:2])"
    project.lesson("{{ n }}", code).build()
    (project.course / "01-one").rename(project.course / "07-one")
    project.build()
    assert project.values() == {"n": "7"}


def test_undoing_an_edit_to_the_data_reruns_nothing(project):
    project.lesson("{{ n }}", "@experiment\ndef n():\n    return int(open('n.txt').read())")
    ran = [project.write({"01-one/n.txt": text}).build().ran for text in "121"]
    assert (ran, project.values()) == ([["n"], ["n"], []], {"n": "1"})


SCRATCH = """
    import time
    from pathlib import Path

    @experiment
    def n():
        Path("../scratch.txt").write_text("NUMBER")
        time.sleep(0.3)
        return int(Path("../scratch.txt").read_text())
"""


def test_nodes_that_use_one_scratch_file_at_once_get_their_own_numbers(project):
    for name, number in [("one", "1"), ("two", "2")]:
        project.lesson("{{ n }}", SCRATCH.replace("NUMBER", number), name=name)
    project.build("--jobs", "2")
    assert (project.values("one"), project.values("two")) == ({"n": "1"}, {"n": "2"})
    assert project.lesson("Text. {{ n }}", name="two").build().ran == []
    reader = "@experiment\ndef n():\n    return open('../scratch.txt').read()"
    said = project.lesson("{{ n }}", reader, name="three").fail()
    assert "n reads scratch.txt, to which one.n and two.n write different things" in said


def test_a_misspelt_declared_input_is_a_fault(project):
    code = "@experiment(inputs=['sim.pie'])\ndef n():\n    return 1"
    assert 'inputs names "sim.pie"' in project.lesson("{{ n }}", code).fail()


def test_front_matter_declares_the_inputs_of_fences(project):
    fence = (
        f'```python run\nlines = !"{sys.executable}" sim.py\nn = int(lines[0])\n```\n\n{{{{ n }}}}'
    )
    project.lesson(fence).write({"01-one/sim.py": "print(2)"})
    assert "starts a program; name what that reads in the front matter" in project.build().out
    project.lesson(f"---\ninputs: [sim.py]\n---\n{fence}").build()
    assert project.lesson(f"---\ninputs: [sim.py]\n---\nText.\n\n{fence}").build().ran == []
    project.write({"01-one/sim.py": "print(7)"}).build()
    assert project.values() == {"n": "7"}
    assert "inputs is no list" in project.lesson(f"---\ninputs: {{a: b}}\n---\n{fence}").fail()


@pytest.mark.parametrize(
    "text",
    [
        "```python run\nfrom helpers import other\n%run script.py\n```\n\n{{ n }}",
        "```python run\nfrom helpers import other\n%run script.ipy\n```\n\n{{ n }}",
        "```python run\nfrom helpers import *\n```\n\n{{ n }}",
    ],
)
def test_a_name_that_only_a_script_or_the_prose_takes_from_a_module_counts(project, text):
    scripts = dict.fromkeys(["01-one/script.py", "01-one/script.ipy"], "from helpers import n\n")
    project.lesson(text).write(scripts)
    for number in "27":
        project.write({"helpers.py": f"n = {number}\nother = 0"}).build()
        assert project.values() == {"n": number}


def test_a_module_that_appears_in_a_folder_added_to_the_path_counts(project):
    code = """
        import importlib.util, sys
        sys.path.append("../../lib")

        @experiment
        def n():
            return int(bool(importlib.util.find_spec("extras")))
    """
    project.lesson("{{ n }}", code).build()
    project.write({"../lib/extras.py": ""}).build()
    assert project.values() == {"n": "1"}


@pytest.mark.parametrize(
    "body",
    [
        "pd.DataFrame({'g': [1], 'n': [2]}).to_parquet('out', partition_cols=['g']); "
        "n = int(pd.read_parquet('out').n[0]); shutil.rmtree('out')",
        "os.system('echo 2 > o.txt'); n = int(open('o.txt').read()); os.system('echo 3 > o.txt')",
    ],
)
def test_a_node_may_change_what_native_code_or_a_program_wrote_for_it(project, body):
    code = f"import os, shutil\nimport pandas as pd\n@experiment\ndef n():\n    {body}; return n"
    project.lesson("{{ n }}", code).build()
    assert project.values() == {"n": "2"}


def test_a_value_in_a_query_is_neither_a_connection_nor_a_file_to_publish(project):
    code = """
        import duckdb

        ROWS, KEY = open("data/rows.csv").read(), open("data/key.csv").read()

        @experiment
        def n():
            query = "from 'data/rows.csv' where a not in ('data/', '%s', 'https://a.b/')"
            return len(duckdb.sql(query % "DATA/KEY.CSV".lower()).fetchall()) + len(ROWS)

        @experiment
        def answer():
            return KEY
    """
    text = "{{ n }}\n\n::: solution\n{{ answer }}\n:::"
    project.lesson(text, code).write({"01-one/data/rows.csv": "a\nx\n", "01-one/data/key.csv": "k"})
    project.write({"course.toml": 'edition = "student"\npublic = ["01-one/data"]'}).build()
    (download,) = project.site.glob("one/**/*.zip")
    names = [name.rpartition("/")[2] for name in zipfile.ZipFile(download).namelist()]
    assert [name for name in names if name.endswith(".csv")] == ["rows.csv"]
    assert project.lesson(f"More.\n\n{text}").build().ran == []


def test_a_warning_from_an_import_names_the_fence(project):
    warns = "import warnings\nwarnings.warn('old', FutureWarning, stacklevel=2)"
    project.lesson("```python run\nimport old\n```").write({"old.py": warns}).build()
    assert "<fence 1>:1: FutureWarning: old" in project.page().text
