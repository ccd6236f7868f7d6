"""What rendering one lesson gives. It is cached, so it imports neither Jinja nor Markdown."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from engine.course.modules import Modules
from engine.faults import Fault
from engine.run.libraries import Libraries
from engine.store.disk import Disk
from engine.store.memo import Memo

ASSETS = "lp-assets"
DOWNLOADS = "lp-files"
"""A folder beside each page."""


class Heading(NamedTuple):
    level: int
    anchor: str
    text: str


class Link(NamedTuple):
    typed: str
    line: int
    site_path: str
    anchor: str
    source: Path
    """The course file that it would be a copy of."""


class Claim(NamedTuple):
    expression: str
    line: int
    holds: bool
    has_else: bool
    on_practice_data: bool
    sentence: str


class Verdict(NamedTuple):
    key: str
    """As `expected.toml` has it."""
    path: str
    """As `data-result` has it."""
    expected: str
    computed: str
    """HTML."""
    status: str
    """`passed`, `failed` or `not checked`."""
    reason: str
    note: str


class Term(NamedTuple):
    name: str
    anchor: str
    html: str
    """In an Article, with links that start from the top of the site."""
    text: str = ""
    """For search."""


class Target(NamedTuple):
    """What a reference leads to."""

    label: str
    anchor: str
    number: str = ""
    page: str = ""
    """Empty for the page that refers to it."""


Elsewhere = Target | str | None
"""What a name leads to in another lesson, or what is wrong with it. None if that is not built."""


class Source(NamedTuple):
    """Where a quoted result came from."""

    name: str
    file: str
    line: int
    code: str
    settings: dict[str, str]
    data: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    """The names that the page's `set` and `for` give to parts of it."""


class Step(NamedTuple):
    """What the take-away notebook follows of a page."""

    kind: str
    """`heading`, `result` (an experiment or a chart), `listing` or `exercise`."""
    text: str


class Article(NamedTuple):
    slug: str
    page: str
    title: str
    heading: str
    """The title as HTML."""
    summary: str
    html: str
    outline: tuple[Heading, ...]
    anchors: tuple[str, ...]
    links: tuple[Link, ...]
    terms: tuple[Term, ...]
    sources: tuple[Source, ...]
    claims: tuple[Claim, ...]
    files: dict[str, bytes]
    """Downloads, by their path in the site."""
    practice: tuple[str, ...]
    """The data sets that practice data stood in for."""
    data_sets: tuple[str, ...]
    minutes: int = 1
    explorers: tuple[str, ...] = ()
    assets: tuple[str, ...] = ()
    """The scripts and style sheets that it needs beyond those of every page."""
    search: str = ""
    """Its entry in the search index, as JSON."""
    printed: str = ""
    """Its HTML for the page that holds the whole course."""
    steps: tuple[Step, ...] = ()
    values: tuple[tuple[str, str], ...] = ()
    """The path and the full value of each number shown."""
    value_texts: tuple[tuple[str, str, str], ...] = ()
    """The same, with each way that it is shown."""
    used: tuple[str, ...] = ()
    """The results and charts that the page shows. What may be published follows from these."""
    targets: Mapping[str, Target] = {}
    elsewhere: Mapping[str, Elsewhere] = {}
    """What its references into other lessons found."""
    verdicts: tuple[Verdict, ...] = ()
    unlisted: tuple[str, ...] = ()
    """The status of each expected value that students must not see."""
    typed: tuple[Fault, ...] = ()
    faults: tuple[Fault, ...] = ()
    key: str = ""


class SiteFile(NamedTuple):
    recipe: str
    """A digest of all that `make` depends on: with an equal one, it is not called again."""
    make: Callable[[], bytes]


class About(NamedTuple):
    """What the whole site was built with."""

    versions: dict[str, str]
    data: tuple[tuple[str, str], ...]
    """Each data set and data file, with its SHA-256. Practice data has an empty one."""
    settings: tuple[str, ...]


class Workbench(Protocol):
    """What the site's files need of a build's workspace."""

    version: str
    disk: Disk
    modules: Modules
    libraries: Libraries
    memo: Memo
