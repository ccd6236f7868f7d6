"""Time the import of a generated Jupyter Book. A hundred lessons must take under ten seconds.

python benchmarks/importing.py [--lessons 100]
"""

import argparse
import tempfile
from pathlib import Path

import nbformat
from nbformat import v4
from timing import LESSONPROOF, hardware, print_table, run

SECTIONS = 12
SECONDS_A_LESSON = 0.1


def prose(lesson: int, section: int) -> str:
    name = f"{lesson}-{section}"
    sentence = "The *mean* $\\bar x$ of `values` moves with each of the $n$ rows that we add. "
    return (
        f"(part-{name})=\n## Step {section}\n\n{sentence * 6}\n\n"
        f"$$\ns^2 = \\frac{{1}}{{n}} \\sum_i (x_i - {section})^2\n$$ (spread-{name})\n\n"
        f"By {{eq}}`spread-{name}` and {{ref}}`part-{lesson // 2}-0`, as {{cite}}`book` says:\n\n"
        f"- {sentence}\n- ![A plot](plot.png)\n\n"
        f"```{{exercise}}\n{sentence}\n```\n\n```{{solution}} task\n{sentence}\n```\n"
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
        cells = [v4.new_markdown_cell(f"# Lesson {number}")]
        for section in range(SECTIONS):
            cells += [v4.new_markdown_cell(prose(number, section)), v4.new_code_cell(code(section))]
        if number % 2:
            nbformat.write(v4.new_notebook(cells=cells), folder / f"lesson{number}.ipynb")
        else:
            texts = (
                f"```{{code-cell}}\n{cell.source}```" if cell.cell_type == "code" else cell.source
                for cell in cells
            )
            (folder / f"lesson{number}.md").write_text("\n\n".join(texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", type=int, default=100)
    lessons = parser.parse_args().lessons
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_book(folder / "book", lessons)
        cost = run([*LESSONPROOF, "import", "book", "--course", "course"], folder)
        written = len([*folder.glob("course/*/lesson.md")])
    print(hardware())
    print_table(
        ["Lessons", "Seconds", "CPU seconds"], [[written, f"{cost.wall:.2f}", f"{cost.cpu:.2f}"]]
    )
    if written != lessons or cost.wall > max(lessons, 100) * SECONDS_A_LESSON:
        raise SystemExit("The import was too slow, or lost a lesson.")


if __name__ == "__main__":
    main()
