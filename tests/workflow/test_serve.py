import re
import shutil
import socket
import sys
import time

import pytest

from engine.workflow.server import DEFAULT_PORT, listen
from tests.browser import browser, tab  # noqa: F401
from tests.support import snapshot
from tests.workflow.previews import serving

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="stops the server with SIGINT")

LONG = "\n\n".join(f"Paragraph {'x' * number}." for number in range(1, 80))


def test_an_edit_a_fault_and_its_repair_in_a_browser(project, tab):  # noqa: F811
    project.lesson(f"First words.\n\n{LONG}").build()
    published = snapshot(project.site)
    with serving(project, "--only", "01-one") as preview:
        tab.goto(preview.address)
        tab.evaluate("scrollTo({top: 900, behavior: 'instant'})")

        project.edit("01-one/lesson.md", "First", "Second")
        tab.wait_for_selector("main >> text=Second words", state="attached")
        tab.wait_for_load_state()
        assert tab.evaluate("scrollY") == 900

        project.edit("01-one/lesson.md", "Second", '{{ chart("<b>bold</b>") }}')
        overlay = tab.wait_for_selector("#lessonproof-faults")
        assert 'lesson.md:1: no chart named "<b>bold</b>"' in overlay.inner_text()
        assert overlay.query_selector("b") is None
        assert "Second words" in tab.inner_text("main")
        tab.reload()
        tab.wait_for_selector("#lessonproof-faults")

        # Back to the very same page, so that there is nothing to reload.
        project.edit("01-one/lesson.md", '{{ chart("<b>bold</b>") }}', "Second")
        tab.wait_for_selector("#lessonproof-faults", state="detached")
        project.edit("01-one/lesson.md", "Second", "Third")
        tab.wait_for_selector("main >> text=Third words", state="attached")
        tab.wait_for_load_state()
        assert tab.evaluate("scrollY") == 900
    assert snapshot(project.site) == published


def test_a_course_that_is_faulty_from_the_start(project, tab):  # noqa: F811
    project.lesson("Words.").write({"course.toml": "titel = 'x'"})
    with serving(project) as preview:
        tab.goto(preview.address + "one/")
        assert "course.toml:1" in tab.wait_for_selector("#lessonproof-faults").inner_text()
        project.edit("course.toml", "titel", "title")
        tab.wait_for_selector("main >> text=Words.")


def test_a_fault_in_a_solution_shows_over_the_students_page(project, tab):  # noqa: F811
    project.lesson("Task.\n\n::: solution\n{{ nothing }}\n:::")
    with serving(project) as preview:
        tab.goto(preview.address + "one/")
        assert "instructor edition" in tab.wait_for_selector("#lessonproof-faults").inner_text()
        assert "Task." in tab.inner_text("main")
        project.edit("01-one/lesson.md", "{{ nothing }}", "Mended.")
        tab.wait_for_selector("#lessonproof-faults", state="detached")


def test_serves_drafts_and_only_its_own_preview(project):
    project.lesson("---\ndraft: true\n---\nUnfinished.", name="01-leçon un")
    project.write({"marks.csv": "secret"})
    with serving(project) as preview:
        status, page = preview.get("/le%C3%A7on-un/")
        assert (status, "Unfinished." in page, "reload.js" in page) == (200, True, True)
        assert preview.request("/checks").headers["Location"] == "/checks/"
        (folder,) = project.course.glob(".lessonproof/preview-*")
        assert not any(b"reload.js" in content for content in snapshot(folder).values())
        (folder / "link.csv").symlink_to(project.course / "marks.csv")
        for path in (
            *("/marks.csv", "/../../marks.csv", "/%2e%2e/%2e%2e/marks.csv", "/link.csv", "/%00"),
            *("/..%5c..%5cmarks.csv", f"/{project.course}/marks.csv", "/.lessonproof-site.json"),
        ):
            assert preview.get(path)[0] == 404, path
        assert preview.get("/", Host=f"localhost:{preview.port}")[0] == 200
        for path in ("/", "/.preview/events"):
            assert preview.get(path, Host=f"localhost.example.org:{preview.port}")[0] == 403
        _, err = preview.stop()
        assert (preview.process.returncode, err) == (0, "")
        assert not folder.exists()
    assert [path.name for path in project.folder.iterdir()] == ["course"]


def test_shares_the_cache_and_is_not_set_off_by_its_own_writes_or_a_build(project):
    project.lesson("{{ n }}", "@experiment\ndef n():\n    return 41")
    project.build("--out", project.course / "site")
    with serving(project) as preview:
        project.build("--out", project.course / "site", "--edition", "instructor")
        time.sleep(2.5)
        out, _ = preview.stop()
    assert re.findall(r"\d+ computed", out) == ["0 computed"]


def test_a_failing_fence_that_writes_a_file_starts_no_loop(project):
    project.lesson("```python run\nopen('plot.png', 'w').close()\n1 / 0\n```")
    with serving(project) as preview:
        time.sleep(4)
        _, err = preview.stop()
    assert 1 <= err.count("ZeroDivisionError") <= 2


def test_follows_files_outside_the_course_and_survives_a_deleted_cache(project):
    outside = project.folder / "outside.txt"
    outside.write_text("before")
    project.lesson("{{ t }}", "@experiment\ndef t():\n    return open('../../outside.txt').read()")
    with serving(project) as preview:
        outside.write_text("afterwards")
        assert preview.shows("/one/", "afterwards")
        preview.settled()
        time.sleep(0.5)
        shutil.rmtree(project.course / ".lessonproof")
        assert preview.shows("/one/", "afterwards")


def test_a_failed_download_is_tried_once(project):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/d"
        config = f'[data.d]\nurl = "{url}"\nsha256 = "{"0" * 64}"\npractice = "sim:write"'
        project.write({"course.toml": config, "sim.py": "def write(path):\n    path.touch()"})
        project.lesson("Before {{ n }}", "@experiment\ndef n(d):\n    return 1")
        with serving(project) as preview:
            project.edit("01-one/lesson.md", "Before", "Afterwards")
            assert preview.shows("/one/", "Afterwards")
            assert preview.stop()[0].count("downloading") == 1


def test_ports(project):
    with listen(None, project.folder) as first, listen(None, project.folder) as second:
        assert first.server_address[0] == "127.0.0.1"
        assert DEFAULT_PORT <= first.port < second.port
        assert first.folder != second.folder
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} can't be used" in project.lesson("x").fail("serve", "--port", port)


def test_a_wrong_folder_or_lesson_is_refused_at_once(project):
    assert "no lesson here" in project.fail("serve")
    assert 'Did you mean "one"?' in project.lesson("x").fail("serve", "--only", "onee")
