"""Time the import of a generated course of each tool.

python benchmarks/importing.py [--lessons 100]
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from timing import LESSONPROOF, hardware, print_table, run

SECTIONS = 12
SENTENCE = "The *mean* $\\bar x$ of `values` moves with each of the $n$ rows that we add. "


def prose(lesson: int, section: int) -> str:
    name = f"{lesson}-{section}"
    return (
        f"(part-{name})=\n## Step {section}\n\n{SENTENCE * 6}\n\n"
        f"$$\ns^2 = \\frac{{1}}{{n}} \\sum_i (x_i - {section})^2\n$$ (spread-{name})\n\n"
        f"By {{eq}}`spread-{name}` and {{ref}}`part-{lesson // 2}-0`, as {{cite}}`book` says:\n\n"
        f"- {SENTENCE}\n- ![A plot](plot.png)\n\n"
        f"```{{exercise}}\n{SENTENCE}\n```\n\n```{{solution}} task\n{SENTENCE}\n```\n"
    )


def code(section: int) -> str:
    return (
        f"import pandas as pd\n\ntable = pd.read_csv('data/' + 'rows-{section}.csv')\n"
        "for name in table:\n    print(name, table[name].mean())\n"
    )


def write_book(folder: Path, lessons: int) -> None:
    """Half of its lessons are notebooks, and half are MyST Markdown."""
    (folder / "data").mkdir(parents=True)
    for section in range(SECTIONS):
        (folder / f"data/rows-{section}.csv").write_text("x\n" + "1\n" * 10_000)
    (folder / "plot.png").write_bytes(bytes(50_000))
    (folder / "refs.bib").write_text("@book{book, author={A. Writer}, title={Means}, year=2020}")
    (folder / "_config.yml").write_text("title: Means\nbibtex_bibfiles: [refs.bib]\n")
    (folder / "intro.md").write_text("# Means\n")
    chapters = "".join(f"- file: lesson{number}\n" for number in range(lessons))
    (folder / "_toc.yml").write_text(f"format: jb-book\nroot: intro\nchapters:\n{chapters}")
    for number in range(lessons):
        cells = [("markdown", f"# Lesson {number}")]
        for section in range(SECTIONS):
            cells += [("markdown", prose(number, section)), ("code", code(section))]
        if number % 2:
            (folder / f"lesson{number}.ipynb").write_text(notebook(cells))
        else:
            texts = (
                f"```{{code-cell}}\n{text}```" if kind == "code" else text for kind, text in cells
            )
            (folder / f"lesson{number}.md").write_text("\n\n".join(texts))


def notebook(cells: list[tuple[str, str]]) -> str:
    unrun: dict[str, object] = {"outputs": [], "execution_count": None}
    written = [
        {"cell_type": kind, "source": text, "metadata": {}, **(unrun if kind == "code" else {})}
        for kind, text in cells
    ]
    return json.dumps({"cells": written, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def write_site(folder: Path, lessons: int, *, quarto: bool) -> None:
    """The same lessons for Quarto, or else for MkDocs."""
    pages, suffix = (folder, "qmd") if quarto else (folder / "docs", "md")
    pages.mkdir(parents=True)
    (pages / "plot.png").write_bytes(bytes(50_000))
    names = [f"index.{suffix}", *(f"lesson{number}.{suffix}" for number in range(lessons))]
    if quarto:
        (folder / "_quarto.yml").write_text(f"book: {{title: Means, chapters: {names}}}\n")
    else:
        extensions = "[admonition, pymdownx.details, pymdownx.arithmatex, pymdownx.superfences]"
        settings = f"site_name: Means\nnav: {names}\nmarkdown_extensions: {extensions}\n"
        (folder / "mkdocs.yml").write_text(settings)
    (pages / names[0]).write_text("# Means\n")
    for number, name in enumerate(names[1:]):
        parts = [f"# Lesson {number}"]
        for section in range(SECTIONS):
            parts += [f"## Step {section}", SENTENCE * 6, f"$$\ns^2 = {section}\n$$"]
            parts += [f"- [Back]({names[number // 2]})\n- ![A plot](plot.png)"]
            if quarto:
                parts += [
                    f"::: {{.solution}}\n{SENTENCE}\n:::",
                    f"```{{python}}\n{code(section)}```",
                ]
            else:
                parts += [
                    f'??? success "Solution"\n    {SENTENCE}',
                    f"```python\n{code(section)}```",
                ]
        (pages / name).write_text("\n\n".join(parts) + "\n")


WRITERS: dict[str, Callable[[Path, int], None]] = {
    "Jupyter Book": write_book,
    "Quarto": partial(write_site, quarto=True),
    "MkDocs": partial(write_site, quarto=False),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", type=int, default=100)
    lessons = parser.parse_args().lessons
    print(hardware())
    rows = []
    for tool, write in WRITERS.items():
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write(folder / "book", lessons)
            cost = run([*LESSONPROOF, "import", "book", "--course", "course"], folder)
            if len([*folder.glob("course/*/lesson.md")]) != lessons:
                raise SystemExit(f"The import from {tool} lost a lesson.")
        rows.append([tool, lessons, cost.wall, cost.cpu])
    print_table(["From", "Lessons", "Wall seconds", "CPU seconds"], rows)


if __name__ == "__main__":
    main()
