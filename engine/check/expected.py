"""Compare results with `expected.toml`."""

import math
from decimal import Decimal
from typing import Any

from engine.course.pins import Pin
from engine.faults import Fault
from engine.render.model import Verdict
from engine.render.page import Page
from engine.render.results import LessonResults
from engine.render.values import formats, paths
from engine.render.values.traced import show
from engine.run.node import with_ancestors
from engine.run.plain import Frame, Unquotable
from engine.run.worker.number_types import Float32

PASSED, FAILED, NOT_CHECKED = "passed", "failed", "not checked"


def check_pins(page: Page) -> tuple[tuple[Verdict, ...], tuple[str, ...]]:
    """The verdicts that this edition may publish, and the status of each of the others.

    Each failure adds to `page.faults`.
    """
    results, listed, unlisted = page.results, [], []
    quoted = {shown.path for shown in page.inventory.values}
    for pin in page.lesson.pins:
        cut = pin.result in page.lesson.text.answer_variables and not results.node(pin.result)
        if cut or pin.result in results.plan.withheld:
            continue
        verdict, problem = _check(results, pin)
        if problem:
            page.faults.append(Fault(page.lesson.pins_file, pin.line, problem))
        if verdict and (verdict.path in quoted or not _may_be_an_answer(page, pin.result)):
            listed.append(verdict)
        elif verdict:
            unlisted.append(verdict.status)
    return tuple(listed), tuple(unlisted)


def _may_be_an_answer(page: Page, result: str) -> bool:
    """In this lesson or, where it comes from the course's shared code, in any other."""
    if page.course.edition != "student":
        return False
    node = page.results.node(result)
    experiments = (
        each for each in with_ancestors(filter(None, [node])) if each.kind == "experiment"
    )
    shared = any(each.file.parent == page.course.root for each in experiments)
    return page.lesson.text.has_answers or (shared and page.course.holds_back)


def computed_value(results: LessonResults, pin: Pin) -> tuple[Any, str]:
    """The value that a pin names, and its path. Raises NoSuchField."""
    if results.node(pin.result) is None:
        raise paths.NoSuchField(results.unknown_name(pin.result))
    value, path = results.result(pin.result), pin.result
    for key in pin.steps[1:]:
        value, path = paths.step(value, path, key)
    if isinstance(value, dict) and "value" in value:  # `score.value = 1` parses like a pin's table.
        value, path = paths.step(value, path, "value")
    if isinstance(value, Unquotable):
        raise paths.NoSuchField(value.reason)
    if isinstance(value, dict | Frame):
        raise paths.NoSuchField(f"{path} is a whole record or table. Pin its values one by one.")
    return value, path


def _check(results: LessonResults, pin: Pin) -> tuple[Verdict | None, str]:
    node = results.node(pin.result)
    reason = ""
    if node and node.reach.practice:
        reason = "practice data"
    elif node and node.reach.changed_settings:
        reason = f"changed {', '.join(node.reach.changed_settings)}"
    expected = _written(pin.value) + (f" ± {pin.within}" if pin.within is not None else "")
    try:
        value, path = computed_value(results, pin)
    except paths.NoSuchField as error:
        if reason:  # Other data may give a result other keys.
            return Verdict(pin.key, pin.key, expected, "", NOT_CHECKED, reason, pin.note), ""
        return None, f'"{pin.key}" can\'t be checked: {error}'
    status = NOT_CHECKED if reason else PASSED if matches(value, pin.value, pin.within) else FAILED
    verdict = Verdict(pin.key, path, expected, _html(value, path, pin), status, reason, pin.note)
    if status != FAILED:
        return verdict, ""
    if isinstance(pin.value, str) and _is_finite(value):
        return (
            verdict,
            f'{pin.key} is {value}, a number, but "{pin.value}" is text. Remove the quotes.',
        )
    return verdict, (
        f"{pin.key} is {_full(value, pin)}, but {expected} is expected. Find what changed in the "
        "code or data" + ("." if pin.locked else ", or run `accept` if the new value is right.")
    )


def matches(value: Any, expected: Any, within: Decimal | None) -> bool:
    if isinstance(expected, list):
        alike = isinstance(value, list) and len(value) == len(expected)
        return alike and all(matches(*pair, within) for pair in zip(value, expected, strict=True))
    if type(expected) not in (int, Decimal):
        return bool(value == (expected if isinstance(expected, bool) else str(expected))) and (
            isinstance(value, bool) == isinstance(expected, bool)
        )
    if not _is_finite(value):
        return False
    if isinstance(value, Float32) and matches(float(value), expected, within):
        return True  # A pin may also hold the digits that it has as a plain float.
    computed = formats.exact(value)
    if within is not None:
        return bool(abs(computed - expected) <= within)
    if isinstance(expected, int):
        return computed == expected
    return bool(formats.rounded(computed, _decimals(expected)) == expected)


def _is_finite(value: Any) -> bool:
    return type(value) is int or (isinstance(value, float) and math.isfinite(value))


def _decimals(expected: Decimal) -> int:
    return -int(expected.as_tuple().exponent)


def _shown_decimals(value: Any, pin: Pin) -> int | None:
    if not (isinstance(pin.value, Decimal) and isinstance(value, float)):
        return None
    return max(0, _decimals(pin.value)) + (2 if pin.within is not None else 0)


def _html(value: Any, path: str, pin: Pin) -> str:
    if isinstance(value, list):
        items = (_html(item, paths.join(path, n), pin) for n, item in enumerate(value[:50]))
        return f"[{', '.join(items)}]"
    if isinstance(value, dict | Frame):
        return "…"
    return show(value, decimals=_shown_decimals(value, pin), path=path).html()


def _full(value: Any, pin: Pin) -> str:
    decimals = _shown_decimals(value, pin)
    if decimals is None or not _is_finite(value):
        return repr(value)[:200]
    return f"{formats.plain(value, decimals)} ({value!r})"


def _written(expected: Any) -> str:
    if isinstance(expected, list):
        return f"[{', '.join(map(_written, expected))}]"
    return str(expected).lower() if isinstance(expected, bool) else str(expected)
