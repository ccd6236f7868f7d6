"""The same cells through Jupyter's own kernel and through a build."""

import importlib.util
import json
import re
from pathlib import Path

import nbclient
import nbformat
import pytest
from bs4 import BeautifulSoup

from tests.support import Project, require, snapshot

TEXT = (Path(__file__).parent / "jupyter_cells.txt").read_text("utf-8")
PARTS = ["", *re.split(r"^---(.*)\n", TEXT, flags=re.MULTILINE)]
CELLS = list(zip(PARTS[::2], PARTS[1::2], strict=True))
LESSON = "\n".join(f"```python run{flags}\n{code}```\n" for flags, code in CELLS)
FORMULA_LETTERS = re.compile(r"\\(?:displaystyle|left|right|frac|(?:begin|end)\{\w+\})|[^a-z0-9]")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    for name in ("altair", "plotly", "polars", "seaborn", "sklearn", "sympy", "vl_convert"):
        require(importlib.util.find_spec(name), f"needs {name}: install the test and ml extras")
    project = Project(tmp_path_factory.mktemp("fences"))
    project.lesson(LESSON).lesson("No code here.", name="02-two").build()
    return project


def words(html):
    soup = BeautifulSoup(str(html), "html.parser")
    for element in soup.select("style, script"):
        element.extract()
    return soup.get_text(" ").split()


def comparable(text):
    """Without addresses, or the name that each gives to a cell's code."""
    text = re.sub(r" at 0x[0-9a-f]+", "", text)
    return re.sub(r"^(?:<fence \d+>|\S+ipykernel\S+\.py):", "cell:", text).rstrip("\n")


def as_a_terminal_shows(text):
    lines = []
    for line in re.sub(r"\x1b\[[\d;]*m", "", text).split("\n"):
        shown, column = [], 0
        for letter in line:
            if letter in "\r\b":
                column = 0 if letter == "\r" else column - 1
            else:
                shown[column : column + 1], column = [letter], column + 1
        lines.append("".join(shown))
    return "\n".join(lines)


def from_jupyter(output):
    if output.output_type == "stream":
        return output.name, comparable(as_a_terminal_shows(output.text))
    if output.output_type == "error":
        return "error", output.ename
    data = output.data
    if "application/vnd.plotly.v1+json" in data:
        return "plotly", data["application/vnd.plotly.v1+json"]["data"]
    if "vega-embed" in data.get("text/html", ""):
        return "vega", None
    if "text/html" in data:
        return "html", words(data["text/html"])
    if "text/latex" in data:
        return "prose", [FORMULA_LETTERS.sub("", data["text/latex"])]
    if "text/markdown" in data:
        return "prose", data["text/markdown"].replace("*", "").split()
    if "application/json" in data:
        return "json", data["application/json"]
    if any(kind.startswith("image/") for kind in data):
        return "chart" if data["text/plain"].startswith("<Figure") else "picture", None
    return "value", comparable(data["text/plain"])


def from_page(element):
    first, last = element["class"][0], element["class"][-1]
    if first == "printed":
        text = element.get_text()
        if last == "error":
            return last, text.splitlines()[-1].partition(":")[0]
        return last, json.loads(text) if last == "json" else comparable(text)
    if first == "interactive":
        library, chart = element["data-library"], json.loads(element.script.string)
        return library, chart["data"] if library == "plotly" else None
    if element.math:
        return "prose", [FORMULA_LETTERS.sub("", element.math.get_text())]
    if "output" in element["class"]:
        return "prose" if "prose" in element["class"] else "html", words(element)
    return {"drawing": "chart", "shown-picture": "picture"}[first], None


def test_every_cell_shows_what_jupyter_shows(built, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for _, c in CELLS])
    nbclient.NotebookClient(notebook, allow_errors=True).execute()
    shown = built.page().select(".cell")
    assert len(CELLS) >= 60
    differences = []
    for cell, element in zip(notebook.cells, shown, strict=True):
        outputs = []
        for output in cell.outputs:  # The kernel sends a stream in pieces, as time passes.
            if outputs and output.get("name") and output.name == outputs[-1].get("name"):
                outputs[-1].text += output.text
            else:
                outputs.append(output)
        theirs = [from_jupyter(output) for output in outputs]
        ours = [from_page(output) for output in element.find_all(recursive=False)[1:]]
        if ours != theirs:
            differences.append(f"{cell.source}\nJupyter: {theirs}\nPage:    {ours}")
    assert not differences, "\n\n".join(differences)


def test_a_fresh_build_elsewhere_and_unforked_gives_the_same_bytes(built, project, monkeypatch):
    monkeypatch.setenv("LESSONPROOF_START_METHOD", "spawn")
    project.lesson(LESSON).lesson("No code here.", name="02-two").build()
    here, there = snapshot(project.site), snapshot(built.site)
    assert [name for name in here | there if here.get(name) != there.get(name)] == []


def test_a_library_script_loads_only_where_it_is_used(built):
    def loaded(name):
        tags = built.page(name).select("script[src], link[rel=stylesheet]")
        return {Path(tag.get("src") or tag["href"]).name for tag in tags}

    assert loaded("one") - loaded("two") == {"plotly.js", "vega.js", "outputs.js", "outputs.css"}
    assert (built.site / "lp-assets/libraries/plotly.js").stat().st_size > 1e6
