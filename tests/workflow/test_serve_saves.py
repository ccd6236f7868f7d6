"""What a save does to a preview, and to the work that is under way."""

import os
import shutil
import sys
import textwrap
import time

import pytest

from tests.browser import browser, tab  # noqa: F401
from tests.workflow.previews import each_start_method, eventually, gate, serving  # noqa: F401

LONG = "\n\n".join(f"Paragraph {'x' * number}." for number in range(1, 80))
READS_CSV = "@experiment\ndef n():\n    return int(open('n.csv').read() or 0)"


def experiment(name, body):
    return f"@experiment\ndef {name}():\n{textwrap.indent(body, '    ')}\n"


def test_no_save_of_a_data_file_is_missed(project):
    project.lesson("It is {{ n }}.", READS_CSV).write({"01-one/n.csv": "0"})
    with serving(project) as preview:
        for number in range(1, 13):
            project.write({"01-one/n.csv": str(number)})
            assert preview.shows("/one/", f"It is {number}.")


def test_no_save_is_missed_while_the_build_keeps_failing(project):
    code = experiment("n", "raise ValueError(open('n.csv').read())")
    project.lesson("{{ n }}", code).write({"01-one/n.csv": "try 0"})
    with serving(project) as preview:
        for number in range(1, 7):
            project.write({"01-one/n.csv": f"try {number}"})
            preview.comes_to(lambda status, n=number: f"try {n}" in str(status["faults"]))


@pytest.mark.usefixtures("each_start_method")
def test_mending_an_endless_loop_cancels_it(project):
    project.lesson("It is {{ n }}.", experiment("n", "while False:\n    pass\nreturn 1"))
    with serving(project) as preview:
        project.edit("01-one/experiments.py", "False", "True")
        preview.comes_to(lambda status: status["running"] == ["one.n"])
        project.edit("01-one/experiments.py", "while True:", "return 2\n    while False:")
        assert preview.shows("/one/", "It is 2.")


@pytest.mark.parametrize("in_a_fence", [False, True])
def test_mending_the_data_cancels_a_loop_too(project, gate, in_a_fence):  # noqa: F811
    code = f"n = int(open('n.csv').read() or 0)\n{gate.code}while n < 0:\n    pass\n"
    if in_a_fence:
        project.lesson(f"```python run\n{code}```\n\nIt is {{{{ n }}}}.")
    else:
        project.lesson("It is {{ n }}.", experiment("n", f"{code}return n"))
    with serving(project.write({"01-one/n.csv": "-1"}), wait=False) as preview:
        assert eventually(lambda: gate.starts)
        project.write({"01-one/n.csv": "2"})
        assert preview.shows("/one/", "It is 2.")


def test_work_that_a_save_leaves_valid_goes_on(project, gate):  # noqa: F811
    code = experiment("slow", f"open('own.csv', 'w').write('1')\n{gate.code}return 7")
    project.lesson("First {{ slow }}.", code).lesson("Other.", name="02-two")
    gate.shut()
    with serving(project, wait=False) as preview:
        assert eventually(lambda: gate.starts)
        for old, new in (("First", "Second"), ("Second", "Third")):
            project.edit("01-one/lesson.md", old, new)
            time.sleep(0.4)
        project.edit("01-one/lesson.md", "}}", "| }}")
        preview.comes_to(lambda status: status["faults"])
        project.edit("01-one/lesson.md", "| }}", "}}")
        preview.comes_to(lambda status: not status["faults"])
        project.write({"01-one/unread.csv": "1"})
        project.lesson("{{ m }}", experiment("m", "return 8"), name="02-two")
        time.sleep(0.4)
        gate.open()
        assert preview.shows("/one/", "Third 7.")
        assert preview.shows("/two/", "8")
    assert gate.starts == 1


def test_a_save_does_not_wait_for_the_other_edition(project, gate):  # noqa: F811
    text = "First.\n\n::: solution\n{{ slow }}\n:::"
    project.lesson(text, experiment("slow", f"{gate.code}return 7"))
    gate.shut()
    with serving(project, wait=False) as preview:
        assert eventually(lambda: gate.starts)
        project.edit("01-one/lesson.md", "First", "Second")
        assert preview.shows("/one/", "Second")


@pytest.mark.parametrize("name", ["'out.txt'", "str(time.time_ns()) + '.txt'"])
@pytest.mark.parametrize("ending", ["", "1 / 0"])
def test_a_program_that_writes_a_file_starts_no_loop(project, gate, name, ending):  # noqa: F811
    write = f"open({name}, 'w').write(str(time.time_ns()))"
    command = [sys.executable, "-IS", "-c", f"import time; {write}"]
    code = f"{gate.code}import subprocess\nsubprocess.run({command!r})\n{ending}"
    project.lesson(f"First.\n\n```python run\n{code}\n```")
    with serving(project) as preview:
        assert eventually(lambda: preview.is_quiet(gate))


@pytest.mark.parametrize("only", [(), ("--only", "01-one")])
def test_the_tab_follows_a_lesson_and_keeps_its_place(project, tab, only):  # noqa: F811
    def top_of_the_paragraph():
        tab.wait_for_load_state()
        return round(tab.get_by_text(f"Paragraph {'x' * 30}.").bounding_box()["y"])

    project.lesson(f"First words.\n\n{LONG}")
    with serving(project, *only) as preview:
        tab.goto(f"http://127.0.0.1:{preview.port}/one/")
        tab.evaluate(f"scrollTo({{top: {top_of_the_paragraph() - 200}, behavior: 'instant'}})")
        project.edit("01-one/lesson.md", "First words.", "Added.\n\n" * 20 + "Second words.")
        tab.wait_for_selector("main >> text=Second words", state="attached")
        assert top_of_the_paragraph() == pytest.approx(200, abs=1)

        os.rename(project.course / "01-one", project.course / "02-uno")
        tab.wait_for_url("**/uno/")
        assert top_of_the_paragraph() == pytest.approx(200, abs=1)

        shutil.copytree(project.course / "02-uno", project.course / "03-eins")
        shutil.rmtree(project.course / "02-uno")
        tab.wait_for_url("**/eins/")
        assert preview.request("/one/").headers["Location"] == "/eins/"


def test_the_page_says_what_is_running(project, tab, gate):  # noqa: F811
    project.lesson("It is {{ slow }}.", experiment("slow", f"{gate.code}return 7"))
    with serving(project) as preview:
        tab.goto(preview.address + "one/")
        gate.shut()
        project.edit("01-one/experiments.py", "return 7", "return 8")
        tab.wait_for_selector("#lessonproof-status >> text=Running one.slow")
        gate.open()
        tab.wait_for_selector("main >> text=It is 8.")
        tab.wait_for_selector("#lessonproof-status", state="detached")
