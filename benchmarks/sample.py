"""The course that the build benchmarks generate, in parts that any tool can put together."""

import random
from collections.abc import Iterable
from pathlib import Path

SENTENCE = "This sentence is edition"
"""Each lesson has it once, followed by a word that `edit_sentence` changes."""
ROWS = 5_000
SLOW_CELL_SECONDS = 3

HELPERS = """\
from pathlib import Path

import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

HELD_OUT = 0.25


def fit_tree(depth):
    rows = pd.read_csv(Path(__file__).with_name("data.csv"))
    train, test = train_test_split(rows, test_size=HELD_OUT, random_state=depth)
    columns = list(rows.columns[:-1])
    tree = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(train[columns], train.label)
    weights = pd.DataFrame({"feature": columns, "importance": tree.feature_importances_})
    return {"accuracy": tree.score(test[columns], test.label), "weights": weights}
"""
DRAW = 'ax.barh(fit["weights"].feature, fit["weights"].importance)'

_WORDS = (
    "the a model tree score split label feature row column we it learns predicts from each of "
    "held out training data error depth leaf threshold rain day chance baseline better than when "
    "because noise sample measure compare choose small large value and to in is that with"
)


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def data(seed: int = 0) -> str:
    draw = random.Random(seed)
    lines = ["a,b,c,d,e,f,label"]
    for _ in range(ROWS):
        row = [draw.gauss(0, 1) for _ in range(6)]
        label = row[0] + row[1] * row[2] + draw.gauss(0, 0.8) > 0
        lines.append(",".join([*(f"{value:.3f}" for value in row), str(int(label))]))
    return "\n".join(lines) + "\n"


def name(lesson: int) -> str:
    return f"lesson{lesson:04}"


def depth(lesson: int) -> int:
    return 3 + lesson % 12


def prose(lesson: int) -> str:
    """800 words under four headings, with emphasis, a list, two formulas and a listing."""
    draw, words = random.Random(lesson), _WORDS.split()

    def sentence() -> str:
        return " ".join(draw.choices(words, k=16)).capitalize() + "."

    def paragraph() -> str:
        return f"{sentence()} *{sentence()}* {sentence()}\n{sentence()} Call `fit` **first**."

    extras = [
        f"{SENTENCE} one.",
        rf"The rate is $p_{{{lesson}}} = \frac{{k}}{{n}}$, and the entropy is"
        f"\n\n$$\nH_{{{lesson}}} = -\\sum_i p_i \\log_2 p_i\n$$",
        "\n".join(f"- {sentence()}" for _ in range(2)),
        f"```python\ndef accuracy_{lesson}(labels, predictions):\n"
        "    right = sum(a == b for a, b in zip(labels, predictions))\n"
        "    return right / len(labels)\n```",
    ]
    parts = [f"# Lesson {name(lesson)}"]
    for heading, extra, paragraphs in zip(
        ("Question", "Method", "Result", "Limits"), extras, (3, 3, 3, 2), strict=True
    ):
        parts += [f"## {heading}", *(paragraph() for _ in range(paragraphs)), extra]
    return "\n\n".join(parts) + "\n"


def edit_sentence(file: Path) -> str:
    """Change one word, and return the sentence as the page must now show it."""
    before, _, after = file.read_text("utf-8").partition(f"{SENTENCE} ")
    sentence = f"{SENTENCE} {''.join(random.choices('bcdfghklmnp', k=10))}."
    file.write_text(before + sentence + after.partition(".")[2], "utf-8")
    return sentence


def replace(file: Path, old: str, new: str) -> None:
    text = file.read_text("utf-8")
    if old not in text:
        raise SystemExit(f"{file} no longer holds {old!r}, which this benchmark edits.")
    file.write_text(text.replace(old, new), "utf-8")


def slow_lesson(fence: str, lesson: int, edition: int) -> tuple[str, str]:
    """Prose and three cells, and what the last prints. Editions differ only in that last cell."""
    cells = (
        f"import time\n\ntime.sleep({SLOW_CELL_SECONDS})\nnumbers = list(range(100))",
        "total = sum(numbers)",
        f'print(f"The total is {{total + {edition}}}.")',
    )
    return prose(lesson) + fences(fence, cells), f"The total is {sum(range(100)) + edition}."


def fences(fence: str, cells: Iterable[str]) -> str:
    return "".join(f"\n```{fence}\n{cell}\n```\n" for cell in cells)


def shared_files() -> dict[str, str]:
    return {"helpers.py": HELPERS, "data.csv": data()}


def lessonproof_lesson(lesson: int, *, computes: bool) -> dict[str, str]:
    folder = name(lesson)
    if not computes:
        return {f"{folder}/lesson.md": prose(lesson)}
    return {
        f"{folder}/lesson.md": prose(lesson)
        + '\n{{ table(fit.weights) }}\n\n{{ chart("weights") }}\n\n'
        "The accuracy is {{ fit.accuracy | number(4) }}.\n",
        f"{folder}/experiments.py": "import helpers\nfrom engine import experiment\n\n\n"
        f"@experiment\ndef fit():\n    return helpers.fit_tree({depth(lesson)})\n",
        f"{folder}/charts.py": "from engine import chart\n\n\n"
        f'@chart(alt="The importance of each feature")\ndef weights(ax, fit):\n    {DRAW}\n',
    }


def plain_script(depths: Iterable[int]) -> str:
    """The same fits, tables and charts with no generator. It prints each accuracy."""
    return f"""\
import io
import helpers
from matplotlib.figure import Figure

for depth in {list(depths)}:
    fit = helpers.fit_tree(depth)
    fit["weights"].to_html(index=False)
    figure = Figure()
    ax = figure.add_subplot()
    {DRAW}
    figure.savefig(io.StringIO(), format="svg")
    print(f"{{fit['accuracy']:.4f}}")
"""
