"""Time a lesson of 40 running fences against one of 400. Each makes and shows a frame.

python benchmarks/fences.py [--fences 40 400] [--rows 1000]
"""

import argparse
import tempfile
from pathlib import Path

from timing import LESSONPROOF, hardware, print_table, run

OPENING = "# Frames\n\n```python run\nimport numpy as np\nimport pandas as pd\n```\n"
STEP = """
```python run
frame_{n} = pd.DataFrame(np.random.rand({rows}, 3), columns=["a", "b", "c"])
mean_{n} = frame_{n}.a.mean()
frame_{n}.head()
```

The mean is {{{{ mean_{n} | number(2) }}}}.
"""


def seconds(fences: int, rows: int) -> tuple[float, float]:
    """Of a first build, and of one after an edit to the prose."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lesson = folder / "course" / "01-frames" / "lesson.md"
        lesson.parent.mkdir(parents=True)
        text = OPENING + "".join(STEP.format(n=n, rows=rows) for n in range(fences))
        command = [*LESSONPROOF, "--course", "course"]
        lesson.write_text(text, "utf-8")
        first = run(command, folder)
        lesson.write_text(f"{text}\nOne more sentence.\n", "utf-8")
        return first.wall, run(command, folder).wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fences", type=int, nargs=2, default=[40, 400])
    parser.add_argument("--rows", type=int, default=1000)
    arguments = parser.parse_args()
    print(hardware())
    few, many = arguments.fences
    times = zip(*(seconds(fences, arguments.rows) for fences in (0, few, many)), strict=True)
    print_table(
        [
            "Seconds",
            "Imports alone",
            f"{few} fences",
            f"{many} fences",
            "Ratio",
            "Less the imports",
        ],
        (
            [name, none, short, long, long / short, (long - none) / (short - none)]
            for name, (none, short, long) in zip(["First build", "Prose edit"], times, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
