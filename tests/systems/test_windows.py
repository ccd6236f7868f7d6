"""The tests that bear on the system, run again by Windows Python under Wine."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.support import ROOT, require

# Wine is slow to open files and start processes. These two halves take about as long as each other.
HALVES = (
    [
        "systems/test_commands.py",
        "systems/test_readers.py",
        "generator/test_lost_pages.py",
        "generator/test_letter_case.py",
        "generator/test_publishing.py",
        "generator/test_data_sets.py",
    ],
    [
        "generator/test_fences.py",
        "generator/test_warm_workers.py",
        "generator/test_loading.py",
        "generator/test_isolation.py::test_no_child_of_an_experiment_outlives_the_build",
        "generator/test_never_stale.py::test_what_a_child_process_reads_is_an_input",
        "generator/test_never_stale.py::test_renumbered_lessons_and_a_moved_course_rerun_nothing",
        "generator/test_cache.py",
    ],
)


def test_on_windows(tmp_path):
    python = shutil.which("windows-python")
    require(python, "needs Windows Python under Wine: see .ci/install-windows-python")
    # A copy, because the two systems would share bytecode and caches.
    checkout = tmp_path / "Zoë's checkout"
    for name in ("engine", "lessons", "templates", "tests"):
        ignored = shutil.ignore_patterns(".lessonproof", "__pycache__")
        shutil.copytree(ROOT / name, checkout / name, ignore=ignored)
    for name in ("build.py", "constraints.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, checkout)
    unset = ("PYTEST_", "PYTHON", "LESSONPROOF_", "VIRTUAL_ENV")
    environment = {name: text for name, text in os.environ.items() if not name.startswith(unset)}

    def run(tests):
        command = [python, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]
        return subprocess.run(
            [*command, *(f"tests/{name}" for name in tests)],
            cwd=checkout,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="cp1252",
            errors="replace",
            timeout=1800,
        )

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(run, HALVES))
    print(*(half.stdout for half in runs), sep="\n")
    assert [half.returncode for half in runs] == [0, 0]
