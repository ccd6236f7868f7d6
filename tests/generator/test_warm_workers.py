"""Workers that are lent to one build after another."""

import os
import time

import psutil
import pytest

from engine.build.pipeline import prepare
from engine.build.workspace import in_workspace
from engine.options import Options
from engine.run.progress import Progress
from engine.run.workers import Workers

pytestmark = pytest.mark.parametrize(
    "method", ["fork", "spawn"] if hasattr(os, "fork") else ["spawn"]
)

HOST = """
import multiprocessing, os

@experiment
def host():
    return {{"pid": (multiprocessing.parent_process() or multiprocessing.current_process()).pid,
            "edit": {edit}}}
"""
HANGS = """
import os, pathlib, subprocess, sys, time

@experiment
def host():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    pathlib.Path({note!r} + ".part").write_text(f"{{os.getpid()}} {{child.pid}}")
    os.rename({note!r} + ".part", {note!r})
    time.sleep(60)
"""


@pytest.fixture
def workers(method, monkeypatch):
    monkeypatch.setenv("LESSONPROOF_START_METHOD", method)
    before = set(psutil.Process().children(recursive=True))
    lent = Workers()
    yield lent
    lent.close()
    assert set(psutil.Process().children(recursive=True)) <= before


def host_of_build(project, workers, code, progress=None):
    def work(workspace):
        prepared = prepare(workspace)
        assert not workspace.faults
        (node,) = (node for plan in prepared.plans for node in plan.all_nodes)
        return prepared.results.plain(node)["pid"]

    project.lesson("# One\n\n{{ host.edit }}\n", code)
    return in_workspace(Options(project.course), progress or Progress(), work, workers)


def children():
    return {child.pid for child in psutil.Process().children(recursive=True)}


def test_the_next_build_uses_a_process_that_is_already_there(project, workers):
    host_of_build(project, workers, HOST.format(edit=0))
    for edit in (1, 2, 3):
        waiting = children()
        assert host_of_build(project, workers, HOST.format(edit=edit)) in waiting


def test_processes_are_dropped_when_their_environment_is_outdated(project, workers, monkeypatch):
    host_of_build(project, workers, HOST.format(edit=0))
    outdated = children()
    monkeypatch.setenv("PYTHONPATH", str(project.folder / "more"))
    assert host_of_build(project, workers, HOST.format(edit=1)) not in outdated


def test_a_cancelled_build_ends_its_job_and_leaves_a_warm_process(project, workers):
    note = project.folder / "pids"

    class Cancelling(Progress):
        def working(self, labels, *_):
            if labels and note.exists():
                raise KeyboardInterrupt

    host_of_build(project, workers, HOST.format(edit=0))
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        host_of_build(project, workers, HANGS.format(note=str(note)), Cancelling())
    for pid in map(int, note.read_text().split()):
        while psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)
    assert time.monotonic() - started < 30
    waiting = children()
    assert host_of_build(project, workers, HOST.format(edit=1)) in waiting


def test_a_process_that_died_between_builds_is_replaced(project, workers):
    host_of_build(project, workers, HOST.format(edit=0))
    for child in psutil.Process().children():
        if "engine.run.worker.server" in " ".join(child.cmdline()):
            child.kill()
    time.sleep(0.5)
    assert host_of_build(project, workers, HOST.format(edit=1))
