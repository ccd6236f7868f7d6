"""Which columns a model may use."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.ml.audit.columns import Kind, is_category
from engine.ml.audit.entities import entity_column
from engine.ml.audit.overview import Screening, Suspect
from engine.ml.audit.question import Question
from engine.ml.audit.splits import sample_rows
from engine.ml.audit.suspects import score_alone
from engine.ml.tables._name_matching import listed

MOST_FEATURES = 100
SEARCHED_ROWS = 30_000
_MANY_LEVELS = 50


@dataclass(frozen=True)
class Screened:
    """The columns to use, a few words on what became of each candidate, and the findings."""

    features: list[str]
    uses: dict[str, str]
    findings: Screening


def screen_columns(
    candidates: pd.DataFrame,
    truth: NDArray[np.bool_],
    kinds: dict[str, Kind],
    repeating: Collection[str],
    question: Question,
) -> Screened:
    """Set aside identifiers and columns that give the target away. Pass training rows only."""
    rows = sample_rows(truth, SEARCHED_ROWS, seed=question.seed)
    uses: dict[str, str] = {}
    usable, giveaways, identifiers = [], [], []
    for name in candidates:
        kept, values = name in question.keep, candidates[name].iloc[rows]
        if kinds[name] == "identifier" and not kept:
            uses[name] = "Left out: identifier"
            identifiers.append(name)
            continue
        if candidates[name].nunique(dropna=False) < 2:
            uses[name] = "Left out: never varies in the training rows"
            continue
        alone = score_alone(values, truth[rows], seed=question.seed)
        suspect = Suspect(name, alone.auc, alone.pinpointed, kept)
        if alone.gives_target_away:
            giveaways.append(suspect)
        if alone.gives_target_away and not kept:
            uses[name] = "Left out: suspected leak"
        else:
            usable.append(suspect)
    if not usable:
        suspects = [*(suspect.name for suspect in giveaways), *identifiers]
        raise ValueError(
            f"No column is left to learn from: {listed(suspects)} would identify rows or give the "
            "target away. Vouch for one with --keep COLUMN, or, if it holds predictions, "
            "evaluate it with --score COLUMN."
            if suspects
            else "No column is left to learn from. Add columns of numbers, dates or categories."
        )
    usable.sort(key=lambda suspect: (not suspect.kept, -suspect.auc))
    for rank, suspect in enumerate(usable):
        beyond = f"Left out: not among the {MOST_FEATURES} strongest"
        used = "Used, as asked" if suspect.kept else "Used"
        uses[suspect.name] = used if rank < MOST_FEATURES else beyond
    features = [name for name in candidates if uses[name].startswith("Used")]
    doubted = {suspect.name for suspect in giveaways}
    doubted |= {name for name in features if kinds[name] == "identifier"}
    entity = entity_column(candidates, truth) if question.group is None else None
    findings = Screening(
        features=len(features),
        giveaways=tuple(sorted(giveaways, key=lambda suspect: -suspect.auc)),
        strongest=max(usable, key=lambda suspect: suspect.auc),
        identifiers=tuple(identifiers),
        repeating=tuple(name for name in identifiers if name in repeating),
        entity=None if entity in question.keep else entity,
        many_levels=tuple(name for name in features if _has_many_levels(candidates[name])),
        vouched=tuple(name for name in features if name in doubted),
        searched_rows=len(rows),
    )
    return Screened(features, uses, findings)


def _has_many_levels(feature: pd.Series) -> bool:
    return is_category(feature) and len(feature.cat.categories) > _MANY_LEVELS
