"""From a table and a question to rows that are safe to model. Nothing here fits a model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.ml.audit.columns import Kind, as_feature, kind_of, repeats
from engine.ml.audit.overview import Column, Overview, Part, Screening
from engine.ml.audit.periods import periods_of
from engine.ml.audit.question import Question
from engine.ml.audit.roles import complete_rows, roles, settled_uses, with_exact_names
from engine.ml.audit.screening import MOST_FEATURES, Screened, screen_columns
from engine.ml.audit.splits import NO_PART, Cases, Positions, sample_rows, split_rows
from engine.ml.audit.suspects import Twins, find_twins
from engine.ml.audit.target import read_target, require_both_classes
from engine.ml.tables._layout import LeftOutRows
from engine.ml.tables.reader import Table

TRAINING, VALIDATION, TEST = range(3)
MOST_TRAINING_ROWS = 200_000
MOST_TRAINING_CELLS = 6_000_000
_SHARES = (0.6, 0.2, 0.2)
_PART_NAMES = ("Training", "Validation", "Test")

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Study:
    """The rows to work on. `rows` has the features, and the suspects and copies to compare with.

    Rows are indexed by their position in the table that was read. Only when the question asks to
    show rows are there `open_rows`, whose target is blank, and `keys` to name rows by.
    """

    question: Question
    overview: Overview
    rows: pd.DataFrame
    features: list[str]
    cases: Cases
    parts: Positions
    is_copy: Mask
    periods: pd.Categorical | None
    open_rows: pd.DataFrame
    keys: pd.Series | None

    def where(self, *parts: int, copies: bool = False) -> Positions:
        """Return the positions of the rows in these parts."""
        return np.flatnonzero(np.isin(self.parts, parts) & (copies | ~self.is_copy))


def prepare_study(table: Table, question: Question) -> Study:
    """Check the question against the table, look for leaks, and split and sample the rows."""
    question, frame = with_exact_names(question, table), table.frame
    target, truth = read_target(frame[question.target], question.positive)
    complete, left_out = complete_rows(frame, question)
    require_both_classes(target, truth[complete])
    distinct = {name: int(frame[name].nunique()) for name in frame}
    kinds = {name: kind_of(frame[name], distinct[name]) for name in frame}
    uses = settled_uses(question, kinds)
    times = None if question.time is None else frame[question.time]
    groups = None if question.group is None else pd.factorize(frame[question.group])[0]
    cases = Cases(truth, None if times is None else times.to_numpy(), groups)

    twins = _twins(frame, truth, complete, kinds, question)
    require_both_classes(target, truth[complete & ~twins.is_copy])
    parts = _split(cases, complete, twins, question)
    used = (parts != NO_PART) & ~twins.is_copy
    stranded = complete & ~used & ~twins.is_copy
    left_out += [
        LeftOutRows("An exact copy of an earlier row", int(twins.is_copy.sum())),
        LeftOutRows("Its group is on another side of the split by time", int(stranded.sum())),
    ]

    if question.score is None:
        candidates = {n: as_feature(frame[n], kinds[n], times) for n in frame if n not in uses}
        rows = pd.DataFrame(candidates, index=frame.index, copy=False)
        fitted = _training_sample(truth, used & (parts == TRAINING), rows.shape[1], question.seed)
        repeating = {n for n in rows if kinds[n] == "identifier" and repeats(frame[n])}
        screened = screen_columns(rows[fitted], truth[fitted], kinds, repeating, question)
        suspects = [*(s.name for s in screened.findings.giveaways), *screened.findings.identifiers]
        rows = rows[list(dict.fromkeys([*screened.features, *suspects]))]
    else:
        rows, fitted = frame[[question.score]].astype(np.float64), np.zeros_like(used)
        screened = Screened([], {}, Screening())

    periods = None if times is None else periods_of(times.where(used))
    uses |= screened.uses
    overview = Overview(
        target=target,
        time=question.time,
        group=question.group,
        score=question.score,
        file_rows=len(frame),
        file_columns=len(table.names),
        used=_part("All", truth, used),
        columns=tuple(
            Column(n, kinds[n], float(frame[n].isna().mean()), distinct[n], uses[n]) for n in frame
        ),
        unread=tuple(name for name in table.names if name not in frame),
        left_out=(*table.left_out, *(reason for reason in left_out if reason.rows)),
        notes=table.notes,
        parts=tuple(
            _part(name, truth, used & (parts == number), times)
            for number, name in enumerate(_PART_NAMES)
            if (parts == number).any()
        ),
        periods=()
        if periods is None
        else tuple(_part(name, truth, periods == name) for name in periods.categories),
        fitted_rows=int(fitted.sum()),
        copies=int(twins.is_copy.sum()),
        twins_across=int(
            np.isin(twins.numbers[parts == TEST], twins.numbers[parts == TRAINING]).sum()
        ),
        screening=screened.findings,
    )
    kept = fitted | (parts > TRAINING) | (twins.is_copy & (parts == TRAINING))
    is_open = frame[question.target].isna().to_numpy() & (question.show_rows > 0)
    return Study(
        question,
        overview,
        rows[kept],
        screened.features,
        cases.take(kept),
        parts[kept],
        twins.is_copy[kept],
        None if periods is None else periods[kept],
        rows[is_open],
        _keys(frame, kinds, question) if question.show_rows else None,
    )


def _twins(
    frame: pd.DataFrame, truth: Mask, complete: Mask, kinds: dict[str, Kind], question: Question
) -> Twins:
    twins = Twins(np.arange(len(frame)), np.zeros(len(frame), dtype=bool))
    if question.score is None:
        # A copy often gets a new row key, so those don't tell rows apart.
        row_keys = {n for n in frame if kinds[n] == "identifier" and not repeats(frame[n])}
        compared = [n for n in frame if n not in row_keys or n in roles(question)]
        compared.remove(question.target)
        found = find_twins(frame.loc[complete, compared], truth[complete], seed=question.seed)
        twins.numbers[complete], twins.is_copy[complete] = found.numbers, found.is_copy
    return twins


def _split(cases: Cases, complete: Mask, twins: Twins, question: Question) -> Positions:
    parts, seed = np.full(len(complete), NO_PART), question.seed
    originals = complete & ~twins.is_copy
    if question.score is not None:  # nothing to train, but a threshold to choose and then to test
        # Every row is evaluated, so with both a time and groups it is the time that splits.
        cases = cases if cases.times is None else replace(cases, groups=None)
        parts[originals] = VALIDATION + split_rows(cases.take(originals), [1, 2], seed=seed)
        return parts
    parts[originals] = split_rows(cases.take(originals), _SHARES, seed=seed)
    copied = twins.numbers[twins.is_copy]
    if cases.times is None and cases.groups is None:  # where a careless split would put them
        parts[twins.is_copy] = np.random.default_rng(seed).choice(3, len(copied), p=_SHARES)
    else:  # a copy shares its original's time and group
        parts[twins.is_copy] = parts[originals][copied]
    return parts


def _training_sample(truth: Mask, training: Mask, columns: int, seed: int) -> Mask:
    limit = min(MOST_TRAINING_ROWS, MOST_TRAINING_CELLS // max(1, min(columns, MOST_FEATURES)))
    sample = np.zeros_like(training)
    sample[np.flatnonzero(training)[sample_rows(truth[training], limit, seed=seed)]] = True
    return sample


def _part(name: str, truth: Mask, rows: Mask, times: pd.Series | None = None) -> Part:
    span = ""
    if times is not None:
        form = "%Y-%m-%d" if times.dtype.kind == "M" else ".15g"
        span = f"{times[rows].min():{form}} to {times[rows].max():{form}}"
    return Part(name, int(rows.sum()), int(truth[rows].sum()), span)


def _keys(frame: pd.DataFrame, kinds: dict[str, Kind], question: Question) -> pd.Series:
    named = [name for name in frame if kinds[name] == "identifier" and name != question.score]
    if key := next(iter(named), question.group):
        return frame[key]
    return pd.Series(frame.index + 1, name="position among the data rows")
