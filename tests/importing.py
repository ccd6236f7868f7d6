"""Another tool's course in a temporary folder, imported and built."""

import importlib.util
import textwrap
import zipfile

import pytest

from tests.support import require, snapshot

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"></svg>'


@pytest.fixture(autouse=True)
def import_extra():
    """A test file that imports this skips on a machine without the extra."""
    found = map(importlib.util.find_spec, ("jupytext", "myst_parser", "pathspec", "pymdownx"))
    require(all(found), "needs the import extra")


def imported(project, files, name=""):
    """The import's summary."""
    old = project.folder / "old"
    for path, text in files.items():
        (old / path).parent.mkdir(parents=True, exist_ok=True)
        (old / path).write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")
    run = project.build("import", old / name)
    project.build()
    return run.out + run.err


def published(project):
    """All the text of the site, with that of its archives."""
    files = list(snapshot(project.site).values())
    for path in project.site.rglob("*.zip"):
        with zipfile.ZipFile(path) as archive:
            files += map(archive.read, archive.namelist())
    return b"".join(files).decode("utf-8", "replace")
