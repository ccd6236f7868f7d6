"""Build one generated course with Lessonproof and with its peers, turn and turn about.

    python benchmarks/peers.py --tools ~/peer-tools [--peers zensical mkdocs] [--runs 5]

With all four peers this takes about eleven minutes, nearly half of them Quarto's.
"""

import argparse
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import sample
from peer_tools import TOOLS, install, installed_version
from timing import Cost, hardware, median, print_table, run, seconds_until, serving

LESSONS, PROSE_LESSONS, EDITED = 12, 200, 5
ENOUGH_SECONDS = 12
"""A tool that has spent this long on one row repeats it no more."""
SCRIPT, SPAWN = "Plain script", "Lessonproof with spawn"
COLD = f"{LESSONS} lessons, cold"
LAST_FENCE = f"The last fence edited, after one of {sample.SLOW_CELL_SECONDS} s"

Answers = dict[int, str]
"""The accuracy at each depth."""


class Site:
    """One tool's copy of the course."""

    def __init__(self, name: str, tools: Path, folder: Path) -> None:
        self.tool = TOOLS[name]
        self.folder = folder / name
        # A home of its own keeps the user's settings out. Every tool may use one thread per fit.
        self.environment = install(name, tools) | {
            "HOME": str(folder / f"{name}-home"),
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        if name != "lessonproof":
            self.environment["PYTHONPATH"] = str(self.folder)
        self.command = self.tool.command
        self.depths: list[int] = []
        self.edition = 0
        Path(self.environment["HOME"]).mkdir(exist_ok=True)

    def start(self, lessons: int, *, computes: bool) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        shared = sample.shared_files() if computes else {}
        sample.write(self.folder, self.tool.files(lessons, computes) | shared)
        self.depths = [sample.depth(lesson) for lesson in range(lessons)]

    def path(self, pattern: str, lesson: int = EDITED) -> Path:
        return self.folder / pattern.format(sample.name(lesson))

    def edit_code(self, answers: Answers) -> None:
        """To a depth that no lesson has had, which no cache can hold, and with another result."""
        old = self.depths[EDITED]
        new = next(d for d in answers if d > max(self.depths) and answers[d] != answers[old])
        sample.replace(self.path(self.tool.code), f"fit_tree({old})", f"fit_tree({new})")
        self.depths[EDITED] = new

    def edit_last_fence(self) -> str:
        """Return what the page must now say. The first call writes the whole lesson."""
        self.edition += 1
        text, printed = sample.slow_lesson(self.tool.fence, EDITED, self.edition)
        self.path(self.tool.source).write_text(self.tool.preamble + text, "utf-8")
        return printed

    def build(self, *, weigh: bool = False) -> Cost:
        return run(self.command, self.folder, self.environment, weigh=weigh)

    def html(self, lesson: int) -> str:
        return self.path(self.tool.page, lesson).read_text("utf-8")

    def wrong_pages(self, answers: Answers) -> int:
        """How many lack the right number, the table or the chart."""
        wrong = 0
        for lesson, depth in enumerate(self.depths):
            html = self.html(lesson)
            number = re.search(r"The accuracy is (?:<data[^>]*>)?(0\.\d{4})", html)
            chart = re.search(r"<img[^>]*(_images|figure-html)/|<svg[^>]*(pt\"|role=\"img)", html)
            wrong += not (number and number[1] == answers[depth] and chart and "<table" in html)
        return wrong


class Script(Site):
    """The reference: the same experiments with no generator, in Lessonproof's environment."""

    def __init__(self, tools: Path, folder: Path) -> None:
        super().__init__("lessonproof", tools, folder)
        self.folder = folder / "script"
        self.start(LESSONS, computes=True)
        self.command = ("python", "-c", sample.plain_script(self.depths))

    def wrong_pages(self, answers: Answers) -> int:
        return 0

    def answers(self, edits: int) -> Answers:
        """For every lesson, and for this many edits of code with some to spare."""
        depths = range(min(self.depths), max(self.depths) + 5 + edits)
        printed = run(("python", "-c", sample.plain_script(depths)), self.folder, self.environment)
        return dict(zip(depths, printed.output.split(), strict=True))


Work = Callable[[Site, bool], Cost]


def check(site: Site, holds: bool) -> None:
    if not holds:
        raise SystemExit(f"{site.tool.title}'s pages lack the result: see {site.folder}")


def works(answers: Answers) -> dict[str, Work]:
    def cold(site: Site, weigh: bool) -> Cost:
        site.start(LESSONS, computes=True)
        return unchanged(site, weigh)

    def unchanged(site: Site, weigh: bool) -> Cost:
        cost = site.build(weigh=weigh)
        check(site, not site.wrong_pages(answers))
        return cost

    def sentence(site: Site, weigh: bool) -> Cost:
        edited = sample.edit_sentence(site.path(site.tool.source))
        cost = unchanged(site, weigh)
        check(site, edited in site.html(EDITED))
        return cost

    def code(site: Site, weigh: bool) -> Cost:
        site.edit_code(answers)
        return unchanged(site, weigh)

    def prose(site: Site, weigh: bool) -> Cost:
        site.start(PROSE_LESSONS, computes=False)
        cost = site.build(weigh=weigh)
        check(site, all(sample.SENTENCE in site.html(n) for n in range(PROSE_LESSONS)))
        return cost

    return {
        f"{PROSE_LESSONS} lessons of prose, cold": prose,
        COLD: cold,
        f"{LESSONS} lessons, nothing changed": unchanged,
        "One sentence edited": sentence,
        "One lesson's code edited": code,
    }


def last_fence(site: Site, weigh: bool) -> Cost:
    printed = site.edit_last_fence()
    cost = site.build(weigh=weigh)
    check(site, printed in site.html(EDITED))
    return cost


def last_fence_in_preview(site: Site, runs: int) -> Cost:
    """From the save to the changed page over HTTP. Only the wall time is known."""
    seconds = []
    with serving(site.command, site.folder, site.environment) as address:
        page = f"{address}{sample.name(EDITED)}/"
        for _ in range(runs + 1):
            start = time.perf_counter()
            seconds.append(seconds_until(site.edit_last_fence(), page, start))
            time.sleep(sample.SLOW_CELL_SECONDS + 1)  # For the clean run that confirms the page.
    return median([Cost(wall, 0) for wall in seconds[1:]])  # The first starts the lesson's shell.


def measure(work: Work, sites: dict[str, Site], runs: int) -> dict[str, Cost]:
    """The first round weighs memory. Its time counts only for work too slow to repeat."""
    costs = {title: [work(site, True)] for title, site in sites.items()}
    for _ in range(runs):
        for title, site in sites.items():
            if sum(cost.wall for cost in costs[title]) < ENOUGH_SECONDS:
                costs[title].append(work(site, False))
    return {
        title: median(later or [first])._replace(megabytes=first.megabytes)
        for title, (first, *later) in costs.items()
    }


def stale_pages(
    sites: dict[str, Site], script: Script, files: dict[str, str], edits: int
) -> dict[str, int]:
    """How many of each tool's pages differ from the script's, after a change to a shared file."""
    sample.write(script.folder, files)
    answers = script.answers(edits)
    for site in sites.values():
        sample.write(site.folder, files)
        site.build()
    return {title: site.wrong_pages(answers) for title, site in sites.items()}


def report(
    costs: dict[str, dict[str, Cost]], stale: dict[str, dict[str, int]], titles: list[str]
) -> None:
    ours, *peers = titles
    never_stale = [peer for peer in peers if not any(pages[peer] for pages in stale.values())]

    def ratio(values: dict[str, float], rivals: list[str]) -> str:
        best = min(rivals, key=values.__getitem__, default=None)
        return f"{values[best] / values[ours]:.2f}x {best}" if best else "none"

    for field, unit in (("wall", "Wall seconds"), ("cpu", "CPU seconds"), ("megabytes", "Peak MB")):
        rows = []
        for work, cost in costs.items():
            values = {title: getattr(one, field) for title, one in cost.items()}
            if values[ours]:
                cells = [values.get(title, "") for title in [*titles, SCRIPT]]
                rows.append([work, *cells, ratio(values, peers), ratio(values, never_stale)])
        ratios = ["Best right peer / ours", "Best never-stale peer / ours"]
        print_table([unit, *titles, SCRIPT, *ratios], rows)
    print_table(
        ["Pages after a rebuild", *titles],
        (
            [change, *(f"{n} of {LESSONS} stale" if n else "current" for n in pages.values())]
            for change, pages in stale.items()
        ),
    )
    print(
        "\nEvery tool's pages were right after every timed run. A never-stale peer is also right "
        "in the last table.\nThe rows for `spawn` and `serve` repeat the peers' builds from the "
        f"row above. The previews of {', '.join(peers)} were not timed."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    peers = list(TOOLS)[1:]
    parser.add_argument("--tools", type=Path, required=True, help="where to install the tools")
    parser.add_argument("--peers", nargs="+", choices=peers, default=peers)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    tools, names = arguments.tools.resolve(), ["lessonproof", *arguments.peers]
    print(hardware())
    folder = Path(tempfile.mkdtemp(prefix="peers-"))  # Kept after a failure, to look into.
    sites = {TOOLS[name].title: Site(name, tools, folder) for name in names}
    print(", ".join(f"{TOOLS[name].title} {installed_version(name, tools)}" for name in names))
    ours, runs = TOOLS["lessonproof"].title, arguments.runs
    script, spawning = Script(tools, folder), Site("lessonproof", tools, folder)
    spawning.folder = folder / "spawn"
    spawning.environment["LESSONPROOF_START_METHOD"] = "spawn"
    for site in sites.values():  # Compile bytecode, list fonts and warm the file cache.
        site.start(1, computes=True)
        site.build()

    costs = {}
    for title, work in works(script.answers(runs + 1)).items():
        others = {SPAWN: spawning, SCRIPT: script} if title == COLD else {}
        costs[title] = measure(work, sites | others, runs)
        if title == COLD:
            costs["The same, ours with `spawn`"] = costs[COLD] | {ours: costs[COLD][SPAWN]}
    changes = {
        "The helper changes": {"helpers.py": sample.HELPERS.replace("0.25", "0.4")},
        "The data changes": {"data.csv": sample.data(seed=1)},
    }
    stale = {title: stale_pages(sites, script, files, runs + 1) for title, files in changes.items()}
    for site in sites.values():  # Give each its slow lesson.
        last_fence(site, False)
    costs[LAST_FENCE] = measure(last_fence, sites, runs)
    previewed = last_fence_in_preview(sites[ours], runs)
    costs["The same, ours in `serve`"] = costs[LAST_FENCE] | {ours: previewed}
    report(costs, stale, list(sites))
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
