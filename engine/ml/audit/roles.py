"""The jobs that a question gives to a table's columns, checked against the table."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.ml.audit.columns import Kind
from engine.ml.audit.question import Question
from engine.ml.tables._layout import LeftOutRows
from engine.ml.tables._name_matching import find_name
from engine.ml.tables.reader import Table

_UNUSABLE = {"empty": "no values", "constant": "one value only", "free text": "free text"}


def with_exact_names(question: Question, table: Table) -> Question:
    """Spell each column as the table does, refusing one that can't do its job."""

    def exact(name: str | None) -> str | None:
        return None if name is None else find_name(name, table.names)

    found = replace(
        question,
        target=find_name(question.target, table.names),
        time=exact(question.time),
        group=exact(question.group),
        score=exact(question.score),
        keep=[find_name(name, table.names) for name in question.keep],
        drop=[find_name(name, table.names) for name in question.drop],
    )
    named = [found.target, found.time, found.group, found.score, *{*found.keep}, *{*found.drop}]
    if twice := [name for name in named if name is not None and named.count(name) > 1]:
        raise ValueError(f"{twice[0]!r} is given two jobs. Name a different column for each.")
    for name, kinds, need in [
        (found.score, "ifb", "--score needs numbers, higher for the positive class"),
        (found.time, "ifM", "--time needs dates such as 2024-01-31, or numbers that rise"),
    ]:
        if name is not None and table.frame[name].dtype.kind not in kinds:
            raise ValueError(f"{need}, and {name!r} holds something else. Name another column.")
    return found


def roles(question: Question) -> dict[str, str]:
    """Return the job of each column that has one."""
    names = [question.target, question.score, question.time, question.group]
    jobs = zip(names, ["target", "score", "time", "group"], strict=True)
    return {name: job for name, job in jobs if name is not None}


def complete_rows(
    frame: pd.DataFrame, question: Question
) -> tuple[NDArray[np.bool_], list[LeftOutRows]]:
    """Say which rows have a value in every column that has a job, and count the others."""
    complete, reasons = np.ones(len(frame), dtype=bool), []
    for name, job in roles(question).items():
        lacking = complete & frame[name].isna().to_numpy()
        reasons.append(LeftOutRows(f"No value for the {job}", int(lacking.sum())))
        complete &= ~lacking
        if not complete.any():
            raise ValueError(f"{name!r} is empty in every usable row. Name another --{job}.")
    if question.group is not None and frame[question.group][complete].nunique() < 2:
        raise ValueError(f"{question.group!r} puts every row in one group. Name another --group.")
    return complete, reasons


def settled_uses(question: Question, kinds: dict[str, Kind]) -> dict[str, str]:
    """Say what becomes of each column that is no candidate for a feature."""
    uses = {
        name: f"Left out: {_UNUSABLE[kind]}"
        for name, kind in kinds.items()
        if kind in _UNUSABLE and name not in question.keep
    }
    if question.score is not None:
        uses = dict.fromkeys(kinds, "Left out: not needed")
    uses |= dict.fromkeys(question.drop, "Left out: as asked")
    return uses | {name: f"The {job}" for name, job in roles(question).items()}
