"""Find numbers that an author typed where a result, or `given`, belongs."""

import functools
import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from xml.etree.ElementTree import Element

from engine.faults import Fault
from engine.markup.edition_text import EditionText
from engine.markup.inline import LONGEST, decoded, parse_inline
from engine.markup.math import split_values
from engine.markup.mistakes import SPAN_MARK, SPAN_RUNS_ON, prose_of
from engine.render.page import Page
from engine.render.quiz import WITHIN
from engine.render.values import formats, paths

LARGEST_FREE_INTEGER = 12
_LONGEST_SEARCHED_LIST = 50
"""Some point on a long curve equals almost any number."""
_FEWEST_DIGITS = 2
_NEAR_FENCES = 3
_MOST_EQUAL_VARIABLES = 2

_NUMBER = re.compile(
    r"(?<![\w.,])(?P<digits>(?:\d{1,3}(?>(?:,\d{3})+)(?!\d)|\d++)(?:\.\d++)?|\.\d++)"
    r"(?![.,]\d)(?P<percent>\s?(?:%|per ?cent\b))?(?![^\W\dx×]\w)"
)
_IDENTIFIER = re.compile(r"\b(?:https?://|www\.|doi:|arxiv:\s?|10\.\d{4,9}/)\S++", re.IGNORECASE)
_SECTION_NUMBER = re.compile(r"\A[#\s]*+[\d.]++(?=\s(?!%))")
_NOT_PROSE = ("address", "mail", "note-mark", "citation", "author")
_LABELS = (
    "version|release|section|chapter|figure|fig|table|equation|eq|exercise|example|lesson|part"
    "|appendix|page|pp?|step|question|theorem|lemma|definition|listing|algorithm|article|vol|volume"
    "|unit|module|lecture|week|problem|slide|recital|issue"
)
_VERSIONED = (
    "python|numpy|pandas|scipy|matplotlib|scikit-learn|sklearn|xgboost|lightgbm|pytorch|torch"
    "|tensorflow|keras|jinja|jupyter|lessonproof|optuna|sqlite|rabbitmq|ubuntu|debian|macos|windows"
    "|java|julia|amqp|http|html|toml|yaml|unicode|apache|l?gpl|cc[ -]by(?:-[a-z][a-z])*|cc0|gpt"
)
_BEFORE_REFERENCE = (
    rf"(?i)(?:\b(?:(?:{_LABELS})s?\.?|{_VERSIONED})|§)[\s/-]?(?:[\d.]+(?:,| and| to| or|[-–])\s?)*$"
    r"|(?-i:\bR) $"
)
"""Slow to compile, so left until a page has a typed number."""


class _Matches:
    """The result that a typed number may stand for."""

    def __init__(self, page: Page) -> None:
        self._results = page.results
        self._quoted = {shown.path for shown in page.inventory.values}
        self._fence_lines = sorted(page.results.cells)
        self._of_fence = functools.cache(lambda line: _numbers(page.results.cells[line].variables))
        self._of_experiments = functools.cache(self._experiment_match)

    def find(self, digits: str, percent: bool, line: int) -> str | None:
        return self._of_experiments(digits, percent) or self._variable_match(digits, percent, line)

    @functools.cached_property
    def _experiments(self) -> list[tuple[str, float]]:
        results = self._results
        names = (name for name in results.result_names() if not results.is_variable(name))
        found = _numbers({name: results.result(name) for name in names})
        return sorted(found, key=lambda pair: pair[0] not in self._quoted)

    def _experiment_match(self, digits: str, percent: bool) -> str | None:
        return next(_matching(self._experiments, digits, percent), None)

    def _variable_match(self, digits: str, percent: bool, line: int) -> str | None:
        """Fences leave so many variables that a match says little, unless it is near and rare."""
        significant = len(
            (digits if "." in digits else digits.rstrip("0")).replace(".", "").lstrip("0")
        )
        if significant < _FEWEST_DIGITS:
            return None
        above = bisect_left(self._fence_lines, line)
        near = self._fence_lines[max(0, above - _NEAR_FENCES) : above] or self._fence_lines[:1]
        values = dict(pair for fence in near for pair in self._of_fence(fence))
        found = list(_matching(values.items(), digits, percent))
        if significant == _FEWEST_DIGITS:  # Too few to single out one cell of a table.
            found = [match for match in found if "[" not in match]
        return min(found, key=len) if 0 < len(found) <= _MOST_EQUAL_VARIABLES else None


def _numbers(results: Mapping[str, object]) -> list[tuple[str, float]]:
    return [
        (path, value)
        for name, result in results.items()
        for path, value in paths.numbers(result, name, _LONGEST_SEARCHED_LIST)
        if isinstance(value, int) or math.isfinite(value)
    ]


