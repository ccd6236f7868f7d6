"""Experiments that misbehave, and authors who don't wait for them."""

import pytest

from tests.faults.versions import CODE, wait_for
from tests.support import snapshot

PAUSES = """
import os, posix, time
from pathlib import Path
import helpers

@experiment
def total():
    value = helpers.FACTOR * int(Path("own.txt").read_text()) * int(Path({outside!r}).read_text())
    # By calls that a build does not watch, so that the pause is no input.
    if posix.access({pause!r}, os.F_OK):
        posix.link({pause!r}, {pause!r} + "d")
        os.unlink({pause!r})
        while posix.access({pause!r} + "d", os.F_OK):
            time.sleep(0.01)
    return value
"""


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("while True: pass", "timeout"),
        ("signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(600)", "timeout"),
        ("os.kill(os.getpid(), signal.SIGSTOP)", "timeout"),
        ("while True: print('flood' * 1000)", "timeout"),
        ("input()", "EOFError"),
        ("sys.exit(0)", "called exit(0)"),
        ("os._exit(0)", "exited with status 0"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "was killed"),
        ("return total(rows)", "RecursionError"),
    ],
)
def test_an_experiment_that_never_returns_is_a_named_fault(edited, sites, body, said):
    code = CODE.replace(
        "return helpers.", f"import os, signal, sys, time\n    {body}\n    helpers."
    )
    edited.lesson("{{ total }}", code)
    edited.write({"course.toml": f"timeout = {2 if said == 'timeout' else 600}"})
    run = edited.run()
    assert run.status == 1
    assert run.err.startswith("course/01-one/experiments.py:")
    assert said in run.err
    assert len(run.out) < 10_000
    assert snapshot(edited.site) == sites[0]


def test_a_flood_of_output_reaches_neither_the_terminal_nor_the_cache(project):
    project.lesson(
        "{{ loud }}",
        """
        import os

        @experiment
        def loud():
            for _ in range(100):
                os.write(1, b"\\xff" * 500_000)
                os.write(2, b"line\\n" * 100_000)
            return 7
        """,
    )
    assert len(project.build().out) < 10_000
    assert project.values() == {"loud": "7"}
    assert sum(map(len, snapshot(project.course).values())) < 5_000_000


@pytest.fixture
def paused(project):
    """A build whose experiment has read its inputs, and waits until `resume` is called."""
    pause, outside = project.folder / "pause", project.folder / "outside.txt"
    pause.touch()
    project.lesson("{{ total }}", PAUSES.format(pause=str(pause), outside=str(outside)))
    project.write({"helpers.py": "FACTOR = 2", "01-one/own.txt": "3", "../outside.txt": "5"})
    build = project.start()
    wait_for((project.folder / "paused").exists)

    def resume():
        (project.folder / "paused").unlink()
        _, said = build.communicate(timeout=120)
        assert build.returncode == 0, said

    yield resume
    build.kill()


@pytest.mark.parametrize(
    ("name", "old", "new", "total"),
    [
        ("helpers.py", "2", "7", "105"),
        ("01-one/own.txt", "3", "7", "70"),
        ("../outside.txt", "5", "7", "42"),
        ("01-one/experiments.py", "return value", "return value + 1", "31"),
        ("01-one/lesson.md", "total", "total + 2", "32"),
    ],
)
def test_a_file_edited_while_its_experiment_runs(project, paused, name, old, new, total):
    project.edit(name, old, new)
    paused()
    project.build()
    assert [*project.values().values()] == [total]
    # Nor was the result filed under the other version's key.
    project.edit(name, new, old)
    project.build()
    assert project.values() == {"total": "30"}


def test_a_second_build_waits_and_reuses_the_work(project, paused):
    second = project.start()
    assert "waiting for another build" in second.stdout.readline()
    paused()
    said, _ = second.communicate(timeout=120)
    assert (second.returncode, "ran total" in said) == (0, False)
    assert project.values() == {"total": "30"}


def test_builds_that_start_together_give_a_fresh_site(edited, sites):
    builds = [edited.start() for _ in range(4)]
    said = "".join(build.communicate(timeout=120)[0] for build in builds)
    assert [build.returncode for build in builds] == [0] * 4
    assert said.count("ran total") == 1
    assert snapshot(edited.site) == sites[1]
