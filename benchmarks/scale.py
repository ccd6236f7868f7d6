"""Time every command on a small and a large course, and a build beside a 1 GB data file.

python benchmarks/scale.py [--lessons 20 200 2000] [--gigabytes 1]
"""

import argparse
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import sample
from timing import LESSONPROOF, Cost, hardware, print_table, run, seconds_until, serving

COMPUTING = 2
"""So many lessons also have the experiment and the chart."""
NOTEBOOK = {
    "nbformat": 4,
    "nbformat_minor": 4,
    "metadata": {},
    "cells": [{"cell_type": "markdown", "metadata": {}, "source": sample.prose(0)}],
}


def lessonproof(folder: Path, *words: str, weigh: bool = False) -> Cost:
    return run([*LESSONPROOF, *words], folder, weigh=weigh)


def both_times(cost: Cost) -> str:
    return f"{cost.wall:.2f} ({cost.cpu:.2f})"


def written(site: Path) -> dict[Path, tuple[int, int]]:
    files = (path for path in site.rglob("*") if path.is_file())
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}


def measure(folder: Path, lessons: int) -> Iterator[tuple[str, object]]:
    def seconds(*words: str) -> str:
        return both_times(lessonproof(folder, *words))

    sample.write(folder, sample.shared_files())
    for lesson in range(lessons):
        sample.write(folder, sample.lessonproof_lesson(lesson, computes=lesson < COMPUTING))
    yield "`build`, cold: peak MB", round(lessonproof(folder, weigh=True).megabytes)
    shutil.rmtree(folder / "site")
    shutil.rmtree(folder / ".lessonproof")
    yield "`build`, cold", seconds()
    seconds()  # This one learns that the new pages have settled.
    yield "`build`, nothing changed", seconds()
    before = written(folder / "site")
    text = folder / sample.name(0) / "lesson.md"
    sentence = sample.edit_sentence(text)
    yield "`build`, one sentence", seconds()
    changed = [path for path, now in written(folder / "site").items() if before[path] != now]
    holding = sum(sentence.split()[-1][:-1].encode() in path.read_bytes() for path in changed)
    yield "Files that it rewrote; that hold it", f"{len(changed)}; {holding}"
    sample.edit_sentence(text)
    yield "`build`, one sentence: peak MB", round(lessonproof(folder, weigh=True).megabytes)
    with text.with_name("charts.py").open("a") as charts:
        charts.write('    ax.set_xlabel("Importance")\n')
    yield "`build`, one chart", seconds()
    yield "`build --only`", seconds("--only", sample.name(0))
    for words in (["check"], ["diff"], ["accept", "--pin"], ["fetch"]):
        yield f"`{' '.join(words)}`", seconds(*words)
    yield from serve(folder, text)
    yield "`new-lesson`", seconds("new-lesson", "Another")
    sample.write(folder, {"notes.ipynb": json.dumps(NOTEBOOK)})
    yield "`import`", seconds("import", "notes.ipynb")
    yield "`new`", seconds("new", f"../new-{lessons}")


def serve(folder: Path, text: Path) -> Iterator[tuple[str, float]]:
    start = time.perf_counter()
    with serving(LESSONPROOF, folder) as address:
        page = f"{address}{text.parent.name}/"
        yield "`serve`, to the first page", seconds_until(sample.SENTENCE, page, start)
        start = time.perf_counter()
        yield "`serve`, from save to page", seconds_until(sample.edit_sentence(text), page, start)


def large_file(folder: Path, gigabytes: float) -> Iterator[tuple[str, str]]:
    code = (
        "from engine import experiment\n\n@experiment\ndef first():\n"
        '    return open("large.bin", "rb").read(1)[0]\n'
    )
    sample.write(folder, {"one/lesson.md": "{{ first }}", "one/experiments.py": code})
    path, block = folder / "one" / "large.bin", bytes(1_000_000)
    with path.open("wb") as file:
        file.writelines(block for _ in range(int(1000 * gigabytes)))
    time.sleep(0.1)  # A file written within this tick of the clock is hashed again to be safe.
    yield "Cold", both_times(lessonproof(folder))
    yield "Nothing changed", both_times(lessonproof(folder))
    sample.write(folder, {"one/lesson.md": "It starts with {{ first }}."})
    yield "One sentence", both_times(lessonproof(folder))
    before = path.stat()
    with path.open("r+b") as file:
        file.write(b"\x07")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    yield "One byte edited, size and time kept", both_times(lessonproof(folder))
    assert ">7</data>" in (folder / "site/one/index.html").read_text("utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", type=int, nargs="+", default=[20, 200, 2000])
    parser.add_argument("--gigabytes", type=float, default=1)
    arguments = parser.parse_args()
    print(hardware())
    with tempfile.TemporaryDirectory() as name:
        columns = [dict(measure(Path(name, str(size)), size)) for size in arguments.lessons]
        print_table(
            ["Wall (CPU) seconds", *(f"{size:,} lessons" for size in arguments.lessons)],
            ([work, *(column[work] for column in columns)] for work in columns[0]),
        )
        rows = large_file(Path(name, "large"), arguments.gigabytes)
        print_table([f"With a {arguments.gigabytes:g} GB data file", "Wall (CPU) seconds"], rows)


if __name__ == "__main__":
    main()
