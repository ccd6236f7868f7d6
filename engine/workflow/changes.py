"""Compare what a build would publish with the site that is published."""

import difflib
import math
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import NamedTuple

from bs4 import BeautifulSoup

from engine.build.workspace import Workspace, in_workspace
from engine.faults import CourseError, Fault
from engine.options import Options, output_folder
from engine.publish.manifest import read_manifest
from engine.render.model import Article, Claim
from engine.render.site.pages import CHECKS
from engine.run.progress import Progress
from engine.workflow.published_page import PageContents, Quote, read_page
from engine.workflow.trial_build import trial_build

ROUNDING_ERROR = 1e-12

Outcomes = dict[tuple[str, str], deque[bool]]
"""Whether each claim held, by its lesson and expression, in the order of the page."""

# From the surest sign that two quotes are one to the weakest. The sentence alone pairs "the best
# model scores …" when another model has become the best.
_LIKENESSES: tuple[Callable[[Quote], Hashable], ...] = (
    lambda quote: (quote.path, quote.sentence, quote.value),
    lambda quote: (quote.path, quote.wording),
    lambda quote: (quote.path, quote.value),
    lambda quote: quote.path,
    lambda quote: quote.wording,
)


class Move(NamedTuple):
    """A value with no `old` is newly quoted, and one with no `new` is quoted no longer."""

    old: Quote | None
    new: Quote | None


class PageChanges(NamedTuple):
    page: str
    moves: list[Move]
    charts: dict[str, str]
    """`changed`, `added` or `removed`, by the chart's name."""
    flipped: list[Claim]
    printed: list[str]
    """Lines of fences' output, each after - or +."""


class Changes(NamedTuple):
    site: Path
    changed: list[PageChanges]
    added: list[str]
    removed: list[str]
    notes: list[str]
    faults: list[Fault]
    """All that would stop a build."""
    complete: bool
    """False if some lesson could not be rendered, and so was not compared."""


def find_changes(options: Options, progress: Progress) -> Changes:
    return in_workspace(options, progress, _find_changes)


def _find_changes(workspace: Workspace) -> Changes:
    options = workspace.options
    # A trial is compared with the real site, not with the trial before it.
    site = workspace.out = output_folder(
        options._replace(settings=(), only=()), workspace.usual_edition
    )
    manifest = read_manifest(site)
    if manifest is None:
        message = (
            "there is no published site here to compare with. Run `build` before the change, or "
            "name the site's folder with --out."
        )
        raise CourseError(Fault(site, 0, message))
    prepared, obstacles = trial_build(workspace, publishing=True)
    outcomes = _published_outcomes(site / CHECKS)
    changed, added = [], []
    for article in prepared.articles:
        if not (site / article.page).is_file():
            added.append(article.page)
            continue
        old, new = (site / article.page).read_bytes(), prepared.files[article.page].make()
        flipped = _flipped(article, outcomes)
        if old != new or flipped:
            changed.append(_compare(article.page, read_page(old), read_page(new), flipped))
    gone = [n for n in manifest.files if n.endswith("/index.html") and n not in prepared.files]
    removed = [] if options.only or obstacles else gone
    faults = [*dict.fromkeys(workspace.faults)]
    return Changes(site, changed, added, removed, prepared.notes, faults, not obstacles)


def _published_outcomes(checks: Path) -> Outcomes:
    outcomes: Outcomes = defaultdict(deque)
    page = BeautifulSoup(checks.read_bytes() if checks.is_file() else "", "html.parser")
    for claim in page.select("[data-lesson][data-claim][data-holds]"):
        key = str(claim["data-lesson"]), str(claim["data-claim"])
        outcomes[key].append(claim["data-holds"] == "true")
    return outcomes


def _flipped(article: Article, outcomes: Outcomes) -> list[Claim]:
    return [
        claim
        for claim in article.claims
        if (held := outcomes[article.slug, claim.expression]) and held.popleft() != claim.holds
    ]


def _compare(page: str, old: PageContents, new: PageContents, flipped: list[Claim]) -> PageChanges:
    charts = {
        name: "changed" if name in old.charts else "added"
        for name, drawing in new.charts.items()
        if drawing != old.charts.get(name)
    }
    charts |= {name: "removed" for name in old.charts if name not in new.charts}
    lines = [*difflib.unified_diff(old.printed, new.printed, n=0, lineterm="")][2:]
    printed = [f"{line[0]} {line[1:]}" for line in lines if line[0] != "@"]
    return PageChanges(page, _moves(old.quotes, new.quotes), charts, flipped, printed)


def _moves(old: list[Quote], new: list[Quote]) -> list[Move]:
    unpaired = dict(enumerate(old))
    partners: dict[int, Quote] = {}
    for likeness in _LIKENESSES:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for position, quote in unpaired.items():
            waiting[likeness(quote)].append(position)
        for position, quote in enumerate(new):
            if position not in partners and (alike := waiting[likeness(quote)]):
                partners[position] = unpaired.pop(alike.popleft())
    # Quoting a value once more, or once less, moves nothing.
    before, after = ({(quote.path, quote.value) for quote in quotes} for quotes in (old, new))
    moves = []
    for position, quote in enumerate(new):
        partner = partners.get(position)
        if _differ(partner, quote) if partner else (quote.path, quote.value) not in before:
            moves.append(Move(partner, quote))
    return moves + [Move(q, None) for q in unpaired.values() if (q.path, q.value) not in after]


def _differ(old: Quote, new: Quote) -> bool:
    if old.value == new.value or old.text != new.text:
        return old.value != new.value
    try:
        return not math.isclose(float(old.value), float(new.value), rel_tol=ROUNDING_ERROR)
    except ValueError:
        return True
