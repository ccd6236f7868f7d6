"""What the benchmarks share: timing a call or a command, and printing a table."""

import contextlib
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import psutil

ROOT = Path(__file__).resolve().parents[1]
LESSONPROOF = (sys.executable, str(ROOT / "build.py"))
Value = TypeVar("Value")
Command = Sequence[str | Path]


def timed(work: Callable[..., Value], /, *args: Any, **options: Any) -> tuple[float, Value]:
    """The CPU seconds of one call, and what it returned."""
    start = time.process_time()
    value = work(*args, **options)
    return time.process_time() - start, value


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Of the quickest call, which other work on the machine disturbed least."""
    return min(timed(work)[0] for _ in range(repeats))


class Cost(NamedTuple):
    wall: float
    cpu: float
    """Of the command and every process that it waited for."""
    megabytes: float = 0
    output: str = ""


def run(
    command: Command, folder: Path, environment: Mapping[str, str] = {}, *, weigh: bool = False
) -> Cost:
    """Time a command that must succeed. Weighing its memory slows a short run, so time another."""
    variables = os.environ | environment
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start = time.perf_counter()
        process = psutil.Popen(
            command, cwd=folder, env=variables, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        megabytes = _peak_megabytes(process) if weigh else 0
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.wait()
        log.seek(0)
        output = log.read()
    if status:
        raise SystemExit(f"{' '.join(map(str, command))} failed in {folder}:\n{output[-3000:]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, megabytes, output)


def _peak_megabytes(root: psutil.Process) -> float:
    """Of all its processes together, with shared pages counted once."""
    peak, start = 0, time.perf_counter()
    while root.status() != psutil.STATUS_ZOMBIE:
        with contextlib.suppress(psutil.Error):
            sizes = [process.memory_full_info() for process in (root, *root.children(True))]
            peak = max(peak, sum(getattr(size, "pss", size.uss) for size in sizes))
        # A large process is slow to weigh, and a long run is timed while it is weighed.
        time.sleep(0.002 + peak / 1e10 + min((time.perf_counter() - start) / 50, 0.25))
    return peak / 1e6


@contextlib.contextmanager
def serving(command: Command, folder: Path, environment: Mapping[str, str] = {}) -> Iterator[str]:
    """The address of a preview, while it runs."""
    variables = os.environ | environment
    with subprocess.Popen(
        [*command, "serve", "--port", "0"],
        cwd=folder,
        env=variables,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            assert server.stdout
            words = (word for line in server.stdout for word in line.split())
            yield next(word for word in words if word.startswith("http://127.0.0.1"))
        finally:
            server.terminate()


def seconds_until(text: str, address: str, start: float) -> float:
    """From `start` until the page at this address holds the text."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while time.perf_counter() - start < 300:
        with contextlib.suppress(urllib.error.HTTPError):  # There is no page at first.
            if text.encode() in opener.open(address).read():
                return time.perf_counter() - start
        time.sleep(0.01)
    raise SystemExit(f"The preview never showed {text!r}.")


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(c.wall for c in costs), statistics.median(c.cpu for c in costs))


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for docs/performance.md. Each row is printed as soon as it is known."""
    print(f"\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
    for row in rows:
        cells = (f"{cell:,.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def hardware() -> str:
    return (
        f"{os.cpu_count()} {platform.machine()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}, load {psutil.getloadavg()[0]:.1f} at the start"
    )
