"""The account of a table that a report prints: counts and column names, and no row."""

from dataclasses import dataclass

from engine.ml.audit.columns import Kind
from engine.ml.audit.target import Target
from engine.ml.tables._layout import LeftOutRows
from engine.ml.tables.reader import Note


@dataclass(frozen=True)
class Column:
    """One column as it was read. `use` says what became of it, and why."""

    name: str
    kind: Kind
    missing: float
    distinct: int
    use: str


@dataclass(frozen=True)
class Suspect:
    """A column that looks like a leak. It is `kept` only at the user's word."""

    name: str
    auc: float
    pinpointed: float
    kept: bool


@dataclass(frozen=True)
class Part:
    """One side of the split, or one period. `span` is its first and last time, if any."""

    name: str
    rows: int
    positives: int
    span: str = ""

    @property
    def rate(self) -> float:
        """The share of rows that are positive."""
        return self.positives / self.rows


@dataclass(frozen=True)
class Screening:
    """What the search for leaks found."""

    features: int = 0
    giveaways: tuple[Suspect, ...] = ()
    strongest: Suspect | None = None  # of the columns that are used
    identifiers: tuple[str, ...] = ()
    repeating: tuple[str, ...] = ()  # identifiers with several rows each: groups, perhaps
    entity: str | None = None  # a column whose repeated values all but settle the target
    many_levels: tuple[str, ...] = ()  # categories in use that might name groups too
    vouched: tuple[str, ...] = ()  # giveaways and identifiers that are used, as asked
    searched_rows: int = 0


@dataclass(frozen=True)
class Overview:
    """The table as it was read, what was left out, and how the rest was split."""

    target: Target
    time: str | None
    group: str | None
    score: str | None
    file_rows: int
    file_columns: int
    used: Part
    columns: tuple[Column, ...]
    unread: tuple[str, ...]
    left_out: tuple[LeftOutRows, ...]
    notes: tuple[Note, ...]
    parts: tuple[Part, ...]
    periods: tuple[Part, ...]
    fitted_rows: int  # fewer than the training part has, when that was sampled
    copies: int
    twins_across: int  # test rows that match a training row, whether copied or by chance
    screening: Screening
