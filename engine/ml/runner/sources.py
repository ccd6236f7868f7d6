"""Where rows come from, and which of them a model may learn from."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Mapping
from contextlib import ExitStack
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from sklearn.model_selection import train_test_split

from engine.ml._table_arguments import require_columns
from engine.ml.runner.inputs import Inputs, conform
from engine.ml.tables._name_matching import find_name
from engine.ml.tables.options import ReadOptions, require_size
from engine.ml.tables.reader import read_table

if TYPE_CHECKING:
    from sqlalchemy import Engine

_FETCHED_AT_ONCE = 500


@dataclass(frozen=True)
class Batch:
    """Rows to predict. `set_aside(position, reason)` takes one that can't be predicted.

    Without it, such a row is an error.
    """

    rows: pd.DataFrame
    set_aside: Callable[[int, str], None] | None = None


class Extractor(ABC):
    """A way to get rows. A new one needs only `read`."""

    @abstractmethod
    def read(self, inputs: Inputs) -> pd.DataFrame:
        """Return all rows. `inputs` gives the kinds that a trained model expects, if any."""

    def batches(self, inputs: Inputs) -> Generator[Batch, None, None]:
        """Yield rows to predict. The caller asks for more only once a batch is handed over."""
        yield Batch(self.read(inputs))


@dataclass(frozen=True)
class FileExtractor(Extractor):
    """Reads a CSV, TSV, Excel or Parquet file."""

    path: str | Path
    options: ReadOptions = field(default_factory=ReadOptions)

    def read(self, inputs: Inputs) -> pd.DataFrame:
        """Read the file, with text exactly as a database or a message would give it."""
        text = [name for name, kind in inputs.items() if kind == "text"]
        dates = [name for name, kind in inputs.items() if kind == "date"]
        options = replace(
            self.options, text=[*self.options.text, *text], dates=[*self.options.dates, *dates]
        )
        table = read_table(self.path, options)
        # The reader merges a label's spellings by their counts in this file, which no other
        # source would repeat. It leaves a note where it did.
        noted = {note.column for note in table.notes} - set(options.text)
        if merged := [
            name for name in table.frame if name in noted and _is_text(table.frame[name])
        ]:
            table = read_table(self.path, replace(options, text=[*options.text, *merged]))
        return table.frame.rename(columns={find_name(name, table.names): name for name in inputs})


@dataclass(frozen=True)
class SqlExtractor(Extractor):
    """Runs a query on a SQLAlchemy URL or engine, binding `parameters` to its `:name` marks."""

    database: "str | Engine" = field(repr=False)  # a URL may hold a password
    query: str
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def read(self, inputs: Inputs) -> pd.DataFrame:
        """Run the query in a transaction that is never committed."""
        import sqlalchemy  # slow to load, and a model that serves a queue never needs it

        with ExitStack() as stack:
            try:
                engine = self.database
                if isinstance(engine, str):
                    engine = sqlalchemy.create_engine(engine)
                    stack.callback(engine.dispose)
                    _require_sqlite_file(engine)
                connection = stack.enter_context(engine.connect())
                result = connection.execution_options(stream_results=True).execute(
                    sqlalchemy.text(self.query), dict(self.parameters)
                )
                stack.callback(result.close)
                names = list(result.keys())
                records: list[tuple[Any, ...]] = []
                for part in result.partitions(_FETCHED_AT_ONCE):
                    records += map(tuple, part)  # pandas reads tuples far faster than Rows
                    require_size(len(records), len(names))
            except sqlalchemy.exc.SQLAlchemyError as error:
                cause = getattr(error, "orig", None) or error
                raise ValueError(
                    f"The query failed ({cause}). Check the database, the query and its parameters."
                ) from None
        return pd.DataFrame.from_records(records, columns=names)


@dataclass(frozen=True)
class Split:
    """Rows to learn from and rows to test on, each with every column."""

    train: pd.DataFrame
    test: pd.DataFrame


@dataclass(frozen=True)
class DataSource:
    """Labelled rows: an extractor or a DataFrame, the column to predict, and how to split.

    The test rows are drawn at random, or with `latest`, are the last by that date or number column.
    """

    extractor: Extractor | pd.DataFrame
    _: KW_ONLY
    target: str
    test_size: float = 0.3
    seed: int = 0
    latest: str | None = None

    def split(self) -> Split:
        """Read the rows and set `test_size` of them aside."""
        if not 0 < self.test_size < 1:
            raise ValueError(f"test_size is {self.test_size}. Give a share between 0 and 1.")
        rows = labelled(read_rows(self.extractor, {}), self.target)
        if self.latest is None:
            return Split(*train_test_split(rows, test_size=self.test_size, random_state=self.seed))
        require_columns(rows, [self.latest])
        numeric = pd.api.types.is_numeric_dtype(rows[self.latest])
        times = conform(rows, {self.latest: "number" if numeric else "date"})[self.latest]
        # Rows of one moment stay together, so nothing learned is as late as anything tested.
        late = (times > times.quantile(1 - self.test_size, interpolation="lower")).to_numpy()
        if times.isna().any() or not late.any():
            raise ValueError(
                f"{self.latest!r} has gaps or too few distinct values to split by. "
                "Fill it in, or split at random."
            )
        return Split(rows[~late], rows[late])


def read_rows(rows: Extractor | pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    """Return the table itself, or what the extractor reads."""
    if not isinstance(rows, Extractor | pd.DataFrame):
        raise ValueError(f"Got {type(rows).__name__}. Pass a DataFrame or an extractor.")
    return rows.read(inputs) if isinstance(rows, Extractor) else rows


def labelled(rows: pd.DataFrame, target: str) -> pd.DataFrame:
    """Return the rows, having checked that there are some and that each has its target."""
    if rows.empty:
        raise ValueError("The source gave no rows. Check its query or file.")
    require_columns(rows, [target])
    if gaps := int(rows[target].isna().sum()):
        raise ValueError(f"{target!r} is missing in {gaps:,} rows. Leave those out of the source.")
    return rows


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "biufM"


def _require_sqlite_file(engine: "Engine") -> None:
    """SQLite would answer a mistyped path by creating an empty database there."""
    url = engine.url
    plain_file = engine.name == "sqlite" and "uri" not in url.query
    if (
        plain_file
        and url.database
        and url.database != ":memory:"
        and not Path(url.database).exists()
    ):
        raise ValueError(f"There is no database at {url.database}. Check the path.")
