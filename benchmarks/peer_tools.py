"""How each generator is installed, given the sample course, and run, with its cache on."""

import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import sample
from timing import ROOT

Files = dict[str, str]
_SCIENCE = ("numpy", "scipy", "pandas", "matplotlib", "scikit-learn")
_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
_EXEC_FENCE = 'python exec="true" source="above" session="lesson"'
_MYST_FENCE = "{code-cell} ipython3"
_MYST_PREAMBLE = (
    "---\njupytext: {text_representation: {extension: .md, format_name: myst}}\n"
    "kernelspec: {name: python3, display_name: Python 3, language: python}\n---\n\n"
)


class Tool(NamedTuple):
    title: str
    packages: tuple[str, ...]
    command: tuple[str, ...]
    files: Callable[[int, bool], Files]
    """For this many lessons, with or without the experiment."""
    source: str
    code: str
    page: str
    """Paths in the project, with a place for the lesson's name."""
    fence: str
    """What opens a cell that shares its variables with the page's other cells."""
    preamble: str = ""
    """What a page with cells starts with."""


def _lessonproof(lessons: int, computes: bool) -> Files:
    return {
        name: text
        for lesson in range(lessons)
        for name, text in sample.lessonproof_lesson(lesson, computes=computes).items()
    }


def _pages(pattern: str, lessons: int, page: Callable[[int], str]) -> Files:
    return {pattern.format(sample.name(lesson)): page(lesson) for lesson in range(lessons)}


def _material(theme: str, lessons: int, computes: bool) -> Files:
    def page(lesson: int) -> str:
        return sample.prose(lesson) + computes * (
            '\n```python exec="true" html="true"\n'
            "import io\nimport helpers\nfrom matplotlib.figure import Figure\n"
            f"fit = helpers.fit_tree({sample.depth(lesson)})\n"
            'print(fit["weights"].to_html(index=False))\n'
            f"figure = Figure()\nax = figure.add_subplot()\n{sample.DRAW}\n"
            'svg = io.StringIO()\nfigure.savefig(svg, format="svg")\nprint(svg.getvalue())\n'
            "print(f\"<p>The accuracy is {fit['accuracy']:.4f}.</p>\")\n```\n"
        )

    # Only the extensions that the pages need. Formulas are left to the browser.
    settings = (
        f"site_name: Course\n{theme}plugins: [search{', markdown-exec' * computes}]\n"
        "markdown_extensions:\n  - pymdownx.highlight\n  - pymdownx.superfences\n"
        "  - pymdownx.arithmatex: {generic: true}\n"
    )
    files = {"mkdocs.yml": settings, "docs/index.md": "# Course\n"}
    return files | _pages("docs/{}.md", lessons, page)


def _cells(fence: str, lesson: int) -> str:
    cells = (
        "import helpers\nimport matplotlib.pyplot as plt\n"
        f'fit = helpers.fit_tree({sample.depth(lesson)})\nfit["weights"]',
        f"ax = plt.subplots()[1]\n{sample.DRAW};",
        "print(f\"The accuracy is {fit['accuracy']:.4f}.\")",
    )
    return sample.fences(fence, cells)


def _jupyter_book(lessons: int, computes: bool) -> Files:
    def page(lesson: int) -> str:
        text = sample.prose(lesson)
        return _MYST_PREAMBLE + text + _cells(_MYST_FENCE, lesson) if computes else text

    chapters = "".join(f"  - file: {sample.name(lesson)}\n" for lesson in range(lessons))
    return _pages("{}.md", lessons, page) | {
        "_config.yml": "title: Course\nexecute: {execute_notebooks: cache, timeout: 300}\n",
        "_toc.yml": f"format: jb-book\nroot: index\nchapters:\n{chapters}",
        "index.md": "# Course\n",
    }


def _quarto(lessons: int, computes: bool) -> Files:
    def page(lesson: int) -> str:
        return sample.prose(lesson) + computes * _cells("{python}", lesson)

    settings = (
        "project: {type: website}\nwebsite: {title: Course, sidebar: {contents: auto}}\n"
        "execute: {freeze: auto, cache: true}\n"
    )
    return _pages("{}.qmd", lessons, page) | {"_quarto.yml": settings, "index.qmd": "# Course\n"}


