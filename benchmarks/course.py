"""Time a copy of the built-in course after each kind of edit, and on request from cold.

    python benchmarks/course.py [--cold] [--offline]

Without --cold it copies the cache of your last build, and first computes what is missing.
"""

import argparse
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import sample
from timing import LESSONPROOF, ROOT, Command, Cost, hardware, median, print_table, run

COURSE = ROOT / "lessons"
CACHE = ".lessonproof"
_RAN = re.compile(r"^ran (.+?) \(.*\)(?: for (\S+))? in ([\d.]+) s$", re.MULTILINE)


def cold(build: Command, folder: Path) -> None:
    costs = {}
    for method in ("spawn", "fork"):
        for made in (folder / "lessons" / CACHE, folder / "site"):
            shutil.rmtree(made, ignore_errors=True)
        costs[method] = run(build, folder, {"LESSONPROOF_START_METHOD": method}, weigh=True)
    fork = costs["fork"]
    print_table(
        ["Cold", "Nodes", "Wall seconds", "CPU seconds", "Peak MB", "Times `fork`"],
        (
            [
                f"`{method}`",
                len(nodes_run(c)),
                c.wall,
                c.cpu,
                round(c.megabytes),
                c.wall / fork.wall,
            ]
            for method, c in reversed(costs.items())
        ),
    )
    nodes = [(float(s), name, place or "shared") for name, place, s in _RAN.findall(fork.output)]
    print_table(["Seconds", "Longest nodes", "Lesson"], sorted(nodes, reverse=True)[:8])
    lessons: Counter[str] = Counter()
    for seconds, _, place in nodes:
        lessons[place] += round(10 * seconds)
    print("\nSeconds by lesson:", ", ".join(f"{p} {s / 10:.0f}" for p, s in lessons.most_common()))


def nodes_run(cost: Cost) -> list[str]:
    return [line.split()[1] for line in cost.output.splitlines() if line.startswith("ran ")]


def edits(build: Command, folder: Path) -> Iterator[list[object]]:
    """One change after another, each with what its build ran. It ends by moving the folder."""
    course, packages = folder / "lessons", folder.with_name("site-packages")
    packages.mkdir()

    def rebuilt(change: str) -> list[object]:
        cost = run(build, folder, {"PYTHONPATH": str(packages)})
        names = nodes_run(cost)
        return [change, len(names), cost.wall, ", ".join(names[:4]) + ", …" * (len(names) > 4)]

    rebuilt("")
    experiments = course / "06-metrics" / "experiments.py"
    with experiments.open("a", encoding="utf-8") as code:
        code.write("\n\ndef unused() -> int:\n    return 1\n")
    yield rebuilt("A new unused function")

    sample.write(course, {"marks.csv": "student,mark\nAda,90\n"})
    yield rebuilt("An unrelated file")

    package = {
        "unrelated.py": "",
        "unrelated-1.0.dist-info/METADATA": "Name: unrelated\nVersion: 1.0\n",
        "unrelated-1.0.dist-info/RECORD": "unrelated.py,,\n",
    }
    sample.write(packages, package)
    yield rebuilt("An unrelated installed package")

    sample.replace(experiments, "np.linspace(0, 1, 51)", "np.linspace(0, 1, 101)")
    yield rebuilt("One experiment edited, which feeds a chart")

    sample.replace(course / "fixtures.py", "test_size=0.3", "test_size=3 / 10")
    yield rebuilt("The fixture that splits the data, edited to give the same value")

    renumber(course)
    yield rebuilt("Every lesson renumbered")

    folder.with_name("deeper").mkdir()
    folder = folder.rename(folder.with_name("deeper") / "moved")
    yield rebuilt("The course moved")


def renumber(course: Path) -> None:
    """From 01 to 101 and so on, wherever a link or a setting names the folder too."""
    for lesson in list(course.glob("[0-9]*")):
        lesson.rename(course / f"1{lesson.name}")
        for file in [course / "course.toml", *course.rglob("*.md")]:
            text = file.read_text("utf-8")
            file.write_text(text.replace(f"{lesson.name}/", f"1{lesson.name}/"), "utf-8")


def sentences(build: Command, folder: Path) -> None:
    nothing, unchanged, edited = [], [], {}
    for file in sorted(folder.glob("lessons/*/lesson.md")):
        with file.open("a", encoding="utf-8") as text:
            text.write(f"\n{sample.SENTENCE} one.\n")
        run(build, folder)
        costs = []
        for _ in range(3):
            sentence = sample.edit_sentence(file)
            costs.append(run(build, folder))
            page = folder / "site" / file.parent.name.partition("-")[2] / "index.html"
            assert sentence in page.read_text("utf-8")
            assert "(0 computed" in costs[-1].output
            unchanged.append(run(build, folder))
            assert "Nothing changed" in unchanged[-1].output
            nothing.append(run([sys.executable, "-c", "pass"], folder))
        edited[file.parent.name] = median(costs)
    slowest, unit = max(edited, key=lambda name: edited[name].wall), median(nothing)
    rows = {
        "`python -c pass`": unit,
        "Nothing changed": median(unchanged),
        "One sentence, median lesson": median([*edited.values()]),
        f"One sentence, slowest lesson ({slowest})": edited[slowest],
    }
    print_table(
        ["Work", "Wall ms", "CPU ms", "Times `python -c pass`"],
        ([name, 1000 * c.wall, 1000 * c.cpu, c.wall / unit.wall] for name, c in rows.items()),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cold", action="store_true", help="also from nothing: takes minutes")
    parser.add_argument("--offline", action="store_true", help="as for a build")
    arguments = parser.parse_args()
    build = [*LESSONPROOF, *["--offline"] * arguments.offline]
    print(hardware())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "work")
        left_out = shutil.ignore_patterns(*[CACHE] * arguments.cold)
        shutil.copytree(COURSE, folder / "lessons", ignore=left_out)
        if arguments.cold:
            cold(build, folder)
        sentences(build, folder)
        print_table(["Change", "Nodes rerun", "Wall seconds", "Which"], edits(build, folder))


if __name__ == "__main__":
    main()
