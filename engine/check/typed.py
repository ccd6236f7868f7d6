"""Find numbers that an author typed where a result, or `given`, belongs."""

import functools
import math
import re
from collections.abc import Iterator
from decimal import Decimal

from engine.course.markers import END, OPEN
from engine.faults import Fault
from engine.render.masking import Masked
from engine.render.math import VAL
from engine.render.page import Page
from engine.render.values import formats, paths

LARGEST_FREE_INTEGER = 12
_LONGEST_SEARCHED_LIST = 50
"""Some point on a long curve equals almost any number."""

_NUMBER = re.compile(
    r"(?<![\w.,])(?P<digits>(?:\d{1,3}(?>(?:,\d{3})+)(?!\d)|\d++)(?:\.\d++)?|\.\d++)"
    r"(?![.,]\d)(?P<percent>\s?(?:%|per ?cent\b))?(?![^\W\dx×]\w)"
)
_NOT_PROSE = re.compile(
    rf"{OPEN}[^{END}]*+{END}|\]\([^()\n]*+\)|<[a-zA-Z/][^<>]*+>|&#\w++;|\[\^[^\]\[\n]*+\]"
    r"|\b(?:https?://|www\.|doi:|arxiv:\s?|10\.\d{4,9}/)\S++|^\s*+\[[^\]\n]++\]:.*"
    r"|^[\s>]*+(?:#++\s*+[\d.]++(?=\s(?!%))|\d++[.)](?=\s))",
    re.IGNORECASE,
)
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
_BEFORE_REFERENCE = re.compile(
    rf"(?:\b(?:(?:{_LABELS})s?\.?|{_VERSIONED})|§)[\s/-]?(?:[\d.]+(?:,| and| to| or|[-–])\s?)*$"
    r"|(?-i:\bR) $",
    re.IGNORECASE,
)


def typed_numbers(page: Page, masked: Masked) -> tuple[Fault, ...]:
    @functools.cache
    def results() -> list[tuple[str, float]]:
        found = [
            (path, value)
            for name in page.result_names()
            for path, value in paths.numbers(page.result(name), name, _LONGEST_SEARCHED_LIST)
            if isinstance(value, int) or math.isfinite(value)
        ]
        return sorted(found, key=lambda pair: pair[0] not in page.quoted)

    @functools.cache
    def result_for(digits: str, percent: bool) -> str | None:
        typed = Decimal(digits)
        decimals = len(digits.partition(".")[2])
        if not (decimals or percent):
            return next((path for path, value in results() if value == typed), None)
        scale, target, near = 100 if percent else 1, float(typed), 10.0**-decimals
        for path, value in results():
            close = isinstance(value, float) and abs(abs(value) * scale - target) <= near
            if close and formats.rounded(abs(formats.exact(value)) * scale, decimals) == typed:
                return f"{path} | {'percent' if percent else 'number'}({decimals})"
        return None

    faults = []
    for line, number, in_math in _candidates(page, masked):
        digits, percent = number["digits"].replace(",", "")[:100], bool(number["percent"])
        whole = "." not in digits and not percent
        if whole and (in_math or int(digits) <= LARGEST_FREE_INTEGER):
            continue
        result = result_for(digits, percent)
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
        faults.append(Fault(page.lesson.file, line, message))
    return tuple(dict.fromkeys(sorted(faults, key=lambda fault: fault.line)))


def jinja_in_math(page: Page, masked: Masked) -> list[Fault]:
    """`$x = {{ score.mean }}$` would typeset the name. `\\frac{{n}}{2}` is plain LaTeX."""
    return [
        Fault(page.lesson.file, line, f"Jinja doesn't look inside math. Write \\val{{{found[1]}}}.")
        for latex, line, _ in masked.formulas
        for found in re.finditer(r"\{\{\s*+((\w++)[^{}]*?)\s*\}\}", latex)
        if found[0] != f"{{{{{found[2]}}}}}"
        and (page.node(found[2]) or found[2] in page.plan.scope)
    ]


def _candidates(page: Page, masked: Masked) -> Iterator[tuple[int, re.Match[str], bool]]:
    lines = [*enumerate(masked.prose.split("\n"), 1), *page.constants]
    for line, text in [*lines, (1, page.lesson.front_matter.summary)]:
        if re.search(r"\d", text):
            text = _NOT_PROSE.sub(" ; ", text)
            for number in _NUMBER.finditer(text):
                before = text[max(0, number.start() - 40) : number.start()]
                if number["percent"] or not _BEFORE_REFERENCE.search(before):
                    yield line, number, False
    for formula in masked.formulas:
        for number in _NUMBER.finditer(VAL.sub("", formula.latex).replace("\\%", "%")):
            yield formula.line, number, True
