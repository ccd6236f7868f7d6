"""What the tests share: a course in a temporary folder, driven through the command line."""

import contextlib
import io
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest
from bs4 import BeautifulSoup

from engine.cli.main import main

ROOT = Path(__file__).resolve().parent.parent
DATA_FOLDER = os.environ.get("LESSONPROOF_DATA")


def require(condition, reason):
    """Skip on a user's machine that lacks something. In CI nothing may be lacking."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_real_data():
    found = DATA_FOLDER and any(Path(DATA_FOLDER).glob("*.RData"))
    require(found, "needs the real weather data: set LESSONPROOF_DATA to its folder")
    return Path(DATA_FOLDER)


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def ran(self):
        """The names of the nodes that ran."""
        return sorted(line.split()[1] for line in self.out.splitlines() if line.startswith("ran "))


class Project:
    """A working folder with a course in `course/` and its site in `site/`."""

    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        self.course = self.folder / "course"
        self.site = self.folder / "site"
        self.course.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        for name, content in files.items():
            path = self.course / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            path.write_bytes(content)
        return self

    def lesson(self, text, code=None, name="01-one", **files):
        """One lesson. Its code starts on line 2, under the import of the decorators."""
        self.write({f"{name}/lesson.md": text})
        if code is not None:
            code = textwrap.dedent(code).lstrip("\n")
            imports = "from engine import chart, experiment, fixture\n"
            self.write({f"{name}/experiments.py": imports + code})
        return self.write({f"{name}/{key}.toml": content for key, content in files.items()})

    def edit(self, name, old, new):
        path = self.course / name
        text = path.read_text("utf-8")
        assert old in text
        path.write_text(text.replace(old, new), "utf-8")

    def run(self, *arguments):
        """Any command, in this process. `--course` is added."""
        out, err = io.StringIO(), io.StringIO()
        with (
            contextlib.chdir(self.folder),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            try:
                status = main([*map(str, arguments), "--course", str(self.course)])
            except SystemExit as exit_:
                status = exit_.code
        return Run(status, out.getvalue(), err.getvalue())

    def start(self, *arguments, python=(), **options):
        """The same as a process of its own."""
        command = [sys.executable, *python, ROOT / "build.py", *arguments, "--course", self.course]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(list(map(str, command)), cwd=self.folder, **pipes | options)

    def build(self, *arguments):
        run = self.run(*arguments)
        assert run.status == 0, run.err
        return run

    def fail(self, *arguments):
        """What a command that must find a fault says."""
        run = self.run(*arguments)
        assert run.status == 1, run
        assert "Traceback" not in run.err
        return run.err

    def page(self, name="one", site="site"):
        return read_page(self.folder / site / name / "index.html")

    def values(self, name="one", site="site"):
        """The text of each computed value on a page, by its path."""
        shown = self.page(name, site).main.select("data[data-result]")
        return {element["data-result"]: element.text for element in shown}


def read_page(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def snapshot(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(Path(folder).rglob("*"))
        if path.is_file()
    }