TOOLS = {
    "lessonproof": Tool(
        "Lessonproof",
        tuple(_PROJECT["dependencies"]),
        ("python", str(ROOT / "build.py")),
        _lessonproof,
        "{}/lesson.md",
        "{}/experiments.py",
        "site/{}/index.html",
        "python run",
    ),
    "zensical": Tool(
        "Zensical",
        ("zensical", "markdown-exec"),
        ("zensical", "build"),
        partial(_material, ""),
        "docs/{}.md",
        "docs/{}.md",
        "site/{}/index.html",
        _EXEC_FENCE,
    ),
    "mkdocs": Tool(
        "MkDocs Material",
        ("mkdocs-material", "markdown-exec"),
        ("mkdocs", "build", "--quiet"),
        partial(_material, "theme: {name: material}\n"),
        "docs/{}.md",
        "docs/{}.md",
        "site/{}/index.html",
        _EXEC_FENCE,
    ),
    "jupyter-book": Tool(
        "Jupyter Book",
        ("jupyter-book<2",),
        ("jupyter-book", "build", "."),
        _jupyter_book,
        "{}.md",
        "{}.md",
        "_build/html/{}.html",
        _MYST_FENCE,
        _MYST_PREAMBLE,
    ),
    "quarto": Tool(
        "Quarto",
        ("jupyter-cache", "ipykernel", "nbclient", "pyyaml"),
        ("quarto", "render"),
        _quarto,
        "{}.qmd",
        "{}.qmd",
        "_site/{}.html",
        "{python}",
    ),
}


def install(name: str, tools: Path) -> dict[str, str]:
    """Give a tool an environment of its own, and return the variables that activate it.

    All share one copy of the science libraries, and pip compiles their bytecode.
    """
    science = tools / "science"
    _environment(science, [f"{library}=={version(library)}" for library in _SCIENCE])
    _environment(tools / name, list(TOOLS[name].packages), science)
    variables = {"PATH": str(tools / name / "bin")}
    if name == "quarto":
        variables = _install_quarto(tools / "quarto-program")
        variables["QUARTO_PYTHON"] = str(tools / name / "bin" / "python")
    return variables | {"PATH": f"{variables['PATH']}:/usr/bin:/bin"}


def installed_version(name: str, tools: Path) -> str:
    if name == "lessonproof":
        return str(_PROJECT["version"])
    if name == "quarto":
        return next((tools / "quarto-program/conda-meta").glob("quarto-*")).name.split("-")[1]
    package = TOOLS[name].packages[0].partition("<")[0].replace("-", "_")
    found = next(_site_packages(tools / name).glob(f"{package}-*.dist-info"))
    return found.stem.partition("-")[2]


def _environment(folder: Path, packages: list[str], shared: Path | None = None) -> None:
    done = folder / "installed.txt"
    if done.exists() and done.read_text() == repr(packages):
        return
    print(f"installing {folder}", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    if shared:
        (_site_packages(folder) / "science.pth").write_text(f"{_site_packages(shared)}\n")
    pip = [sys.executable, "-m", "pip", "--python", str(folder / "bin" / "python")]
    subprocess.run([*pip, "install", "-qq", "--disable-pip-version-check", *packages], check=True)
    done.write_text(repr(packages))


def _site_packages(environment: Path) -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": environment}))


def _install_quarto(prefix: Path) -> dict[str, str]:
    micromamba = shutil.which("micromamba")
    if not micromamba:
        raise SystemExit("Quarto is installed by micromamba. Install that, or leave Quarto out.")
    if not (prefix / "bin" / "quarto").exists():
        create = ["create", "-qy", "-p", str(prefix), "-c", "conda-forge", "quarto"]
        subprocess.run([micromamba, *create], check=True)
    # Activated once here, so that Quarto's times hold none of micromamba's.
    listed = subprocess.check_output([micromamba, "run", "-p", prefix, "env", "-0"], text=True)
    variables = dict(line.split("=", 1) for line in listed.split("\0") if "=" in line)
    return variables | {"PATH": str(prefix / "bin"), "DENO_NO_UPDATE_CHECK": "1"}