def _matching(values: Iterable[tuple[str, float]], digits: str, percent: bool) -> Iterator[str]:
    """Each expression that would show these digits."""
    typed, decimals = Decimal(digits), len(digits.partition(".")[2])
    if not (decimals or percent):
        yield from (path for path, value in values if value == typed)
        return
    scale, target, near = 100 if percent else 1, float(typed), 10.0**-decimals
    for path, value in values:
        close = isinstance(value, float) and abs(abs(value) * scale - target) <= near
        if close and formats.rounded(abs(formats.exact(value)) * scale, decimals) == typed:
            yield f"{path} | {'percent' if percent else 'number'}({decimals})"


def typed_numbers(page: Page, text: EditionText) -> tuple[Fault, ...]:
    matches = _Matches(page)
    faults = []
    for line, number, in_math in sorted(_candidates(page, text), key=lambda each: each[0]):
        digits, percent = number["digits"].replace(",", "")[:100], bool(number["percent"])
        whole = "." not in digits and not percent
        if whole and (in_math or int(digits) <= LARGEST_FREE_INTEGER):
            continue
        result = matches.find(digits, percent, line)
        # Formulas are full of constants, so only a close match there is suspect.
        if (whole and not result) or (in_math and not (result and re.search(r"\.\d\d", digits))):
            continue
        given = (
            f"given({Decimal(digits) / 100}) | percent" if percent else f"given({Decimal(digits)})"
        )
        quote = "\\val{{{}}}".format if in_math else "{{{{ {} }}}}".format
        advice = f"It matches {quote(result)}: quote that" if result else "Quote a result"
        message = (
            f"typed number {number[0]}. {advice}, or write {quote(given)} if it is a constant."
        )
        faults.append(Fault(*page.lesson.text.place(line), message))
    return tuple(dict.fromkeys(faults))


def jinja_in_math(page: Page, text: EditionText) -> None:
    """`$x = {{ score.mean }}$` would typeset the name. `\\frac{{n}}{2}` is plain LaTeX."""
    for formula in (span for span in text.template.embedded if "math" in span.kind):
        for found in re.finditer(r"\{\{\s*+((\w++)[^{}]*?)\s*\}\}", formula.text):
            named = page.results.node(found[2]) or found[2] in page.results.plan.scope
            if named and found[0] != f"{{{{{found[2]}}}}}":
                page.fault(
                    formula.line, f"Jinja doesn't look inside math. Write \\val{{{found[1]}}}."
                )


def _candidates(page: Page, text: EditionText) -> Iterator[tuple[int, re.Match[str], bool]]:
    for line, prose in [*_prose(text), *page.constants, (1, page.lesson.front_matter.summary)]:
        prose = _IDENTIFIER.sub(" ; ", prose)
        for number in _NUMBER.finditer(prose):
            before = prose[max(0, number.start() - 40) : number.start()].replace("\n", " ")
            if number["percent"] or not re.search(_BEFORE_REFERENCE, before):
                yield line + prose.count("\n", 0, number.start()), number, False
    for formula in (span for span in text.template.embedded if "math" in span.kind):
        latex = " ".join(split_values(formula.text)[::2]).replace("\\%", "%")
        yield from ((formula.line, number, True) for number in _NUMBER.finditer(latex))


def _prose(text: EditionText) -> Iterator[tuple[int, str]]:
    """What the author typed for this edition's readers, in every branch, where it has digits."""
    for source, node in text.nodes():
        typed = prose_of(source, node)
        if not re.search(r"\d", typed):
            continue
        typed = WITHIN.split(typed)[0] if node.kind == "reply" else typed
        typed = _SECTION_NUMBER.sub("", typed) if node.kind == "heading" else typed
        typed = typed.replace(f"`{SPAN_MARK}", SPAN_MARK).replace(SPAN_MARK, " ; ")
        typed = typed.replace(SPAN_RUNS_ON, " ; ")
        # In the source, a long table is one paragraph.
        for row, part in enumerate(
            typed.split("\n") if "|" in typed or len(typed) > LONGEST else [typed]
        ):
            if len(part) <= LONGEST:
                yield source.line(node) + row, decoded(_words(parse_inline(part, {}, typed)))


def _words(element: Element) -> str:
    if element.tag in _NOT_PROSE or element.tag in ("tag", "br"):
        return " ; " + "\n" * (element.get("typed", "").count("\n") + (element.tag == "br"))
    return (element.text or "") + "".join(_words(child) + (child.tail or "") for child in element)
