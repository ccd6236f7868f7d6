"""`serve` in a process of its own, and what a test can see of it."""

import contextlib
import http.client
import json
import re
import signal
import subprocess
import sys
import time

import psutil
import pytest
from bs4 import BeautifulSoup


def eventually(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return bool(holds)


class Preview:
    def __init__(self, process):
        self.process = process
        self.address = re.search(r"http://\S+", process.stdout.readline())[0]
        self.port = int(re.search(r":(\d+)", self.address)[1])

    def request(self, path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request("GET", path, headers=headers)
        return connection.getresponse()

    def get(self, path, **headers):
        with self.request(path, **headers) as response:
            return response.status, response.read().decode()

    def status(self):
        with self.request("/.preview/events") as stream:
            return next(json.loads(line[5:]) for line in stream if line.startswith(b"data:"))

    def comes_to(self, condition):
        assert eventually(lambda: condition(self.status())), self.status()

    def settled(self):
        """With nothing running or provisional."""
        self.comes_to(lambda s: not (s["building"] or s["running"] or s["provisional"]))

    def is_quiet(self, gate):
        """For longer than it takes to notice any change."""
        before = gate.starts
        time.sleep(4)
        return gate.starts == before and not self.status()["running"]

    def text(self, path):
        page = BeautifulSoup(self.get(path)[1], "html.parser")
        return (page.main or page).get_text()

    def shows(self, path, text):
        return eventually(lambda: text in self.text(path))

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.communicate(timeout=60)


@contextlib.contextmanager
def serving(project, *arguments, wait=True):
    def hear_ctrl_c():  # A shell's background jobs inherit a deaf ear.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    options = {} if sys.platform == "win32" else {"preexec_fn": hear_ctrl_c}
    with project.start("serve", "--port", "0", *arguments, **options) as process:
        try:
            preview = Preview(process)
            if wait:
                preview.settled()
            yield preview
        finally:
            process.kill()


class Gate:
    """Stands for slow work: `code` takes for as long as the gate is shut, and counts its starts.

    The gate is a suspended process, since a file would be an input of the code that waits.
    """

    def __init__(self, process, folder):
        self._process, self._folder = psutil.Process(process.pid), folder
        self.code = (
            "import os, psutil, tempfile, time\n"
            f"os.close(tempfile.mkstemp(dir={str(folder)!r})[0])\n"
            f"while psutil.Process({process.pid}).status() == 'stopped':\n"
            "    time.sleep(0.02)\n"
        )

    @property
    def starts(self):
        return len([*self._folder.iterdir()])

    def shut(self):
        self._process.suspend()

    def open(self):
        self._process.resume()


@pytest.fixture
def gate(tmp_path_factory):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield Gate(process, tmp_path_factory.mktemp("starts"))
        process.kill()


@pytest.fixture(params=["fork", "spawn"] if sys.platform == "linux" else ["spawn"])
def each_start_method(request, monkeypatch):
    monkeypatch.setenv("LESSONPROOF_START_METHOD", request.param)
