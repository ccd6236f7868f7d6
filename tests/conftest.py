import subprocess
import sys

import pytest
from hypothesis import settings

from tests.support import ROOT, Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


# Lesson text, values, checks and editions. These need no browser, data or heavy library.
QUICK = (
    *("generator/test_checks.py", "generator/test_editions.py", "generator/test_failed_builds.py"),
    *("generator/test_graph.py", "generator/test_prose.py", "generator/test_publishing.py"),
    *("generator/test_values.py", "markup/test_math.py", "markup/test_text.py"),
    *("markup/test_textbook.py", "workflow/test_messages.py"),
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.as_posix().endswith(QUICK):
            item.add_marker("quick")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def course_site(tmp_path_factory):
    """The built-in course, on real data if it is at hand. It reuses the checkout's cache."""
    out = tmp_path_factory.mktemp("course") / "site"
    command = [sys.executable, "build.py", "--offline", "--out", str(out)]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert built.returncode == 0, built.stderr
    return out
