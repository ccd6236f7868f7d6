"""However a course spells its code, the pruned copy gives the same answer and holds no secret."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from engine.course.modules import Module
from engine.course.scan import scan_source
from engine.run.pruning import Pruned
from tests.support import ROOT

MARKS = "from engine import experiment\n"
SECRET = "\n@experiment\ndef secret():\n    return 0\n"
CASES = {
    "a star import": {
        "main": "from tools import *\ndef answer(): return seven()",
        "tools": "def seven(): return 7\ndef secret_tool(): return 0",
    },
    "a package with relative imports": {
        "main": "import kit.sums as sums\nfrom kit import three\n"
        "def answer(): return three() + sums.four()",
        "kit/__init__": "from .three import three\nfrom .hidden import secret_tool",
        "kit/three": "def three(): return 3",
        "kit/sums": "from . import three\ndef four(): return three() + 1",
        "kit/hidden": "def secret_tool(): return 0",
    },
    "an import inside a function": {
        "main": "def answer():\n    import tools\n    from tools import A\n    return A + tools.B",
        "tools": "A = 3; SECRET = 0; B = 4",
    },
    "a registry that a decorator fills": {
        "main": """
        STEPS = []
        def step(function):
            STEPS.append(function)
            return function
        @step
        def seven(): return 7
        def answer(): return STEPS[0]()
        """
    },
    "values that a loop, a branch and a call build": {
        "main": """
        import os
        TABLE, N = {}, 1
        for key in "abc":
            TABLE[key] = 1
        N += 1
        try:
            import no_such_library
        except ImportError:
            no_such_library = 1
        if os.name:
            SECRET = 1
        def set_up():
            os.environ["ONE"] = "1"
        set_up()
        def answer(): return len(TABLE) + N + no_such_library + int(os.environ["ONE"])
        """
    },
    "a class, its base and its defaults": {
        "main": """
        from __future__ import annotations
        from dataclasses import dataclass
        size = 7
        class Base:
            def get(self): return self.size
        @dataclass
        class Box(Base):
            size: int = size
        def answer() -> Box: return Box().get()
        """
    },
    "a variable that shares a name with a constant": {
        "main": "limit = 'secret'\ndef answer():\n    limit = 7\n    return limit"
    },
    "a name that is looked up": {
        "main": "import tools\ndef answer(): return getattr(tools, 'se' + 'ven')()\n"
        "@experiment\ndef secret_too(): return tools.secret_tool()",
        "tools": "def seven(): return 7\ndef secret_tool(): return 0",
    },
    "a module that is imported by name": {
        "main": "from importlib import import_module\ndef answer(): return import_module('t').N",
        "t": "N = 7",
    },
    "an import for its effect": {
        "main": "import os\nimport set_up\ndef answer(): return int(os.environ['SEVEN'])",
        "set_up": "import os\nos.environ['SEVEN'] = '7'",
    },
    "a long expression and a decorator in brackets": {
        "main": f"@(\n    experiment\n)\ndef answer(): return 7{' + 0' * 400}"
    },
    "a name that is used twice": {
        "main": """
        import io
        with io.StringIO("3") as file:
            THREE = int(file.read())
        with io.StringIO("secret") as file:
            KEY = file.read()
        rows = [1]
        FOUR = rows
        rows.append(3)
        rows = ["secret"]
        for item in rows:
            KEY += item
        total = 0
        for item in FOUR:
            total += item
        def answer(): return THREE + total
        """
    },
    "a call that loads what nothing published reads": {
        "main": """
        TABLE, N = {}, 0
        KEYS = {}
        def load_secrets():
            global KEY
            KEY = KEYS["one"] = 1
        def load():
            TABLE["one"] = 7
        load_secrets()
        load()
        def answer(): return TABLE["one"]
        """
    },
    "a check that runs on loading": {"main": f"def answer(): return 7{SECRET}print(secret())"},
}


@pytest.mark.parametrize("files", CASES.values(), ids=CASES)
def test_pruned_code_runs_and_holds_no_secret(files, tmp_path):
    modules = {}
    for path, text in files.items():
        text = textwrap.dedent(text)
        if path == "main":
            future, mark, rest = text.rpartition("import annotations\n")
            text = future + mark + MARKS + rest + SECRET
        name = path.removesuffix("/__init__").replace("/", ".")
        modules[name] = Module(name, Path(f"{path}.py"), text.encode(), scan_source(text))
    for name, source in Pruned(modules, ["main.answer"]).sources().items():
        assert b"secret" not in source.lower()
        (tmp_path / modules[name].path).parent.mkdir(exist_ok=True)
        (tmp_path / modules[name].path).write_bytes(source)
    script = f"import sys; sys.path.append({str(ROOT)!r}); import main; print(main.answer())"
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert ran.stdout.strip() == b"7", ran.stderr
