"""What makes a build quick changes nothing that it makes."""

import pytest

from engine.course.modules import Modules
from engine.run.keys import WORKER_MODULES, runtime_files
from engine.store.disk import Disk
from engine.store.memo import Memo
from tests.support import snapshot


@pytest.mark.parametrize("kind", ["fixture", *WORKER_MODULES])
def test_keys_cover_all_the_engine_code_that_a_worker_imports(tmp_path, kind):
    disk = Disk(tmp_path)
    modules = Modules(disk, Memo(tmp_path / "memo", ""))
    starts = ["engine.run.worker.process", WORKER_MODULES.get(kind, "engine.run.worker.task")]
    imported = {
        str(module.path)
        for name in starts
        for module in modules.closure(modules.find(name, ()), ()).modules
        # The course's own `from engine import …` brings the decorators into its keys.
        if module.path.name not in ("__init__.py", "decorators.py")
    }
    assert imported <= set(runtime_files(kind, disk))


def test_a_chart_edit_loads_no_library_that_only_its_experiment_uses(project):
    project.lesson(
        '{{ chart("line") }}', "import sqlite3\n@experiment\ndef points():\n    return [1, 2]"
    )
    charts = """
        import sys
        from engine import chart

        @chart(alt="A line")
        def line(ax, points):
            ax.plot(points, label="first")
            print("loaded:", "sqlite3" in sys.modules)
        """
    project.write({"01-one/charts.py": charts}).build()
    project.edit("01-one/charts.py", "first", "second")
    run = project.build()
    assert run.ran == ["line"]
    assert "loaded: False" in run.out


@pytest.fixture
def long_course(project):
    for number in range(40):
        project.lesson(f"Lesson {{{{ given({number}) }}}} has $x^2$.", name=f"lesson{number:02}")
    return project


def test_pages_rendered_in_parallel_are_the_same(long_course):
    assert long_course.start("--jobs", "3").wait() == 0
    long_course.build("--jobs", "1", "--out", "alone")
    assert snapshot(long_course.site) == snapshot(long_course.folder / "alone")


def test_faults_found_in_parallel_are_all_listed_in_order(long_course):
    for number in range(10, 16):
        long_course.lesson("{{ nothing }}" if number % 2 else "{% if %}", name=f"lesson{number}")
    _, said = long_course.start("--jobs", "3").communicate()
    places = [line.partition("/lesson.md")[0] for line in said.splitlines()]
    assert places == [f"course/lesson{number}" for number in range(10, 16)]


def test_a_prose_edit_highlights_nothing_again(project):
    project.lesson("Before.\n\n```python\nx = 1\n```\n\n```unknown\n<b>\n```").build()
    listings = project.page().select("pre")
    project.edit("01-one/lesson.md", "Before", "After")
    _, imports = project.start(python=("-X", "importtime")).communicate()
    assert "pygments" not in imports
    assert "After" in project.page().text
    assert project.page().select("pre") == listings
    project.edit("01-one/lesson.md", "x = 1", "x = 2")
    project.build()
    assert project.page().pre.text == "x = 2"
