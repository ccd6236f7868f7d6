"""One use of each long command, with nothing that only some systems have."""

import http.client
import random
import re
import shutil
import tomllib

import psutil

from tests.faults.versions import have_ended, wait_for
from tests.support import ROOT, read_page, snapshot
from tests.workflow.notebooks import lessonproof


def test_serve_follows_text_code_data_and_faults(project):
    code = "@experiment\ndef n():\n    with open('n.txt') as file:\n        return int(file.read())"
    project.write({"01-été/n.txt": "20"}).lesson("Before {{ n }}.", code, name="01-été")

    def shows(path, text):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        connection.request("GET", path)
        with connection.getresponse() as response:
            return text in response.read().decode()

    with project.start("serve", "--port", "0") as process:
        try:
            port = int(re.search(r"http://[\d.]+:(\d+)", process.stdout.readline())[1])
            page = "/%C3%A9t%C3%A9/"
            wait_for(lambda: shows(page, ">20<"))
            for file, old, new, shown in [
                ("lesson.md", "Before", "Afterwards", "Afterwards"),
                ("experiments.py", "return int", "return 2 * int", ">40<"),
                ("n.txt", "20", "30", ">60<"),
            ]:
                project.edit(f"01-été/{file}", old, new)
                wait_for(lambda shown=shown: shows(page, shown))
            project.edit("01-été/lesson.md", "{{ n }}", "{{ nothing }}")
            assert "lesson.md:1: " in process.stderr.readline()
            project.edit("01-été/lesson.md", "{{ nothing }}", "mended")
            wait_for(lambda: shows(page, "mended"))
            family = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.kill()
    wait_for(lambda: have_ended(family))


def test_builds_that_start_together_take_turns(project):
    project.lesson("{{ n }}", "import time\n@experiment\ndef n():\n    return time.sleep(1) or 1")
    builds = [project.start(), project.start()]
    said = "".join(text for build in builds for text in build.communicate())
    assert [build.returncode for build in builds] == [0, 0], said
    assert said.count("ran n ") == 1


def test_a_report_replaces_the_one_before_it(tmp_path):
    chance = random.Random(0)
    rows = []
    for _ in range(300):
        size = chance.gauss(0, 1)
        rows.append(f"{size},{chance.random()},{int(size + chance.gauss(0, 1) > 0.5)}")
    (tmp_path / "données.csv").write_text("\n".join(["größe,noise,sold", *rows]), "utf-8")
    pages = []
    for seed in (1, 2):
        run = lessonproof(tmp_path, "report", "données.csv", "--target", "sold", "--seed", seed)
        assert run.status == 0, run.err
        pages.append(read_page(tmp_path / "report" / "index.html").main.text)
    assert "größe" in pages[0]
    assert pages[0] != pages[1]


def test_the_pipelines_lesson_has_its_expected_values(project):
    ignored = shutil.ignore_patterns(".*", "__pycache__")
    shutil.copytree(ROOT / "lessons", project.course, ignore=ignored, dirs_exist_ok=True)
    arguments = ("--only", "pipelines", "--offline", "--out", "site")
    project.build(*arguments)
    pins = tomllib.loads((project.course / "01-pipelines/expected.toml").read_text("utf-8"))
    statuses = [row["data-status"] for row in project.page("checks").select("[data-pin]")]
    assert statuses == ["passed"] * len(pins)
    before = snapshot(project.site)
    assert project.build(*arguments).ran == []
    assert snapshot(project.site) == before
