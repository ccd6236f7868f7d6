"""What is wrong with a course, said as `file:line: what is wrong. What to do.`"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_MOST_COMPARED = 100


class Fault(NamedTuple):
    file: Path | None
    line: int
    message: str

    def __str__(self) -> str:
        if self.file is None:
            return self.message
        place = f"{short_path(self.file)}:{self.line}" if self.line else short_path(self.file)
        return f"{place}: {self.message}"


class CourseError(Exception):
    """Every fault that one run could find."""

    def __init__(self, *faults: Fault) -> None:
        self.faults = tuple(dict.fromkeys(faults))
        super().__init__(*self.faults)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


def raise_faults(faults: Iterable[Fault]) -> None:
    if found := tuple(faults):
        raise CourseError(*found)


def install_extra(name: str) -> str:
    """The next step when an optional library is missing. Lessonproof is on no package index."""
    return f'Install Lessonproof with its "{name}" extra: in a checkout, pip install ".[{name}]".'


def short_path(path: Path) -> str:
    """The path as a user in the working folder would type it. Every shell takes forward slashes."""
    return str(path).removeprefix(os.getcwd() + os.sep).replace(os.sep, "/")


def closest(name: object, known: Iterable[str], likeness: float = 0.6) -> str | None:
    from difflib import get_close_matches

    typed = str(name).lower()[:100]
    by_lower_case = {known_name.lower(): known_name for known_name in known}
    candidates = list(by_lower_case)
    if len(candidates) > _MOST_COMPARED:  # Many faults against many names would take minutes.
        candidates = [other for other in candidates if other[:2] == typed[:2]][:_MOST_COMPARED]
    close = get_close_matches(typed, candidates, n=1, cutoff=likeness)
    return by_lower_case[close[0]] if close else None


def did_you_mean(name: object, known: Iterable[str]) -> str:
    guess = closest(name, known)
    return f'Did you mean "{guess}"? ' if guess else ""


def suggest(name: object, known: Iterable[object], heading: str = "The choices are") -> str:
    """The next step after a misspelt name: the nearest known one, and what there is."""
    names = sorted(map(str, known))
    listed = ", ".join(names[:20]) + (", …" if len(names) > 20 else "." if names else "none.")
    return f"{did_you_mean(name, names)}{heading}: {listed}"
