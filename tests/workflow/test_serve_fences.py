"""The live shell: an edited fence shows at once, and a clean run has the last word."""

import sys

import psutil
import pytest

from engine.workflow.shells import MOST_SHELLS
from tests.browser import browser, tab  # noqa: F401
from tests.support import snapshot
from tests.workflow.previews import each_start_method, eventually, gate, serving  # noqa: F401

LESSON = "01-one/lesson.md"
ONE = ["one/index.html"]


def fences(*codes):
    return "".join(f"```python run\n{code}\n```\n\n" for code in codes)


@pytest.mark.usefixtures("each_start_method")
def test_an_edit_shows_at_once_and_a_clean_run_replaces_it(project, gate):  # noqa: F811
    text = fences(f"{gate.code}seen = []", "seen.append(1)\nn = 10 + len(seen)")
    project.lesson(f"{text}First: {{{{ n }}}}.")
    with serving(project) as preview:
        gate.shut()
        project.edit(LESSON, "10 +", "20 +")
        assert preview.shows("/one/", "First: 22.")
        preview.comes_to(lambda s: s["provisional"] == ONE and s["running"] == ["one.fences"])
        assert eventually(lambda: gate.starts == 2)

        project.edit(LESSON, "First", "{{ Second")
        preview.comes_to(lambda status: status["faults"])
        project.edit(LESSON, "{{ Second", "Second")
        assert preview.shows("/one/", "Second: 22.")
        gate.open()
        assert preview.shows("/one/", "Second: 21.")
        preview.settled()
        assert gate.starts == 2
        assert (project.build().ran, project.values()["n"]) == ([], "21")

        gate.shut()  # The clean run's shell is now the live one.
        project.edit(LESSON, "20 +", "30 +")
        assert preview.shows("/one/", "Second: 32.")
        project.edit(LESSON, "30 +", "40 +")
        assert preview.shows("/one/", "Second: 43.")
    gate.open()
    assert (project.build().ran, project.values()["n"]) == (["fences"], "41")


def test_numbers_and_chance_start_again_from_the_edited_fence(project, gate):  # noqa: F811
    first = f"{gate.code}import random, numpy as np\nn = 1\nnp.random.default_rng()"
    luck = "luck = random.random() + np.random.rand() + np.random.default_rng().random()"
    text = fences(first, f"n += 1\n{luck}\nm = 5", "n *= 10\nlater = 1")
    project.lesson(text + "{{ n }} and {{ m }} and {{ luck }}.")
    with serving(project) as preview:
        expected = preview.text("/one/").replace("m = 5", "m = 6").replace("and 5", "and 6")
        gate.shut()
        project.edit(LESSON, "m = 5", "m = 6")
        assert preview.shows("/one/", expected)
        project.edit(LESSON, "m = 6", "m = later")
        preview.comes_to(lambda status: "NameError" in str(status["faults"]))


def test_a_shell_is_warmed_for_the_open_lesson(project, gate):  # noqa: F811
    project.lesson(fences(gate.code, "print('a' * 3)")).build()
    with serving(project) as preview:
        assert gate.starts == 1
        gate.shut()
        preview.get("/one/")
        assert eventually(lambda: gate.starts == 2)
        project.edit(LESSON, "'a'", "'b'")
        preview.comes_to(lambda status: status["running"])
        gate.open()
        assert preview.shows("/one/", "bbb")
        preview.settled()
        assert gate.starts == 3  # The warming went on, and the third is the clean run.


def test_a_fault_of_the_live_shell_is_provisional(project, gate):  # noqa: F811
    project.lesson(fences(f"{gate.code}items = [1]", "print('a' * 3, items.pop())"))
    with serving(project) as preview:
        gate.shut()
        project.edit(LESSON, "```python run\nimport", "Above.\n\n```python run\nimport")
        project.edit(LESSON, "'a'", "'b'")
        preview.comes_to(lambda s: s["faults_provisional"] and "md:12: " in str(s["faults"]))
        gate.open()
        assert preview.shows("/one/", "bbb 1")
        preview.comes_to(lambda status: not status["faults"])

        project.edit(LESSON, "items.pop()", "1 / 0")
        preview.comes_to(lambda s: "ZeroDiv" in str(s["faults"]) and not s["faults_provisional"])


