"""Write the report template out as a course that answers one question."""

import json
import pickle
import re
import shutil
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

import tomlkit

from engine.ml.audit.question import Question
from engine.ml.tables.options import ReadOptions
from engine.resources import bundled

if TYPE_CHECKING:
    from engine.ml.audit.study import Study

LESSON = "01-report"
_TEMPLATE = bundled("templates") / "report"
_CONSTANT = re.compile(r"^([A-Z]+) = .*", re.M)
# The template marks the blocks and lines that only some reports have.
_BLOCK = re.compile(
    r"^(?:#|<!--) only: (\w+)(?: -->)?\n(.*?)^(?:#|<!--) end only(?: -->)?\n", re.M | re.S
)
_LINE = re.compile(r"^(.*)  # only: (\w+)\n", re.M)

_LOAD_THE_STUDY = """import pickle


def load_study():
    with open("study.pickle", "rb") as file:
        return pickle.load(file)
"""


def write_editable(folder: Path, table: Path, reading: ReadOptions, question: Question) -> Path:
    """Write a course that reads its own copy of the table, and return that copy."""
    _write_template(folder, question)
    copy = folder / f"table{table.suffix.lower() if table.suffix[1:].isalnum() else ''}"
    # A course takes some endings for code or prose, and would not notice such a file changing.
    if copy.suffix in (".py", ".md"):
        copy = copy.with_suffix(".csv")
    shutil.copyfile(table, copy)
    values = {"TABLE": repr(copy.name), "READING": _call(reading), "QUESTION": _call(question)}
    source = (_TEMPLATE / "source.py").read_text(encoding="utf-8")
    source = _CONSTANT.sub(lambda line: f"{line[1]} = {values[line[1]]}", source)
    _write(folder / "source.py", source)
    _write(folder / ".gitignore", f"# These hold the table's rows.\n/{copy.name}\n/.lessonproof/\n")
    return copy


def write_throwaway(folder: Path, study: "Study") -> None:
    """Write a course around a study that is already prepared, so the table is read only once."""
    _write_template(folder, study.question)
    with (folder / "study.pickle").open("wb") as file:
        pickle.dump(study, file, pickle.HIGHEST_PROTOCOL)
    _write(folder / "source.py", _LOAD_THE_STUDY)


def _write_template(folder: Path, question: Question) -> None:
    mode = "trained" if question.score is None else "scored"
    wanted = {mode, "time" if question.time else "", "rows" if question.show_rows else "aggregates"}
    title = f"Predicting {question.target}"
    (folder / LESSON).mkdir(parents=True)
    _write(folder / "course.toml", tomlkit.dumps({"title": "Evaluation report", "kind": "report"}))
    shutil.copyfile(_TEMPLATE / f"{mode}.py", folder / "fixtures.py")
    for name in ("experiments.py", "charts.py", "lesson.md"):
        text = (_TEMPLATE / LESSON / name).read_text(encoding="utf-8")
        text = _BLOCK.sub(lambda block: block[2] if block[1] in wanted else "", text)
        text = _LINE.sub(lambda line: f"{line[1]}\n" if line[2] in wanted else "", text)
        if name == "lesson.md":  # JSON's quoting is YAML's too
            text = f"---\ntitle: {json.dumps(title, ensure_ascii=False)}\n---\n{text}"
        _write(folder / LESSON / name, text.rstrip() + "\n")


def _call(record: Question | ReadOptions) -> str:
    """Spell the record as code, leaving out what it has by default."""
    given = [
        f"{field.name}={value!r}"
        for field in fields(record)
        if (value := getattr(record, field.name)) not in (field.default, [])
    ]
    return f"{type(record).__name__}({', '.join(given)})"


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")
