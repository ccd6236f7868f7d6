"""The steps that every model repeats: split, train, evaluate, predict, save, load and serve."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Self

import pandas as pd
from numpy.typing import NDArray
from sklearn.base import is_classifier, is_regressor

from engine.ml.runner._load_checks import make_probes
from engine.ml.runner._trained_model import Model, fit_model, true_values
from engine.ml.runner.evaluators import USUAL, Evaluator, Outcome
from engine.ml.runner.features import Catalogue, Feature
from engine.ml.runner.sources import Batch, DataSource, Extractor, Split, labelled, read_rows
from engine.ml.runner.storage import Saved, load_model, save_model


class ModelRunner:
    """A classifier or regressor, declared as a data source, features, an estimator and evaluators.

    `features` are names in `catalogue`, and `columns` are numeric columns to use as they are.
    `positive` names the class to find when two classes are not 0 and 1. The estimator and the
    catalogue's steps are copied before fitting, so runners can share them.
    """

    def __init__(
        self,
        source: DataSource | None,
        *,
        estimator: Any,
        catalogue: Catalogue | None = None,
        features: Sequence[str] = (),
        columns: Sequence[str] = (),
        evaluators: Sequence[Evaluator] = (),
        positive: Hashable | None = None,
    ) -> None:
        if not hasattr(estimator, "fit") or not (
            is_classifier(estimator) or is_regressor(estimator)
        ):
            raise ValueError("The estimator predicts nothing. Pass a classifier or a regressor.")
        if isinstance(features, str) or isinstance(columns, str) or not [*features, *columns]:
            raise ValueError("The model has no inputs. Pass features= or columns= as a list.")
        if not all(isinstance(each, Evaluator) for each in evaluators):
            raise ValueError("Each evaluator needs a name. Pass Evaluator(name, function).")
        self.source = source
        self.evaluators = tuple(evaluators)
        self._estimator, self._positive = estimator, positive
        self._names, self._columns = tuple(features), tuple(columns)
        self._features = (catalogue or Catalogue()).choose(features)
        self._features += [Feature(name, [name]) for name in columns]
        self._split: Split | None = None
        self._saved: Saved | None = None

    @property
    def model(self) -> Model:
        """The trained model, with its `inputs`, `classes`, `estimator` and `transform`."""
        return self._trained().model

    def split(self) -> Split:
        """Return the training and test rows. The source is read once."""
        if self.source is None:
            raise ValueError("A loaded runner has no data. Pass rows, or set runner.source.")
        if self._split is None:
            self._split = self.source.split()
        return self._split

    def train(self) -> Self:
        """Fit the features and the estimator on the training rows alone."""
        rows = self.split().train
        assert self.source is not None
        model = fit_model(rows, self.source.target, self._features, self._estimator, self._positive)
        self._saved = Saved(model, self._names, self._columns, make_probes(rows, model.inputs))
        return self

    def evaluate(self, rows: Extractor | pd.DataFrame | None = None) -> dict[str, Any]:
        """Return each evaluator's result, by name, on the test rows or on other labelled rows."""
        model = self.model
        evaluators = self.evaluators or USUAL[model.task]
        if unfit := [each.name for each in evaluators if model.task not in each.tasks]:
            raise ValueError(f"{unfit[0]!r} can't measure {model.task}. Choose another evaluator.")
        table = self.split().test if rows is None else read_rows(rows, model.inputs)
        truth = true_values(
            labelled(table, model.target), model.target, classify=bool(model.classes)
        )
        if model.classes:
            _require_known(truth, model)
        answers = model.predict(table)
        scores = answers["score"].to_numpy() if "score" in answers else None
        outcome = Outcome(truth, answers["prediction"].to_numpy(), scores, model.positive)
        return {evaluator.name: evaluator.measure(outcome) for evaluator in evaluators}

    def predict(self, rows: Extractor | pd.DataFrame) -> pd.DataFrame:
        """Return a `prediction` for each row, and for two classes the positive one's `score`."""
        return self.model.predict(read_rows(rows, self.model.inputs))

    def serve(
        self, extractor: Extractor, deliver: Callable[[pd.DataFrame, pd.DataFrame], object]
    ) -> int:
        """Call `deliver(rows, predictions)` for each batch, and return how many rows it got.

        A queue's messages are acknowledged once `deliver` returns. If it raises, they stay on
        the queue, so it may see a row twice and should be safe to repeat.
        """
        delivered = 0
        with closing(extractor.batches(self.model.inputs)) as batches:
            for batch in batches:
                rows = batch.rows.reset_index(drop=True)
                if parts := [part for part in self._predictable(rows, batch) if len(part)]:
                    predictions = pd.concat(parts)
                    deliver(rows.loc[predictions.index], predictions)
                    delivered += len(predictions)
        return delivered

    def save(self, path: str | Path) -> None:
        """Write the model to one file, replacing `path` only once the new file has loaded."""
        save_model(self._trained(), Path(path))

    @classmethod
    def load(
        cls,
        path: str | Path,
        *,
        catalogue: Catalogue | None = None,
        evaluators: Sequence[Evaluator] = (),
    ) -> Self:
        """Open a saved runner. Its features' code comes from `catalogue`, never from the file."""
        saved = load_model(Path(path), catalogue or Catalogue())
        runner = cls(
            None,
            estimator=saved.model.estimator,
            catalogue=catalogue,
            features=saved.features,
            columns=saved.columns,
            evaluators=evaluators,
            positive=saved.model.positive,
        )
        runner._saved = saved
        return runner

    def _trained(self) -> Saved:
        if self._saved is None:
            raise ValueError("The runner is not trained. Call train() first.")
        return self._saved

    def _predictable(self, rows: pd.DataFrame, batch: Batch) -> Iterator[pd.DataFrame]:
        """Predict the rows, halving a failed batch until the rows at fault stand alone."""
        try:
            predictions = self.model.predict(rows)
        except (MemoryError, OSError):
            raise  # the machine's fault, not the row's
        except Exception as error:  # a feature's own code may raise anything
            if batch.set_aside is None:
                raise
            reason = f"{type(error).__name__}: {error}"
        else:
            yield predictions
            return
        if len(rows) == 1:
            batch.set_aside(rows.index[0], reason)
        else:
            yield from self._predictable(rows.iloc[: len(rows) // 2], batch)
            yield from self._predictable(rows.iloc[len(rows) // 2 :], batch)


def _require_known(truth: NDArray[Any], model: Model) -> None:
    """Among many classes a rare one may be new, but labels that are all new are misspelt."""
    found = set(pd.unique(truth).tolist())
    unknown = found.difference(model.classes)
    if unknown and (model.task == "two classes" or unknown == found):
        raise ValueError(
            f"{model.target!r} holds {min(unknown)!r}, but the model learned the classes "
            f"{list(model.classes)}. Write the labels as they were in training."
        )