@pytest.mark.parametrize(
    ("endless", "keeps_the_shell"),
    [
        ("while True: pass", True),
        ("time.sleep(1000)", True),
        ("while True:\n    try: time.sleep(9)\n    except BaseException: pass", False),
    ],
)
def test_mending_an_endless_fence(project, gate, endless, keeps_the_shell):  # noqa: F811
    project.lesson(fences(gate.code, "print('a' * 3)"))
    with serving(project) as preview:
        if keeps_the_shell:
            gate.shut()
        project.edit(LESSON, "print('a' * 3)", endless)
        preview.comes_to(lambda status: status["running"])
        project.edit(LESSON, endless, "print('b' * 3)")
        assert preview.shows("/one/", "bbb")


def test_a_shell_is_not_reused_once_what_it_takes_has_changed(project, gate):  # noqa: F811
    code = "@fixture\ndef size():\n    return 1"
    text = fences(f"{gate.code}import words\nw = words.WORD * size", "print(w, 'a' * 3)")
    project.lesson(text, code).write({"01-one/words.py": "WORD = 'x'"})
    with serving(project) as preview:
        for name, old, new, shown in (
            ("01-one/experiments.py", "return 1", "return 2", "xx aaa"),
            ("01-one/words.py", "'x'", "'y'", "yy aaa"),
        ):
            gate.shut()
            starts = gate.starts
            project.edit(name, old, new)
            assert eventually(lambda starts=starts: gate.starts > starts)
            assert not preview.status()["provisional"]
            gate.open()
            assert preview.shows("/one/", shown)


def test_data_saved_during_a_clean_run_is_not_cached_as_read(project, gate):  # noqa: F811
    text = fences(f"word = open('word.txt').read()\n{gate.code}", "print(word * 2)")
    project.lesson(text).write({"01-one/word.txt": "old"})
    with serving(project) as preview:
        gate.shut()
        project.edit(LESSON, "* 2", "* 3")
        assert eventually(lambda: gate.starts == 2)
        project.write({"01-one/word.txt": "new"})
        gate.open()
        assert preview.shows("/one/", "newnewnew")
        preview.settled()
    assert project.build().ran == []
    assert "newnewnew" in project.page().main.text


def test_an_edited_solution_shows_at_once_and_never_reaches_the_page(project, gate):  # noqa: F811
    solution = "::: solution\n" + fences("n = n + 100", "print('answer', n)") + ":::\n\n"
    project.lesson(fences(f"{gate.code}n = 1\nm = 5") + solution + fences("print('page', n)"))
    with serving(project, "--edition", "instructor") as preview:
        gate.shut()
        project.edit(LESSON, "'answer', n", "'answer', n + m")
        assert preview.shows("/one/", "answer 106")
        project.edit(LESSON, "'page', n", "'page', -n")
        assert preview.shows("/one/", "page -1")
        gate.open()
        preview.settled()
        assert "answer 106" in preview.text("/one/")
    assert project.build("--edition", "instructor").ran == []


def test_fences_that_start_a_program_are_confirmed_once(project, gate):  # noqa: F811
    program = f"import subprocess\nsubprocess.run([{sys.executable!r}, '-V'])"
    solution = "::: solution\n" + fences("print('answer')") + ":::\n\n"
    project.lesson(fences(gate.code + program) + solution + fences("print('a' * 3)"))
    with serving(project) as preview:
        project.edit(LESSON, "'a' *", "'b' *")
        assert preview.shows("/one/", "bbb")
        assert eventually(lambda: preview.is_quiet(gate))
        assert not (preview.status()["provisional"])
        assert not (preview.status()["faults"])


def test_the_mark_in_a_browser(project, gate, tab):  # noqa: F811
    project.lesson(fences(gate.code, "print('a' * 3)")).lesson("Other.", name="02-two")
    with serving(project) as preview:
        tab.goto(preview.address + "one/")
        gate.shut()
        project.edit(LESSON, "'a'", "'b'")
        tab.wait_for_selector("main >> text=bbb")
        tab.wait_for_selector("#lessonproof-status >> text=Provisional")
        tab.goto(preview.address + "two/")
        assert "Provisional" not in tab.wait_for_selector("#lessonproof-status").inner_text()
        tab.goto(preview.address + "one/")
        tab.wait_for_selector("#lessonproof-status >> text=Provisional")
        gate.open()
        tab.wait_for_selector("#lessonproof-status", state="detached")


