"""Who sees conditional content: everyone, only the instructor, or no reader of a web page."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from engine.exchange.importers.quarto.metadata import default_profiles, look_up

Audience = Literal["everyone", "instructor", "nobody"]

_WEB_FORMATS = {"html", "html4", "html5", "html:js"}
_FOR_STAFF = re.compile(
    r"solution|soln|answer|instructor|teacher|staff|grad(?:er|ing)|\b(?:sol|key)s?\b"
)
_DENIES = re.compile(r"\b(?:no|hide|hidden|without|strip|remove)|student|learner|handout|public")


def names_answers(name: str) -> bool:
    return _students_have(name) is False


def audience(
    classes: Sequence[str], attributes: Mapping[str, str], metadata: Mapping[str, Any]
) -> Audience:
    hides = "content-hidden" in classes
    if "hidden" in classes:
        return "instructor"
    if not hides and "content-visible" not in classes:
        return "everyone"
    results: dict[str, list[bool | None]] = {"format": [], "other": []}
    for key, value in attributes.items():
        word, _, subject = key.partition("-")
        if word in ("when", "unless"):
            holds = _holds(subject, value, metadata)
            result = None if holds is None else holds == (word == "when")
            results["format" if subject == "format" else "other"].append(result)
    formats, others = results.values()
    if hides and False in formats + others:
        return "everyone"
    if hides:
        return "nobody" if formats and not others else "instructor"
    if False in formats:
        return "nobody"
    return "everyone" if all(others) else "instructor"


def _holds(subject: str, value: str, metadata: Mapping[str, Any]) -> bool | None:
    """On the students' site. None if that can't be told."""
    if subject == "format":
        return value in _WEB_FORMATS
    if (by_name := _students_have(value)) is not None:
        return by_name
    if subject == "profile":
        active = [name for name in default_profiles(metadata) if not names_answers(name)]
        return value in active if active else None
    found = look_up(metadata, value) if subject == "meta" else None
    return found if isinstance(found, bool) else None


def _students_have(name: str) -> bool | None:
    """Whatever the author last rendered, `solutions` is off for students and `no-solutions` on."""
    words = re.sub(r"[\W_]+", " ", name.lower())
    if _FOR_STAFF.search(words):
        return bool(_DENIES.search(words))
    return True if re.search(r"\b(?:student|learner)", words) else None
