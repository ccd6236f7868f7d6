"""Whether the name of a file, a folder or a tag says that it holds answers."""

import re

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_FOR_STAFF = re.compile(
    r"\b(?:(?!(?:re|dis)solution)\w*solution|\w*answer(?:key)?|soln?|instructor|teacher)s?\b"
    # "Key" is a common word, so it counts only at the end of a task's name.
    r"|\b(?:\d+|lab|hw|homework|exam|quiz|midterm|final|test|exercise|assignment) keys?"
    r"(?: (?:ipynb|q?md|py|pdf))?$"
)


def holds_answers(name: str) -> bool:
    """As `lab3Solutions.ipynb`, `instructor/lab.md` and `HW2-KEY` do."""
    parts = (_WORD_BREAK.sub(" ", part).lower().strip() for part in name.split("/"))
    return any(_FOR_STAFF.search(" ".join(part.split())) for part in parts)