def test_shells_are_few_and_none_outlives_the_preview(project):
    names = [f"lesson{'s' * number}" for number in range(MOST_SHELLS + 2)]
    for name in names:
        project.lesson(fences("print('a' * 3)"), name=name)
    with serving(project) as preview:
        for name in names:
            project.edit(f"{name}/lesson.md", "'a'", "'b'")
            assert preview.shows(f"/{name}/", "bbb")
        preview.settled()
        server = psutil.Process(preview.process.pid)
        shells = [child for child in server.children() if "worker.live" in str(child.cmdline())]
        assert len(shells) <= MOST_SHELLS
        project.edit(f"{names[-1]}/lesson.md", "print('b' * 3)", "sum(range(10**15))")
        preview.comes_to(lambda status: status["running"])
        started = server.children(recursive=True)

    def is_running(process):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    assert started
    assert eventually(lambda: not any(map(is_running, started)))


def test_what_a_preview_caches_is_what_a_fresh_build_gives(project):
    start = "import matplotlib.pyplot as plt, numpy as np, pandas as pd, warnings"
    table = "table = pd.DataFrame({'x': np.random.default_rng().random(5)})\ntable"
    last = "warnings.warn('careful')\ntable.x.plot(title='Before')\nprint(np.random.rand())"
    project.lesson(fences(start, table, last))
    with serving(project) as preview:
        project.edit(LESSON, "'Before'", "'Aft' + 'erwards'")
        assert preview.shows("/one/", "Afterwards")
        preview.settled()
    assert project.build().ran == []
    cached = snapshot(project.site)
    assert project.build("--fresh").ran == ["fences"]
    assert snapshot(project.site) == cached


GROWING = ("xs = [1]", "xs.append(2); print('got', xs)")


def test_a_slow_solution_does_not_hold_back_the_pages_clean_run(project, gate):  # noqa: F811
    project.lesson(f"{fences(*GROWING)}::: solution\n{fences(gate.code + 'xs')}:::")
    with serving(project) as preview:
        gate.shut()
        project.edit(LESSON, "append(2)", "append(3)")
        assert preview.shows("/one/", "got [1, 3]")
        preview.comes_to(lambda status: not status["provisional"])
        gate.open()
        preview.settled()


def test_a_shell_that_locks_a_database_is_not_kept(project):
    opens = "import duckdb\ncon = duckdb.connect('t.duckdb')"
    project.lesson(fences(opens, "print('got', con.sql('select 1 + 1').fetchall())"))
    with serving(project) as preview:
        project.edit(LESSON, "1 + 1", "1 + 2")
        assert preview.shows("/one/", "got [(3,)]")
        preview.settled()
        assert not preview.status()["faults"]
        project.build("--fresh")


def test_code_that_only_the_live_shell_keeps_from_ending_gets_a_clean_run(project):
    loop = "while len(xs) != 5: xs.append(1); time.sleep(0.01)\nprint('got', len(xs))"
    project.lesson(fences("import time\nxs = []", loop))
    with serving(project) as preview:
        project.edit(LESSON, "!= 5", "!= 3")
        assert preview.shows("/one/", "got 3")


def test_a_file_that_a_provisional_run_made_does_not_reach_the_clean_one(project):
    saves = "if not Path('saved').exists(): Path('saved').write_text(str(xs))\n"
    project.lesson("From\n\n" + fences("from pathlib import Path", *GROWING))
    with serving(project) as preview:
        project.edit(
            LESSON, " print('got', xs)", f"\n{saves}print('got', Path('saved').read_text())"
        )
        assert eventually(
            lambda: "got [1, 2]" in preview.text("/one/") and "saved" in preview.text("/one/")
        )
        preview.settled()
    assert (project.course / "01-one/saved").read_text() == "[1, 2]"
