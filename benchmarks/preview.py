"""How long from saving an edit to seeing it in Chromium, under `serve`.

python benchmarks/preview.py [--edits 7] [--first-fence 10]
"""

import argparse
import contextlib
import multiprocessing
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import sample
from playwright.sync_api import Page, sync_playwright
from timing import LESSONPROOF, hardware, print_table

PROMISE_SECONDS = 0.5
_THINKING_SECONDS = 3
"""Between edits. Without `fork`, that is when spare workers load their libraries."""
# The page notes when it is parsed, so that the time is free of Playwright's polling.
_NOTE_THE_TIME = "addEventListener('DOMContentLoaded', () => { window.parsed = Date.now(); })"
_EXPERIMENTS = """\
import numpy as np
import pandas as pd

from engine import chart, experiment


@experiment
def rolls():
    dice = pd.Series(np.random.default_rng(0).integers(1, 7, 1000))
    return {"counts": dice.value_counts().sort_index().tolist()}


@experiment
def summary(rolls):
    return {"most": int(pd.Series(rolls["counts"]).max()), "word": "Experiment0."}


@chart(alt="Each face comes up about as often")
def faces(ax, rolls):
    ax.bar(range(1, 7), rolls["counts"])
    ax.set(xlabel="Chart0.", ylabel="Rolls")
"""
_LESSON = """\
# Dice

Sentence0. One face came up {{ summary.most }} times. {{ summary.word }}

{{ chart("faces") }}
"""
_FENCES = """\
# A slow start

```python run
import time

import pandas as pd

time.sleep({seconds})
table = pd.DataFrame({{"x": range(1000)}})
```

```python run
print("Fence" + "0.", table.x.mean())
```
"""
EDITS = (
    # What is edited, its file, its text there, and its text on the page.
    ("A sentence", "dice/lesson.md", "Sentence{}.", "Sentence{}."),
    ("A cheap experiment", "dice/experiments.py", "Experiment{}.", "Experiment{}."),
    ("A chart", "dice/experiments.py", "Chart{}.", "Chart{}."),
    ("The last fence, after a slow one", "slow/lesson.md", '" + "{}.', "Fence{}."),
)


@contextlib.contextmanager
def serving(course: Path, method: str) -> Iterator[str]:
    """Gives the address."""
    command = [*LESSONPROOF, "serve", "--course", str(course), "--port", "0"]
    environment = os.environ | {"LESSONPROOF_START_METHOD": method}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            assert server.stdout
            (address,) = re.findall(r"http://\S+", server.stdout.readline())
            next(line for line in server.stdout if line.startswith("Built"))
            yield address
        finally:
            server.terminate()


def delays(tab: Page, file: Path, typed: str, shown: str, edits: int) -> Iterator[float]:
    for edit in range(1, edits + 1):
        time.sleep(_THINKING_SECONDS)
        text = file.read_text("utf-8").replace(typed.format(edit - 1), typed.format(edit))
        saved = time.time()
        file.write_text(text, "utf-8")
        tab.wait_for_selector(f"main >> text={shown.format(edit)}", state="attached")
        yield tab.wait_for_function("window.parsed").json_value() / 1000 - saved


def measure(tab: Page, method: str, edits: int, first_fence: float) -> list[list[float]]:
    files = {
        "dice/lesson.md": _LESSON,
        "dice/experiments.py": _EXPERIMENTS,
        "slow/lesson.md": _FENCES.format(seconds=first_fence),
    }
    with tempfile.TemporaryDirectory() as folder:
        sample.write(Path(folder), files)
        with serving(Path(folder), method) as address:
            seconds = []
            for _, file, typed, shown in EDITS:
                tab.goto(f"{address}{Path(file).parent}/")
                seconds.append(list(delays(tab, Path(folder, file), typed, shown, edits)))
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=7)
    parser.add_argument("--first-fence", type=float, default=10, metavar="SECONDS")
    arguments = parser.parse_args()
    methods = [
        each for each in ("fork", "spawn") if each in multiprocessing.get_all_start_methods()
    ]
    print(hardware())
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.add_init_script(_NOTE_THE_TIME)
        columns = [measure(tab, each, arguments.edits, arguments.first_fence) for each in methods]
    print_table(
        ["Seconds from save to page: median (worst)", *(f"`{each}`" for each in methods)],
        (
            [edit[0], *(f"{statistics.median(each):.2f} ({max(each):.2f})" for each in row)]
            for edit, *row in zip(EDITS, *columns, strict=True)
        ),
    )
    slowest = max(statistics.median(each) for column in columns for each in column)
    print(f"\nslowest median / half a second: {slowest / PROMISE_SECONDS:.2f}")


if __name__ == "__main__":
    main()
